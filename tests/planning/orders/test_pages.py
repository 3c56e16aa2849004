import csv
import io

import openpyxl
import pytest
from django.urls import reverse
from django.utils import timezone

from maintenance.planning.orders import board, services
from maintenance.planning.orders.models import State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome
from tests.factories import make_records
from tests.planning.orders.shop import fresh
from tests.screens import confirmation_in


def url(shop, name, *args):
    return reverse(f"planning:{name}", args=[shop.depot.pk, *args])


@pytest.fixture
def client(shop, client_of):
    return client_of(shop.dispatcher.user)


def test_a_link_fills_the_form_in_by_name(shop, client):
    query = {"locomotive": "hxn5b-0001", "component": "无此件", "kind": "inspection"}
    response = client.get(url(shop, "order_new"), query | {"description": "查"})
    initial = {"locomotive": shop.locomotive.pk, "kind": "inspection", "description": "查"}
    assert response.context["form"].initial == initial
    assert "This depot has no “无此件”" in response.text


def test_a_second_report_of_an_open_defect_must_be_confirmed(shop, client):
    shop.raised()
    data = {"kind": "defect", "locomotive": shop.locomotive.pk, "component": shop.engine.pk}
    data |= {"description": "渗油", "token": "b"}
    warning = client.post(url(shop, "order_new"), data)
    assert "WO-1" in warning.text
    assert WorkOrder.objects.count() == 1
    client.post(url(shop, "order_new"), data | {"confirmed": confirmation_in(warning)})
    assert WorkOrder.objects.count() == 2


def test_scheduling_points_out_another_open_repair(shop, client):
    data = {"locomotive": shop.locomotive.pk, "level": shop.c1.pk, "day": shop.today}
    first, again = (client.post(url(shop, "order_schedule"), data) for _ in range(2))
    assert first.url == again.url
    assert "WO-1" in client.post(url(shop, "order_schedule"), data | {"day": shop.day(1)}).text


def test_the_team_and_subgroup_are_suggested(shop, client):
    make_records(shop.depot, 3, team="柴组装", subgroup="左侧组", component="柴油机")
    make_records(shop.depot, 1, team="台车", component="柴油机")
    [form] = client.get(shop.raised().get_absolute_url()).context["next_forms"]
    assert form["team"].value() == shop.diesel.pk
    [form] = client.get(shop.assigned().get_absolute_url()).context["next_forms"]
    assert [field.value() for field in form.own_fields()] == [shop.left.pk]


def test_a_step_above_ones_role_is_neither_offered_nor_taken(shop, client_of, post):
    order = shop.raised()
    page = client_of(shop.worker.user).get(order.get_absolute_url())
    assert page.context["next_forms"] == page.context["other_forms"] == []
    assert post(shop.worker, order, "assign_team", team=shop.diesel.pk).status_code == 403


def test_a_stale_edit_keeps_what_was_typed_and_can_be_sent_again(shop, post):
    seen = shop.raised()
    post(shop.dispatcher, seen, "edit", locomotive=shop.locomotive.pk, description="甲")
    response = post(
        shop.dispatcher, seen, "edit", locomotive=shop.locomotive.pk, description="乙乙"
    )
    assert (response.status_code, fresh(seen).description) == (409, "甲")
    assert "has changed since you opened it" in response.text and "乙乙" in response.text
    assert response.context["edition"] == fresh(seen).edition


def test_a_typing_error_does_not_hide_someone_elses_change(shop, post):
    seen = shop.raised()
    post(shop.dispatcher, seen, "edit", locomotive=shop.locomotive.pk, description="甲")
    assert (
        post(shop.dispatcher, seen, "edit", locomotive=shop.locomotive.pk, description="").context[
            "edition"
        ]
        == seen.edition
    )


def test_words_are_shown_back_when_their_form_is_gone(shop, post):
    seen = shop.working()
    services.cancel(shop.dispatcher, seen, "重复")
    response = post(shop.worker, seen, "close", result="fault", content="换了油封")
    assert "Cancelled, by li" in response.text and "You had entered: 换了油封" in response.text


def test_a_finding_on_a_line_that_was_closed_meanwhile_is_not_dropped_in_silence(shop, post):
    seen = shop.in_shop()
    engine, bogie = (task.pk for task in seen.checklist())
    services.close_tasks(shop.foreman, seen, {engine: Outcome(False)})
    fields = {f"result_{engine}": "fault", f"content_{engine}": "换瓦"}
    fields |= {f"result_{bogie}": "fine", f"content_{bogie}": ""}
    response = post(shop.worker, seen, "close", **fields)
    assert (response.status_code, shop.records().count()) == (409, 1)
    assert "换瓦" in response.text


def test_content_without_a_finding_is_pointed_out(shop, post):
    repair = shop.in_shop()
    engine, bogie = (task.pk for task in repair.checklist())
    fields = {f"content_{engine}": "换瓦", f"result_{bogie}": "fine"}
    assert "Choose Fault or No fault" in post(shop.worker, repair, "close", **fields).text
    assert not shop.records().exists()


def test_accepting_and_releasing_is_all_or_nothing(shop, post):
    order = shop.closed()
    shop.raised(blocking=True)
    assert "cannot be released" in post(shop.dispatcher, order, "accept", release="on").text
    assert (fresh(order).state, Stay.objects.get().released_at) == (State.CLOSED, None)


