"""Slips can be put right, and an order and its records go on telling one story."""

import pytest
from django.urls import reverse

from depots.errors import Refusal
from maintenance.planning.orders import services
from maintenance.planning.orders.models import Action, State, Stay
from maintenance.planning.orders.services import Outcome
from maintenance.records.models import Record
from maintenance.records.services import correct_record, reinstate_record, void_record
from tests.planning.orders.shop import fresh


@pytest.mark.parametrize("set_aside", [services.watch, services.defer])
def test_a_defect_counts_once_from_the_day_when_it_was_found(shop, set_aside):
    found = shop.worker.entering(shop.at(-9, 8))
    order = services.raise_order(found, shop.locomotive, "漏油", component=shop.engine)
    order = set_aside(shop.dispatcher, order, "不急")
    assert shop.records(fault=True).get().date == shop.day(-9)
    if order.state == State.WATCHED:
        services.defer(shop.dispatcher, order)
    shop.accepted_repair()
    record = shop.records(fault=True).get()
    assert (record.date, str(record.content)) == (shop.day(-9), "换垫")


def test_taking_back_an_acceptance_restores_the_limits_and_what_it_superseded(shop):
    before, planned = shop.limits(), shop.planned(shop.c1, 3)
    defect = services.defer(shop.dispatcher, shop.raised())
    repair = shop.accepted_repair(shop.c2)
    assert (fresh(planned).state, fresh(planned).superseded_by) == (State.CANCELLED, repair)
    assert shop.limits() != before
    repair = services.take_back(shop.dispatcher, repair, "误点")
    assert shop.limits() == before
    states = [fresh(order).state for order in (repair, planned, defect)]
    assert states == [State.CLOSED, State.PLANNED, State.CARRIED]


def test_the_next_repair_but_one_is_not_superseded(shop):
    later = shop.planned(shop.c1, 85)
    shop.accepted_repair(shop.c2)
    assert fresh(later).state == State.PLANNED


def test_a_repair_accepted_on_the_wrong_locomotive_moves_with_all_that_follows(shop):
    right, overdue = shop.another_locomotive(), shop.limits()
    repair = shop.accepted_repair(shop.c1)
    services.release(shop.dispatcher, shop.locomotive)
    with pytest.raises(Refusal, match="reason"):
        services.edit(shop.dispatcher, repair, locomotive=right)
    services.edit(shop.dispatcher, repair, locomotive=right, km=168_000, reason="车号错")
    assert (shop.limits(), shop.limits(right)[0]) == (overdue, (345_000, shop.day(90)))
    assert {row.locomotive for row in [*shop.records(), *Stay.objects.all()]} == {right}


def test_a_release_can_be_taken_back(shop, client_of):
    shop.accepted_repair()
    services.release(shop.dispatcher, shop.locomotive)
    data = {"action": "take_back", "back-reason": "误点"}
    client_of(shop.dispatcher.user).post(Stay.objects.get().get_absolute_url(), data)
    assert Stay.objects.get().released_at is None


def test_a_cancellation_can_be_taken_back_with_its_record(shop):
    order = services.cancel(shop.dispatcher, shop.closed(), "重复", void_records=True)
    assert not shop.records().exists()
    assert services.take_back(shop.dispatcher, order, "不重复").state == State.CLOSED
    assert str(shop.records().get().content) == "换垫"


def test_started_work_blocks_release_until_a_dispatcher_lets_it_run(shop):
    order = services.reject(shop.inspector, shop.closed(), "仍漏")
    order = services.hold(shop.foreman, order, "缺垫")
    with pytest.raises(Refusal, match="WO-1"):
        services.release(shop.dispatcher, shop.locomotive)
    services.let_run(shop.dispatcher, order, "渗油不影响运用")
    services.release(shop.dispatcher, shop.locomotive)
    assert Stay.objects.get().released_at


def test_a_record_corrected_to_another_locomotive_takes_its_order_along(shop):
    order, other = shop.closed(), shop.another_locomotive()
    correct_record(shop.dispatcher, shop.records().get(), {"locomotive": other}, "车号错")
    order = services.reject(shop.inspector, fresh(order), "仍漏")
    order = services.close(shop.worker, order, Outcome(True, "换管"))
    assert {row.locomotive for row in (order, shop.records().get(), Stay.objects.get())} == {other}


