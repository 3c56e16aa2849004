"""Mileage that comes as the km run on a day."""

import pytest

from depots.access import Access
from depots.errors import Refusal
from depots.models import Reading
from maintenance.planning.fleet import logbook
from maintenance.tabular import Question
from tests.planning.fleet.scene import Engine, day, load
from tests.tabular.files import xlsx


@pytest.fixture
def engine(depot):
    load(depot, "mileage", "locomotive,date,km\nA,2026-09-30,100000")
    return Engine(depot, "A")


def run(engine, *days):
    rows = (f"A,2026-10-{number:02},{km}" for number, km in days)
    return load(engine.depot, "mileage", "\n".join(["locomotive,date,km", *rows]), km="run")


def test_later_totals_follow_a_correction_a_gap_filled_and_a_removal(engine):
    run(engine, (1, 400), (3, 600))
    assert run(engine, (1, 450), (2, 500), (3, 600)).tally == (1, 1, 1)
    assert engine.readings() == [100_000, 100_450, 100_950, 101_550]
    engine.read("2026-09-30", 90_000)
    logbook.remove_entry(Access.of_command(engine.depot), Reading.objects.get(run_km=500))
    assert engine.readings() == [90_000, 90_450, 91_050]


def test_a_meter_reading_stands_and_later_km_run_add_to_it(engine):
    run(engine, (1, 400), (2, 400), (4, 100))
    engine.read("2026-10-03", 100_750)
    assert run(engine, (3, 900)).tally == (0, 0, 1)
    assert engine.readings() == [100_000, 100_400, 100_750, 100_750, 100_850]


def test_a_reading_far_below_the_km_run_is_a_slip(engine):
    run(engine, *((number, 900) for number in range(1, 20)))
    with pytest.raises(Refusal, match="backward"):
        engine.read("2026-10-20", 101_000)


def test_km_run_cross_a_meter_replacement(engine):
    run(engine, (1, 400), (3, 500))
    engine.swap("2026-10-02", 100_600)
    assert engine.readings() == [100_000, 100_400, 500]


def test_km_run_need_an_earlier_total_which_then_cannot_go(engine):
    with pytest.raises(Refusal, match="need an earlier meter reading"):
        load(engine.depot, "mileage", "locomotive,date,km\nA,2026-09-01,400", km="run")
    run(engine, (1, 400))
    with pytest.raises(Refusal, match="need an earlier meter reading"):
        logbook.remove_entry(Access.of_command(engine.depot), Reading.objects.get(km=100_000))


@pytest.mark.parametrize(
    ("header", "km"),
    [("km", 880), ("当日走行公里", 100_400), ("本月走行", 15_000), ("Daily km", 9)],
)
def test_what_may_be_km_run_is_asked_about(engine, header, km):
    with pytest.raises(Question) as asked:
        load(engine.depot, "mileage", f"locomotive,date,{header}\nA,2026-10-31,{km}")
    assert asked.value.option == "km"


@pytest.mark.parametrize("header", ["reading (hours)", "里程(小时)", "Odometer (kWh)"])
def test_what_is_no_distance_is_refused(engine, header):
    with pytest.raises(Refusal, match="not a distance"):
        load(engine.depot, "mileage", f"locomotive,date,{header}\nA,2026-10-01,100400", km="total")


MONTH = [["车号", 1, "2日", 3, 31, "合计"], ["A", 100, "", 300, "", 400]]


@pytest.mark.parametrize(
    ("sheets", "options"),
    [
        ({"s": [["2026年10月走行"], *MONTH]}, {}),
        ({"十月": [["2026年"], *MONTH]}, {}),
        ({"s": MONTH}, {"date": "2026-10-15"}),
        ({"s": [["车号", day("2026-10-01"), day("2026-10-03")], ["A", 100, 300]]}, {}),
    ],
)
def test_a_months_sheet(engine, sheets, options):
    assert load(engine.depot, "mileage", xlsx(sheets), km="run", **options).tally == (2, 0, 0)
    assert Reading.objects.values_list("date", "km").latest("date") == (day("2026-10-03"), 100_400)


def test_a_sheet_for_each_month_and_one_that_names_none(engine):
    with pytest.raises(Question, match="names no month"):
        load(engine.depot, "mileage", xlsx({"s": MONTH}), km="run")
    load(engine.depot, "mileage", xlsx({"2026年10月": MONTH, "11月": MONTH}), km="run")
    assert engine.readings()[-1] == 100_800
