"""What can happen to an order instead of a repair: watch, defer, hold, cancel."""

import datetime as dt

from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, Stage, State, Stay, WorkOrder
from maintenance.planning.orders.services import carrying, recording, stays
from maintenance.planning.orders.services.changing import (
    Change,
    changing,
    check_day_ahead,
    checked_text,
    move,
    note_step,
)
from maintenance.planning.orders.services.stays import take_out_of_service


def hold(
    access: Access, order: WorkOrder, reason: str, review_date: dt.date | None = None
) -> WorkOrder:
    """Wait for parts, which are expected on `review_date`."""
    with changing(access, order, Action.HOLD) as change:
        reason = checked_text(reason, _("Say which parts are missing."))
        _set_aside(access, change, State.HELD, reason, review_date)
    return change.order


def watch(
    access: Access, order: WorkOrder, reason: str, review_date: dt.date | None = None
) -> WorkOrder:
    """Let the locomotive run with the defect, and look again on `review_date`."""
    with changing(access, order, Action.WATCH) as change:
        _require_fit_to_run(change.order)
        reason = checked_text(reason, _("Say what to watch for."))
        change.order.started = False
        _set_aside(access, change, State.WATCHED, reason, review_date)
    return change.order


def defer(access: Access, order: WorkOrder, reason: str = "") -> WorkOrder:
    """Leave a defect to the next scheduled repair, which may be the one now in the shop."""
    with access.writing(Role.STAFF):
        with changing(access, order, Action.DEFER) as change:
            defect, repair = change.order, None
            if defect.state == State.CARRIED:
                carrying.take_off_repair(access, defect)
            else:
                repair = flow.repair_in_shop(defect.locomotive_id)
            if repair is None:
                _require_fit_to_run(defect)
            defect.started = False
            _set_aside(access, change, State.DEFERRED, checked_text(reason), None)
        if repair:
            carrying.carry(access, defect, repair)
    return defect


def let_run(access: Access, order: WorkOrder, reason: str) -> WorkOrder:
    """Work that was begun and now waits no longer keeps the locomotive in."""
    with changing(access, order, Action.LET_RUN) as change:
        _require_fit_to_run(change.order)
        change.note = checked_text(reason, _("Give a reason."))
        change.order.started = False
    return change.order


def resume(access: Access, order: WorkOrder) -> WorkOrder:
    """Take a held, watched or deferred order up again where it stopped."""
    with changing(access, order, Action.RESUME) as change:
        move(access, change.order, flow.state_of_work(change.order))
        if change.order.state == State.WORKING:
            change.order.started = not change.order.is_scheduled
            take_out_of_service(access, change.order)
    return change.order


def cancel(
    access: Access, order: WorkOrder, reason: str, *, void_records: bool = False
) -> WorkOrder:
    """Work that was closed stays in the records, unless `void_records` says it never happened.

    A defect on which nothing was done no longer counts.
    """
    with changing(access, order, Action.CANCEL) as change:
        order = change.order
        change.note = checked_text(reason, _("Give a reason for cancelling the order."))
        why = f"{order}: {change.note}"
        if order.state == State.CARRIED:
            carrying.take_off_repair(access, order)
        for defect in WorkOrder.objects.filter(carried_task__order=order):
            _return_from_cancelled_repair(access, defect, order, why if void_records else "")
        for task in order.checklist():
            if void_records or not (task.has_work or task.earlier_records.exists()):
                recording.void(access, task, why)
        for stay in Stay.objects.filter(order=order) if void_records else ():
            stays.give_up(stay)
        move(access, order, State.CANCELLED, change.note)
    return order


def _return_from_cancelled_repair(
    access: Access, defect: WorkOrder, repair: WorkOrder, voiding_reason: str
) -> None:
    carrying.hand_back(defect)
    task, note = defect.tasks.get(), str(repair)
    if voiding_reason and (task.has_work or task.earlier_records.exists()):
        recording.unwork(access, task, voiding_reason)
        task.stage = Stage.WORKING if task.is_closed else task.stage
        task.closing = task.closed_at = task.closed_by = None
        task.save()
        note = _("%s: its work on this defect is voided, and the defect is open again.") % repair
    state = flow.state_of_work(defect)
    if state == State.CLOSED or defect.blocking:
        move(access, defect, state)
    else:
        move(access, defect, State.DEFERRED, defect.reason)
    note_step(access, defect, Action.RETURN, note)


def _set_aside(
    access: Access, change: Change, state: State, reason: str, review_date: dt.date | None
) -> None:
    check_day_ahead(access, review_date)
    move(access, change.order, state, reason, review_date)
    change.note = f"{reason} ({review_date})" if review_date else reason


def _require_fit_to_run(defect: WorkOrder) -> None:
    if defect.blocking:
        raise Refusal(
            _(
                "%s blocks release, so the locomotive cannot run with it. Repair it, hold it for"
                " parts, or edit it if it does not block after all."
            )
            % defect
        )
