"""Downtime, records and due dates follow when things happened, not when they were typed."""

import datetime as dt

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from depots.errors import Refusal
from maintenance.planning.fleet.logbook import record_reading
from maintenance.planning.orders import figures, services
from maintenance.planning.orders.models import Action, State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome
from tests.planning.orders.shop import fresh


def hours_out(shop):
    return figures.downtime(shop.depot, shop.day(-3), shop.today).hours


def typed(moment):
    return f"{moment:%Y-%m-%dT%H:%M}"


def motor_change(shop):
    """Nine hours' work yesterday, keyed in today."""
    found = shop.worker.entering(shop.at(-1, 8), "孙司机")
    order = services.raise_order(found, shop.locomotive, "电机烧损", blocking=True)
    order = services.assign_team(shop.dispatcher.entering(shop.at(-1, 8)), order, shop.diesel)
    order = services.assign_subgroup(shop.foreman.entering(shop.at(-1, 9)), order, shop.bottom)
    worker = shop.foreman.entering(shop.at(-1, 16), "周师傅")
    order = services.close(worker, order, Outcome(True, "换电机", 7))
    order = services.accept(shop.inspector.entering(shop.at(-1, 17)), order)
    services.release(shop.dispatcher.entering(shop.at(-1, 17)), shop.locomotive)
    return order


@pytest.fixture
def ticket(shop):
    return {
        "locomotive": shop.locomotive.pk,
        "component": shop.engine.pk,
        "work_class": "unplanned",
        "description": "电机烧损",
        "team": shop.diesel.pk,
        "worker": "周师傅",
        "inspector": "吴验收",
        "began_at": typed(shop.at(-1, 8)),
        "finished_at": typed(shop.at(-1, 17)),
        "result": "fault",
        "content": "换电机",
        "token": "a" * 32,
    }


@pytest.fixture
def enter(shop, client_of):
    address = reverse("planning:order_paper", args=[shop.depot.pk])
    return lambda data: client_of(shop.dispatcher.user).post(address, data)


def test_work_keyed_in_next_morning_has_its_downtime_its_day_and_its_people(shop):
    closing = motor_change(shop).steps.get(action=Action.CLOSE)
    record = shop.records().get()
    assert (hours_out(shop), record.date, record.worker) == (9, shop.day(-1), "周师傅")
    assert (closing.doer, closing.user) == ("周师傅", shop.foreman.user)
    assert timezone.now() - closing.entered_at < dt.timedelta(minutes=1)


def test_a_repair_entered_late_does_not_extend_its_limit(shop):
    repair = services.bring_in(shop.dispatcher.entering(shop.at(-2, 8)), shop.planned(shop.c1))
    outcomes = {task.pk: Outcome(False) for task in repair.checklist()}
    repair = services.close_tasks(shop.worker.entering(shop.at(-2, 15)), repair, outcomes)
    services.accept(shop.inspector.entering(shop.at(-1, 9)), repair, km=167_500)
    assert shop.limits()[0] == (237_500, shop.day(89))
    assert {record.date for record in shop.records()} == {shop.day(-2)}


def test_a_time_in_the_future_or_out_of_sequence_is_refused(shop):
    order = shop.working()
    for moment, cause in ((shop.at(2, 8), "future"), (shop.at(-1, 8), "would come before")):
        with pytest.raises(Refusal, match=cause):
            services.close(shop.worker.entering(moment), order, Outcome(True, "换垫"))
    assert fresh(order).state == State.WORKING


def test_whoever_is_named_for_the_work_cannot_be_named_for_its_acceptance(shop):
    order = services.close(shop.foreman.entering(None, "liu"), shop.working(), Outcome(True, "修"))
    for access in (shop.inspector, shop.dispatcher.entering(None, "LIU")):
        with pytest.raises(Refusal, match="someone else"):
            services.accept(access, order)
    assert services.accept(shop.foreman, order).state == State.ACCEPTED


