import csv
import datetime as dt
import io

import numpy as np
import openpyxl
import pytest
from django.urls import reverse

from depots.mileage import store_readings
from depots.models import Locomotive, LocomotiveModel, MeterChange
from maintenance.planning.orders import services
from maintenance.reports.lives import component_lives
from maintenance.reports.report import Report
from tests.alerts.scenes import day, load
from tests.factories import make_record, make_records
from tests.reference import reference_file
from tests.screens import words_in

JANUARY, FEBRUARY = dt.date(2025, 1, 1), dt.date(2025, 2, 28)
RANGE = {"from": JANUARY, "to": FEBRUARY}


def read(depot, name, *readings):
    locomotive = Locomotive.objects.obtain(depot, name)
    store_readings(None, [(locomotive.pk, date, km, None) for date, km in readings])
    return locomotive


@pytest.fixture
def two_months(depot):
    """A runs 1,000 km a day throughout. B runs 500 from February 1. C has no mileage."""
    read(depot, "A", (dt.date(2024, 12, 21), 0), (dt.date(2025, 3, 1), 70_000))
    b = read(depot, "B", (dt.date(2025, 1, 31), 0), (FEBRUARY, 14_000))
    b.model = LocomotiveModel.objects.obtain(depot, "HXD3")
    b.save()
    february = dt.date(2025, 2, 10)
    make_records(depot, 2, locomotive="A", date=JANUARY, component="Pump")
    make_record(depot, locomotive="A", date=february, component="Pump", form="28")
    make_record(depot, locomotive="A", date=february, component="Pump", level="C1")
    make_record(depot, locomotive="A", date=february, component="Pump", fault=False)
    make_record(depot, locomotive="B", date=JANUARY, component="<b>Horn</b>")
    make_record(depot, locomotive="B", date=FEBRUARY, component="<b>Horn</b>")
    make_record(depot, locomotive="C", date=february)
    make_record(depot, locomotive="A", date=dt.date(2025, 3, 1), component="Pump")
    return Report(depot, JANUARY, FEBRUARY)


def test_rates_count_only_faults_whose_km_are_known(two_months):
    whole = two_months.whole
    assert whole.faults[:3] == (7, 5, 73_000)
    assert whole.faults.rate == pytest.approx(5 / 0.73)
    assert whole.unplanned[:3] == (4, 2, 73_000)
    assert [month.faults[:3] for month in two_months.months] == [(3, 2, 31_000), (4, 3, 42_000)]
    assert [(each.name, each.faults[:3]) for each in two_months.models] == [
        (None, (5, 4, 59_000)),
        ("HXD3", (2, 1, 14_000)),
    ]
    assert whole.shop is None


def test_the_pareto_list_accumulates_to_all_faults(two_months):
    assert [(each.name, each.faults, each.cumulative) for each in two_months.components] == [
        ("Pump", 4, 4 / 7),
        ("<b>Horn</b>", 2, 6 / 7),
        (None, 1, 1),
    ]


def test_km_run_on_across_a_new_meter(depot):
    locomotive = read(depot, "A", (dt.date(2024, 12, 31), 900_000), (FEBRUARY, 7_000))
    MeterChange.objects.create(locomotive=locomotive, date=dt.date(2025, 1, 31), old_km=920_000)
    months = Report(depot, JANUARY, FEBRUARY).months
    assert [month.faults.km for month in months] == [20_000, 7_000]


def test_figures_open_their_records(two_months, staff, client_of):
    def listed(url):
        return client_of(staff).get(url).context["table"].paginator.count

    for rate in (two_months.whole.faults, two_months.months[1].faults, two_months.models[0].faults):
        assert listed(rate.url) == rate.total
    assert listed(two_months.whole.unplanned.url) == two_months.whole.unplanned.total == 4


def test_the_page_and_workbook_show_the_working(two_months, depot, staff, client_of):
    url, client = reverse("reports:reliability", args=[depot.pk]), client_of(staff)
    page = client.get(url, RANGE)
    assert "5 ÷ 73,000 km × 100,000 = 6.85" in words_in(page)
    assert "leave out 2 of the 7 faults" in words_in(page) and "<b>Horn" not in page.text
    book = openpyxl.load_workbook(
        io.BytesIO(client.get(url, {**RANGE, "export": "xlsx"}).getvalue())
    )
    summary = {row[0]: row[1] for row in book["Summary"].values}
    assert summary["Faults per 100,000 km"] == pytest.approx(5 / 0.73)
    assert summary["Plan kept"] is None
    assert list(book["By month"].values)[1][:4] == ("2025-02", 4, 2, 42_000)
    assert list(book["By component"].values)[1] == pytest.approx((1, "Pump", 4, 4 / 7, 4 / 7))
    assert list(book["By model"].values)[1][:5] == ("HXD3", 1, 2, 2, 14_000)


