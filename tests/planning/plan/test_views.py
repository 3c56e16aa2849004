import io

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.orders.services import schedule_repair
from maintenance.planning.plan.capacity import shop_of


def url(depot, name="plan", *args):
    return reverse(f"planning:{name}", args=[depot.pk, *args])


@pytest.fixture
def client(yard, client_of):
    return client_of(yard.dispatcher.user)


def test_an_empty_page_says_what_to_do_next(depot, dispatcher, staff, client_of):
    assert url(depot, "capacity") in client_of(dispatcher).get(url(depot)).text
    assert "A dispatcher can make one" in client_of(staff).get(url(depot)).text
    refused = client_of(dispatcher).post(url(depot, "plan_solve"), {"days": 30}, follow=True)
    assert "capacity first" in refused.text


def test_capacity_is_saved_and_shown_again(yard, client):
    team = yard.running_gear.pk
    values = {"bays": 3, "weekdays": [0, 5], f"hours_{team}": "37.5", f"reserve_{team}": "0"}
    client.post(url(yard.depot, "capacity"), values)
    shop = shop_of(yard.depot, {str(team): 9})
    assert (shop.bays, shop.calendar.weekdays) == (3, {0, 5})
    assert (shop.team_hours, shop.reserve_hours) == ({str(team): 37.5}, {str(team): 0})
    assert 'value="37.5"' in client.get(url(yard.depot, "capacity")).text


@pytest.mark.parametrize(
    ("hours", "reserve", "weekdays", "complaint"),
    [
        ("8", "9", [0], "more hours than it has"),
        ("", "2", [0], "needs the team"),
        ("nan", "", [0], "Enter a number"),
        ("8", "", [], "required"),
    ],
)
def test_bad_capacity_changes_nothing(yard, client, hours, reserve, weekdays, complaint):
    team = yard.diesel.pk
    values = {"bays": 3, "weekdays": weekdays, f"hours_{team}": hours, f"reserve_{team}": reserve}
    assert complaint in client.post(url(yard.depot, "capacity"), values).text
    assert shop_of(yard.depot, {}).bays == 1


def test_a_holiday_is_added_and_removed(yard, client):
    add = url(yard.depot, "capacity_add_days")
    backward = {"first": yard.day(3), "last": yard.day(1), "working": "off"}
    assert "before the first" in client.post(add, backward).text
    page = client.post(add, {"first": yard.day(3), "working": "off"}, follow=True)
    assert shop_of(yard.depot, {}).calendar.holidays == {yard.day(3)}
    client.post(url(yard.depot, "capacity_remove_days", page.context["special_days"][0].pk))
    assert not shop_of(yard.depot, {}).calendar.holidays


def test_the_page_names_what_cannot_fit_and_why(yard, client):
    yard.set_capacity(bays=5, hours=4)
    yard.due_in("A", 0), yard.due_in("B", 0)
    page = client.post(url(yard.depot, "plan_solve"), {"days": 30}, follow=True)
    assert "Short of hours of 柴组装." in page.text


def test_orders_that_overbook_the_shop_are_pointed_out(yard, client):
    for name in "AB":
        schedule_repair(yard.dispatcher, yard.due_in(name, 20), yard.c1, yard.day(9))
    yard.solve()
    page = client.get(url(yard.depot))
    assert page.context["overbooked"] == [yard.day(9)] and "overbook the shop" in page.text


def test_filters_narrow_the_list_and_the_timeline(yard, client):
    other = yard.due_in("A", 20)
    yard.solve()

    def shown(**filters):
        rows = client.get(url(yard.depot), filters).context["rows"]
        return [row.locomotive.name for row in rows]

    assert shown() == shown(day="nonsense") == shown(team=yard.diesel.pk) == ["HXN5B-0001", "A"]
    assert shown(locomotive=other.pk) == shown(day=yard.day(20), span=14) == ["A"]
    assert (shown(span=14), shown(state="pinned")) == (["HXN5B-0001"], [])


def test_every_column_sorts_with_values_missing(yard, client):
    yard.set_capacity(hours=3)
    yard.due_in("A", 20)
    yard.raised(blocking=True), yard.planned(days_ahead=5)
    yard.solve()
    context = client.get(url(yard.depot)).context
    for table in (context["table"], context["shortfalls"]):
        for column in table.columns:
            assert (
                client.get(url(yard.depot), {f"{table.prefix}sort": column.name}).status_code == 200
            )


def test_the_workbook_has_repairs_and_load(yard, client):
    yard.due_in("=1+1", 20)
    yard.solve()
    book = load_workbook(io.BytesIO(client.get(url(yard.depot, "plan_workbook")).getvalue()))
    repairs, _late, load = book.worksheets
    assert (repairs["A3"].value.date(), repairs["C3"].value) == (yard.day(20), "=1+1")
    assert (repairs["C3"].data_type, repairs["J3"].value) == ("s", "Proposed")
    rows = [row[1:] for row in load.values]
    assert rows[:2] == [("Bays", "柴组装", "台车"), (1, 8, None)]
    assert rows[3:5] == [(0, 0, 0), (1, 4, 4)]


def test_the_next_week_is_offered_for_issue(yard, client):
    yard.due_in("A", 20)
    yard.solve()
    [offered] = client.get(url(yard.depot, "plan_issue")).context["repairs"]
    assert (
        "Tick at least"
        in client.post(url(yard.depot, "plan_issue"), {"repair": "x"}, follow=True).text
    )
    client.post(url(yard.depot, "plan_issue"), {"repair": offered.pk})
    assert WorkOrder.objects.get().locomotive == yard.locomotive


def test_another_depot_cannot_open_a_planned_repair(yard, outsider, other_depot, client_of):
    yard.solve()
    page = client_of(outsider).get(
        url(other_depot, "plan_repair", yard.repairs()[0].pk), follow=True
    )
    assert "HXN5" not in page.text and "no longer" in page.text