def test_a_corrected_time_moves_the_record_and_the_stay(shop, client_of):
    step = motor_change(shop).steps.get(action=Action.RAISE)
    data = {"at": typed(shop.at(-2, 22)), "done_by": "孙司机", "reason": "抄错"}
    address = reverse("planning:order_step", args=[shop.depot.pk, step.pk])
    assert client_of(shop.worker.user).post(address, data).status_code == 403
    assert client_of(shop.dispatcher.user).post(address, data).status_code == 302
    assert (hours_out(shop), shop.records().get().date) == (19, shop.day(-2))
    assert "抄错" in step.order.steps.last().note


def test_a_corrected_acceptance_moves_the_limits(shop):
    repair = services.bring_in(shop.dispatcher.entering(shop.at(-2, 8)), shop.planned(shop.c1))
    outcomes = {task.pk: Outcome(False) for task in repair.checklist()}
    repair = services.close_tasks(shop.worker.entering(shop.at(-2, 15)), repair, outcomes)
    step = services.accept(shop.inspector, repair).steps.get(action=Action.ACCEPT)
    services.retime(shop.dispatcher.entering(shop.at(-2, 16)), step, "晚录")
    assert shop.limits()[0] == (238_000, shop.day(88))


def test_one_form_takes_a_paper_ticket_once(shop, ticket, enter):
    assert enter(ticket).status_code == 302
    assert "WO-1" in enter(ticket).text
    order, record = WorkOrder.objects.get(), shop.records().get()
    assert (order.state, hours_out(shop)) == (State.ACCEPTED, 9)
    assert (record.date, record.worker, record.work_class) == (shop.day(-1), "周师傅", "unplanned")
    assert order.steps.get(action=Action.ACCEPT).doer == "吴验收"


def test_a_running_repair_on_paper_takes_no_downtime(shop, ticket, enter):
    enter(ticket | {"work_class": "running"})
    assert (shop.records().count(), Stay.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [({"inspector": "周师傅"}, "someone else"), ({"found_at": "2099-01-01T08:00"}, "in order")],
)
def test_a_refused_paper_ticket_leaves_nothing_and_keeps_the_form(shop, ticket, enter, slip, cause):
    page = enter(ticket | slip).text
    assert cause in page and "换电机" in page
    assert (WorkOrder.objects.count(), shop.records().count()) == (0, 0)


def test_hours_that_were_already_out_of_service_count_once(shop, ticket, enter):
    motor_change(shop)
    enter(ticket | {"finished_at": typed(shop.at(-1, 19))})
    assert hours_out(shop) == 11


def test_staff_enter_no_paper_tickets(shop):
    times = dict.fromkeys(["began_at", "finished_at"], shop.at(-1, 8))
    paper = services.PaperTicket(
        shop.locomotive,
        "漏",
        shop.diesel,
        Outcome(True, "修"),
        worker="甲",
        inspector="乙",
        **times,
    )
    with pytest.raises(PermissionDenied):
        services.enter_paper_ticket(shop.worker, paper)


def test_a_later_reading_on_a_repairs_day_leaves_its_km(shop):
    shop.accepted_repair(shop.c1)
    record_reading(shop.dispatcher, shop.locomotive, shop.today, 168_300)
    assert shop.limits()[0][0] == 238_000


def test_a_stay_has_a_bay_and_a_promise_that_the_board_shows(shop, client_of):
    shop.raised(blocking=True)
    stay, client = Stay.objects.get(), client_of(shop.dispatcher.user)
    came_in = typed(stay.came_in_at.astimezone(shop.depot.zone))
    data = {"bay": "3道东", "promised_at": typed(shop.at(2, 16)), "came_in_at": came_in}
    board = client.post(stay.get_absolute_url(), data, follow=True).text
    assert "3道东" in board and f"{shop.day(2):%m-%d} 16:00" in board
    earlier = data | {"came_in_at": typed(shop.at(-1, 8))}
    assert "Give a reason" in client.post(stay.get_absolute_url(), earlier).text


def test_correcting_one_of_two_steps_of_the_same_minute_leaves_the_other(shop, ticket, enter):
    enter(ticket)
    order = WorkOrder.objects.get()
    for action, hour in ((Action.RAISE, 5), (Action.CLOSE, 15)):
        step = order.steps.get(action=action)
        services.retime(shop.dispatcher.entering(shop.at(-1, hour), step.done_by), step, "抄错")
    assert (fresh(order).finished_at, hours_out(shop)) == (shop.at(-1, 17), 9)
