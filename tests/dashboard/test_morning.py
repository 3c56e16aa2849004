import datetime as dt

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from depots.models import Locomotive, StateChange, Team
from maintenance.dashboard.morning import morning_sheet
from maintenance.planning.fleet.logbook import record_repair
from maintenance.planning.orders import services
from maintenance.planning.orders.figures import end_of, start_of
from maintenance.planning.orders.models import Stay
from tests.planning.failures.scene import as_failure
from tests.screens import rows_of, soup_of, text_of, words_in


def another(shop, name, state=None, since=-1):
    """The shop's next orders are raised on it."""
    shop.locomotive = Locomotive.objects.create(depot=shop.depot, name=name, model=shop.model)
    if state:
        StateChange.objects.create(locomotive=shop.locomotive, state=state, date=shop.day(since))
    return shop.locomotive


def names(engines):
    return [engine.name for engine in engines]


def url(depot):
    return reverse("dashboard:morning", args=[depot.pk])


def test_traffic_can_have_those_present_and_not_in_the_shop(shop):
    for state in ("reserve", "stored", "leased", "at_works", "left"):
        another(shop, state, state)
    another(shop, "stored tomorrow", "stored", since=1)
    for name in ("overdue", "overdue and in"):
        record_repair(shop.dispatcher, another(shop, name), shop.c3, shop.day(-100), 1000)
    shop.raised(blocking=True)
    (count,) = morning_sheet(shop.depot).fleet
    assert names(count.available) == ["HXN5B-0001", "overdue", "reserve", "stored tomorrow"]
    assert (names(count.overdue), names(count.reserve)) == (["overdue"], ["reserve"])
    assert names(count.in_shop) == ["overdue and in"]
    assert (set(count.away), count.total) == ({"stored", "leased", "at_works"}, 8)


def test_no_failure_falls_between_two_mornings(shop):
    first_moment = start_of(shop.depot, shop.day(-1))
    as_failure(shop.raised(), raised_at=first_moment - dt.timedelta(minutes=1))
    recent = as_failure(shop.raised(), raised_at=first_moment)
    sheet = morning_sheet(shop.depot)
    assert ([each.order for each in sheet.failures], sheet.open_failures) == ([recent.order], 2)


def test_it_names_what_comes_goes_and_waits(shop, client_of):
    for name, days_ahead in (("Planned", 0), ("Later", 1)):
        another(shop, name)
        shop.planned(days_ahead=days_ahead)
    for name in ("Ready", "Gone"):
        another(shop, name)
        services.accept(shop.inspector, shop.closed())
    services.release(shop.dispatcher, shop.locomotive)
    for name, days_ahead in (("Promised", 0), ("Held", 1)):
        stays = Stay.objects.filter(locomotive=another(shop, name))
        services.hold(shop.dispatcher, shop.working(blocking=True), f"No gasket for {name}")
        stays.update(
            bay="Bay 3",
            came_in_at=timezone.now() - dt.timedelta(2),
            promised_at=end_of(shop.depot, shop.day(days_ahead)),
        )
    another(shop, "Running")
    services.hold(shop.dispatcher, shop.raised(), "No lamp")

    page = soup_of(client_of(shop.worker.user), url(shop.depot))

    def named(section):
        return [text_of(each) for each in page.select(f"#{section} .engine")]

    assert named("ins") == ["Planned", "Ready", "Gone"]
    assert named("outs") == ["Promised", "Ready", "Gone"]
    assert named("waiting") == ["Promised", "Held", "Running"]
    held = text_of(page.select("#waiting li")[1])
    assert "Bay 3" in held and "Held for parts" in held and "No gasket for Held" in held


def test_the_briefings_address_and_filters_still_work(paper, staff, client_of):
    client, old = client_of(staff), f"/d/{paper.pk}/paths/briefing/"
    assert len(rows_of(soup_of(client, old).select_one("#paths"))) == 5
    rows = rows_of(
        soup_of(client, f"{old}?team={Team.objects.find(paper, '台车').pk}").select_one("#paths")
    )
    assert {"台车" in text_of(row) for row in rows} == {True}
    assert list(client.get(old, {"threshold": "x"}).context["form"].errors) == ["threshold"]


def test_an_empty_depot_says_what_to_do(depot, staff, client_of):
    assert "once you import or enter them" in words_in(client_of(staff).get(url(depot)))


def test_it_asks_no_query_for_each_locomotive(shop, client_of):
    client = client_of(shop.worker.user)

    def queries(name):
        another(shop, name)
        as_failure(shop.working(blocking=True))
        shop.planned()
        client.get(url(shop.depot))
        with CaptureQueriesContext(connection) as asked:
            assert name in client.get(url(shop.depot)).text
        return len(asked)

    assert queries("First") == queries("Second")