@pytest.mark.parametrize(
    ("step", "fields"),
    [
        ("hold", {"reason": "缺件", "review_date": "0001-01-01"}),
        ("assign_team", {"team": "x", "lines": "y"}),
        ("assign_subgroup", {"line_99999": ""}),
        ("close", {"result_99999": "fine", "content_99999": ""}),
        ("close", {}),
        ("watch", {"reason": "x"}),
        ("reject", {"reason": "x", "lines": "1"}),
        ("accept", {}),
        ("edit", {"description": "x"}),
    ],
)
def test_a_step_that_makes_no_sense_gets_a_message(shop, post, step, fields):
    repair = shop.in_shop()
    response = post(shop.dispatcher, repair, step, **fields)
    assert "alert-danger" in response.text
    assert fresh(repair).edition == repair.edition


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("", [3, 2]),
        ("state=all&sort=locomotive", [1, 2, 3]),
        ("state=accepted", [1]),
        ("kind=scheduled", [3]),
        ("view=blocking", [2]),
        ("view=no_team", [2]),
        ("state=all&q=ｗｏ－１", [1]),
        ("q=风笛", [2]),
        ("from=1950-01-01&to=2200-01-01", [3, 2]),
        ("to=2020-01-01", []),
        ("state=nonsense", []),
    ],
)
def test_the_list_follows_its_filters(shop, client, query, numbers):
    services.accept(shop.inspector, shop.closed())
    shop.raised(component=shop.horn, blocking=True)
    shop.planned()
    table = client.get(f"{url(shop, 'orders')}?{query}").context["table"]
    assert [row.record.number for row in table.page.object_list] == numbers


def test_the_export_has_each_step_and_keeps_text_as_text(shop, client):
    services.accept(shop.inspector, shop.closed(description="=1+1"))
    response = client.get(url(shop, "orders"), {"state": "all", "export": "csv"})
    [row] = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert (row["Work order"], row["Description"], row["Subgroup"]) == ("WO-1", "'=1+1", "底部组")
    assert (row["Closed (by)"], row["Accepted (by)"], row["Repair content"]) == (
        "chen",
        "liu",
        "换垫",
    )
    assert row["Accepted (at)"].startswith(str(shop.today))


def test_stays_sort_by_length_and_export(shop, client):
    shop.raised(blocking=True)
    response = client.get(url(shop, "stays"), {"sort": "-hours", "export": "xlsx"})
    header, cells = openpyxl.load_workbook(io.BytesIO(response.getvalue())).active.values
    row = dict(zip(header, cells, strict=True))
    assert (cells[0], row["Came in"].date(), row["Released"]) == ("HXN5B-0001", shop.today, None)
    assert 0 <= row["Hours out of service"] < 1


def test_the_board_puts_work_with_whoever_must_act(shop):
    unassigned, closed = shop.raised(), shop.closed()
    held = services.hold(shop.foreman, shop.working(), "缺垫")
    watched = services.watch(shop.dispatcher, shop.raised(), "看油位")
    soon, _later = shop.planned(shop.c1, 7), shop.planned(shop.c1, 8)
    repair = shop.in_shop()
    services.close_tasks(shop.worker, repair, {repair.checklist()[1].pk: Outcome(False)})
    shown = board.board_of(shop.dispatcher)
    lanes = [shown.unassigned, *shown.teams, shown.acceptance, shown.coming, shown.running]
    assert [[card.order for card in lane.cards] for lane in lanes] == [
        *([unassigned], [held, repair], [closed], [soon], [watched])
    ]
    assert shown.idle_teams == [shop.running_gear]
    [(_stay, blockers)] = shown.stays
    assert [(card.order, card.teams) for card in blockers] == [
        (closed, []),
        (held, [shop.diesel]),
        (repair, [shop.diesel]),
    ]
    own = board.board_of(shop.dispatcher, shop.running_gear)
    assert [lane.cards for lane in (*own.teams, own.acceptance, own.unassigned)] == [[], [], []]


def test_a_poll_gets_the_changed_board_alone(shop, client):
    order = shop.raised()
    poll = {"stamp": client.get(url(shop, "board")).context["stamp"]}
    services.assign_team(shop.dispatcher, order, shop.diesel)
    response = client.get(url(shop, "board"), poll, headers={"hx-request": "true"})
    assert "Needs a subgroup" in response.text and "<html" not in response.text


def test_each_team_gets_its_own_sheets(shop, client):
    shop.assigned()
    shop.assigned()
    repair = shop.in_shop()

    def sheets(address, **query):
        found = client.get(address, query).context["sheets"]
        return [(sheet.team, sheet.form.label, len(sheet.rows)) for sheet in found]

    assert sheets(url(shop, "board_print"), team=shop.diesel.pk) == [
        (shop.diesel, "机统-6", 2),
        (shop.diesel, "机统-28", 1),
    ]
    assert {sheet[0] for sheet in sheets(url(shop, "order_print", repair.pk))} == {
        shop.diesel,
        shop.running_gear,
    }


def test_a_poll_gets_nothing_while_the_board_is_unchanged(shop, client, monkeypatch):
    shop.raised()
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    poll = {"stamp": client.get(url(shop, "board")).context["stamp"]}
    assert client.get(url(shop, "board"), poll, headers={"hx-request": "true"}).status_code == 204


def test_the_checklist_points_out_a_fault_that_has_its_own_order(shop, client):
    address = shop.in_shop().get_absolute_url()
    assert "Already reported" not in client.get(address).text
    shop.raised()
    assert client.get(address).text.count("Already reported") == 1
