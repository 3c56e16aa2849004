import csv
import datetime as dt
import html
import io
import re

import pytest
from django.urls import reverse

from depots.access import access_to
from maintenance.analysis.profiles import EXCLUDED, Factors, save_profile
from maintenance.forecasts import track
from maintenance.planning.orders.models import OrderKind, WorkOrder
from tests.browsing import accessibility_faults
from tests.factories import make_record, make_records
from tests.forecasts.scenes import fill_history

PAGES = ("forecast", "watch_list", "track_record")


@pytest.fixture
def get(depot, staff, client_of):
    client = client_of(staff)
    return lambda name, **query: client.get(reverse(f"forecasts:{name}", args=[depot.pk]), query)


def exported(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_new_record_is_in_the_next_view(depot, get):
    end = fill_history(depot)
    assert "Brakes" not in get("forecast").text
    make_record(depot, team="Brakes", date=end)
    assert "<td >Brakes</td>" in get("forecast").text


def test_the_list_sorts_narrows_and_exports(depot, get):
    fill_history(depot)

    def subgroups(**query):
        return [row["Subgroup"] for row in exported(get("forecast", export="csv", **query))]

    assert subgroups()[:2] == ["Left", "Right"]
    assert subgroups(sort="faults") == ["", "Wheels", "Right", "Left"]
    assert subgroups(sort="-subgroup") == ["", "Wheels", "Right", "Left"]
    assert subgroups(team=make_record(depot, team="Bogie", fault=False).team_id) == ["Wheels"]
    first = exported(get("forecast", export="csv", by="team"))[0]
    assert float(first["Low"]) < float(first["Expected faults"]) < float(first["High"])
    assert first["Usual repair contents"] == "Change injector; Grind valve"


@pytest.mark.parametrize("name", PAGES)
def test_exports_hold_no_markup(depot, get, name):
    fill_history(depot)
    rows = exported(get(name, export="csv"))
    assert len(rows) >= 3
    assert "<" not in str(rows)


@pytest.mark.parametrize("name", PAGES)
def test_every_count_opens_that_many_records(depot, staff, client_of, get, name):
    fill_history(depot)
    links = re.findall(r'<a href="([^"]*/records/[^"]*)">(\d+)</a>', get(name).text)
    assert len(links) >= 3
    for url, count in links:
        assert client_of(staff).get(html.unescape(url)).context["table"].paginator.count == int(
            count
        )


@pytest.mark.parametrize("name", PAGES)
def test_odd_parameters_and_exports_never_fail(depot, get, name):
    fill_history(depot, days=130)
    for query in (
        {"days": "x", "by": "colour", "as_of": "9999-12-31", "page": "99", "team": "0"},
        {"as_of": "0001-01-01", "sort": "range"},
        {"as_of": "1990-01-01", "sort": "-hours"},
        {"days": 90, "by": "locomotive", "sort": "component", "export": "xlsx"},
        {"days": 7, "by": "team", "sort": "-component_share"},
    ):
        assert get(name, **query).status_code == 200


def test_empty_thin_and_old_histories_are_called_so(depot, other_depot, get):
    make_records(other_depot, 5, team="Theirs")
    assert "there are none yet" in get("forecast").text
    assert "too thin to judge" in get("track_record").text
    make_record(depot, date=depot.today() - dt.timedelta(days=100))
    page = get("forecast").text
    assert "The history is thin" in page
    assert "The records end on" in page
    assert "Theirs" not in page


def test_a_long_replay_arrives_under_a_progress_bar(depot, staff, get, page_of, monkeypatch):
    fill_history(depot)
    monkeypatch.setattr(track, "QUICK_FAULTS", 0)
    assert "<progress" in get("track_record").text
    page = page_of(staff)
    page.goto(reverse("forecasts:track_record", args=[depot.pk]))
    page.get_by_text("no better than all-time counts").wait_for()
    assert accessibility_faults(page) == []


def test_the_watch_list_leads_to_a_filled_in_inspection(depot, dispatcher, page_of):
    fill_history(depot)
    page = page_of(dispatcher)
    page.goto(reverse("forecasts:watch_list", args=[depot.pk]))
    page.get_by_role("link", name="Raise an inspection DF4B-1").click()
    page.locator("main form button.btn-primary").first.click()
    page.get_by_text("Raised").first.wait_for()
    order = WorkOrder.objects.get()
    assert (order.kind, order.locomotive.name) == (OrderKind.INSPECTION, "DF4B-1")
    assert order.component.name == "Diesel"
    assert order.description.startswith("From the watch list: ")


def test_paths_follow_the_active_profile(depot, admin, get):
    fill_history(depot)
    save_profile(
        access_to(depot.pk, admin), Factors().overridden(beta={"subgroup": EXCLUDED}), "Coarser"
    )
    rows = exported(get("forecast", export="csv"))
    assert [(row["Team"], "Subgroup" in row) for row in rows][:2] == [
        ("Engine", False),
        ("Bogie", False),
    ]