def test_km_before_the_first_record_do_not_lower_the_rate(two_months, depot, staff, client_of):
    page = client_of(staff).get(reverse("reports:reliability", args=[depot.pk]))
    report = page.context["report"]
    assert (report.first, report.last) == (JANUARY, dt.date(2025, 3, 1))


@pytest.mark.parametrize(
    "query",
    [
        {"from": "0001-01-01"},
        {"to": "9999-12-31"},
        {"from": "9999-12-31"},
        {"to": "1950-01-01"},
        {"from": "2025-06-01"},
        {"from": "2025-02-01", "to": "2025-01-01"},
        {"months-sort": "-fault_rate", "models-sort": "name", "components-sort": "name"},
    ],
)
def test_odd_filters_get_a_page(two_months, depot, staff, client_of, query):
    url = reverse("reports:reliability", args=[depot.pk])
    assert client_of(staff).get(url, query).status_code == 200


def test_the_shops_figures_come_from_its_orders(shop):
    services.accept(shop.inspector, shop.closed(), "")
    shop.in_shop()
    figures = Report(shop.depot, shop.day(-60), shop.today).whole.shop
    assert (figures.plan_kept[:2], figures.accepted[:2]) == ((1, 1), (1, 1))
    assert figures.downtime.hours > 0


def test_the_engine_fans_give_the_published_fit_from_records(depot, staff, client_of):
    """Each fan is a locomotive whose meter counts its hours, read until it fails or data end."""
    with reference_file("real/engine-fans.csv").open() as file:
        fans = list(csv.DictReader(file))
    rows = []
    for number, fan in enumerate(fans):
        name, hours = f"L{number}", round(float(fan["hours"]))
        read(depot, name, (day(depot, -100), 0), (day(depot, -1), hours))
        rows += [(-100, name, "Fan", False), (-1, name, "Fan", fan["status"] == "1")]
    load(depot, rows)
    life = client_of(staff).get(reverse("reports:lives", args=[depot.pk])).context["life"]
    assert (life["failures"], life["running"]) == (12, 58)
    assert life["shape"] == pytest.approx(1.0584, abs=1e-4)
    assert life["scale"] == pytest.approx(26_296.8, abs=0.1)
    assert life["b10"] == pytest.approx(26_296.8 * 0.1053605 ** (1 / 1.0584), rel=1e-3)


def test_wear_out_is_found_though_the_log_starts_in_mid_life(depot):
    random = np.random.default_rng(0)
    rows = []
    for number in range(200):
        days = (300 * random.weibull(3, 30)).cumsum() - 4000
        rows += [(each, f"L{number}", "Shoe", True) for each in days if -900 < each < 0]
        rows += [(-900, f"L{number}", "Shoe", False), (0, f"L{number}", "Shoe", False)]
    load(depot, rows)
    (life,) = component_lives(depot, in_km=False)
    assert (life.trend, life.from_first_record) == (1, False)
    assert life.fit.shape == pytest.approx(3, rel=0.1)
    assert life.fit.b10 == pytest.approx(300 * 0.10536 ** (1 / 3), rel=0.07)


def test_running_units_are_those_that_may_have_the_part_and_still_serve(depot):
    rows = [(-1000, name, "", False) for name in (*"ABCDE", "Spared", "Gone", "Electric")]
    rows += [(-300 + 10 * n, name, "Turbo", True) for n, name in enumerate("ABCDE")]
    load(
        depot,
        [*rows, (-900, "Gone", "", False), (-5, "Spared", "", False), (0, "Electric", "", False)],
    )
    Locomotive.objects.filter(name="Electric").update(
        model=LocomotiveModel.objects.obtain(depot, "E")
    )
    (life,) = component_lives(depot, in_km=False)
    assert sorted(life.lives[life.failed]) == [700, 710, 720, 730, 740]
    assert sorted(life.lives[~life.failed]) == [100, 260, 270, 280, 290, 300, 1000]


def test_too_few_failures_are_explained(two_months, depot, staff, client_of):
    page = client_of(staff).get(reverse("reports:lives", args=[depot.pk]))
    assert "A life fit needs five failures" in page.text