def test_a_record_corrected_to_another_day_moves_the_day_when_it_was_found(shop):
    order = shop.closed()
    correct_record(shop.dispatcher, shop.records().get(), {"date": shop.day(-1)}, "昨天发现")
    assert fresh(order).raised_at.astimezone(shop.depot.zone).date() == shop.day(-1)


def test_an_orders_record_is_voided_and_reinstated_only_with_the_order(shop):
    order = shop.closed()
    with pytest.raises(Refusal, match="WO-1"):
        void_record(shop.dispatcher, shop.records().get(), "误录")
    services.cancel(shop.dispatcher, order, "误录", void_records=True)
    with pytest.raises(Refusal, match="WO-1"):
        reinstate_record(shop.dispatcher, Record.with_voided.get())


def test_a_line_added_by_mistake_comes_off(shop, post):
    repair = services.add_task(shop.worker, shop.close_all(shop.in_shop()), shop.horn)
    line = repair.checklist().get(component=shop.horn)
    post(shop.worker, repair, Action.DROP_TASK.value, lines=line.pk, reason="误加")
    assert (fresh(repair).state, repair.checklist().count()) == (State.CLOSED, 2)


def test_rework_by_a_second_team_counts_both_teams_hours_and_one_fault(shop):
    order = services.close(shop.worker, shop.working(), Outcome(True, "换垫", 6))
    order = services.reject(shop.inspector, order, "仍漏")
    order = services.assign_team(shop.dispatcher, order, shop.running_gear)
    order = services.assign_subgroup(shop.dispatcher, order, shop.fitters)
    services.close(shop.worker, order, Outcome(True, "换管", 2))
    assert [(r.team, r.hours, r.fault) for r in shop.records().order_by("pk")] == [
        (shop.diesel, 6, True),
        (shop.running_gear, 2, False),
    ]


def test_the_rework_reason_outlasts_a_hold_and_is_printed(shop, client_of):
    order = services.reject(shop.inspector, shop.closed(), "接头仍漏")
    order = services.resume(shop.foreman, services.hold(shop.foreman, order, "缺垫"))
    client = client_of(shop.worker.user)
    assert client.get(order.get_absolute_url()).context["rework"] == "接头仍漏"
    sheet = reverse("planning:order_print", args=[shop.depot.pk, order.pk])
    assert "接头仍漏" in client.get(sheet).text


def test_two_teams_rework_one_checklist_from_pages_opened_together(shop, post):
    repair = shop.in_shop()
    one, other = (task.pk for task in repair.checklist())
    outcomes = dict.fromkeys([one, other], Outcome(True, "紧固"))
    seen = services.reject(
        shop.inspector, services.close_tasks(shop.worker, repair, outcomes), "返工"
    )
    shown = {f"content_{one}": "紧固", f"content_{other}": "紧固"}
    for line in (one, other):
        response = post(shop.worker, seen, "close", **shown, **{f"result_{line}": "fault"})
        assert response.status_code == 302
    assert fresh(repair).state == State.CLOSED


def test_voiding_a_repair_undoes_its_work_on_defects_and_says_so(shop):
    defect = services.defer(shop.dispatcher, shop.raised())
    services.cancel(shop.dispatcher, shop.close_all(shop.in_shop()), "车号错", void_records=True)
    record = shop.records().get()
    assert (record.ticket, record.fault, record.content, record.level) == ("WO-1", True, None, None)
    assert fresh(defect).state == State.DEFERRED and "voided" in defect.steps.last().note


def test_entering_a_record_points_out_the_components_open_order(shop, client_of):
    shop.raised()
    data = {"date": shop.today, "locomotive": shop.locomotive.pk, "component": shop.engine.pk}
    data |= {"team": shop.diesel.pk, "fault": "True", "content": "换垫"}
    page = client_of(shop.worker.user).post(reverse("records:new", args=[shop.depot.pk]), data)
    assert "this component has an open order" in page.text and "WO-1" in page.text
    assert shop.records().count() == 1
