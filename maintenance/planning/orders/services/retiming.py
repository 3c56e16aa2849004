"""Correcting when a step happened, and who did it."""

import datetime as dt

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from depots.access import Access
from depots.models import Role
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, OrderKind, Stay, Step, WorkOrder
from maintenance.planning.orders.services import recording, stays, timing
from maintenance.planning.orders.services.acceptance import reset_limits, withdraw_reset
from maintenance.planning.orders.services.changing import checked_text, note_step

# Entered as they happen, so there is nothing to correct.
UNTIMED = (Action.EDIT, Action.RETIME, Action.TAKE_BACK, Action.DROP_TASK, Action.SUPERSEDE)
# The times that one step leaves in several places are this close.
SAME_STEP = dt.timedelta(seconds=2)


def may_retime(access: Access, step: Step) -> bool:
    is_own = step.user == access.user and step.order.is_open
    return not (step.taken_back or step.action in UNTIMED) and (is_own or access.is_dispatcher)


def retime(access: Access, step: Step, reason: str) -> WorkOrder:
    """Give a step the time and the doer of `access`, and move all that follows from it."""
    with access.writing(Role.STAFF, step.order):
        step = Step.objects.select_related("order").get(pk=step.pk)
        if not may_retime(access, step):
            raise PermissionDenied
        order, reason = step.order, checked_text(reason, _("Give a reason."))
        timing.require_past(access)
        was = f"{step.get_action_display()}: {timing.shown(access, step.at)} {step.doer}"
        before, step.at, step.done_by = step.at, access.moment(), access.done_by
        timing.require_in_sequence(access, order, step)
        if step.action == Action.ACCEPT:
            flow.require_named_did_no_work(step.doer, order)
        step.save()
        _follow_step(access, order, step, before, reason)
        note = f"{was} → {timing.shown(access, step.at)} {step.doer}\n{reason}"
        note_step(access.entering(), order, Action.RETIME, note)
    return order


def _follow_step(
    access: Access, order: WorkOrder, step: Step, before: dt.datetime, reason: str
) -> None:
    near = (before - SAME_STEP, before + SAME_STEP)
    day, is_other_day = access.day(), access.day() != access.entering(before).day()
    # Steps that were typed with the same minute must not take each other's effects along.
    may_set_state = order.is_open or step.action in (Action.ACCEPT, Action.CANCEL)
    if may_set_state and near[0] <= order.state_since <= near[1]:
        order.state_since = step.at
        order.finished_at = order.finished_at and step.at
    if step.action in stays.withdrawing_actions(order):
        for stay in Stay.objects.filter(order=order, came_in_at__range=near):
            stays.set_times(access, stay, step.at, stay.released_at)
    carried = WorkOrder.objects.filter(carried_task__order=order)
    alike = Step.objects.filter(order__in=carried, action=step.action, at__range=near)
    alike.update(at=step.at, done_by=step.done_by)
    if step.action == Action.RAISE:
        order.raised_at = step.at
        for task in (
            recording.lines_of(order) if order.kind == OrderKind.DEFECT and is_other_day else ()
        ):
            for record in recording.records_of(task)[:1]:
                if not record.voided_at:
                    recording.change(access, record, {"date": day}, reason)
    elif step.action == Action.BRING_IN:
        order.started_on = day
    elif step.action == Action.CLOSE:
        for task in step.closed_lines.all():
            is_found_date = (
                task.ticket.kind == OrderKind.DEFECT and not task.earlier_records.exists()
            )
            values = {"worker": step.doer} | (
                {"date": day} if is_other_day and not is_found_date else {}
            )
            if task.standing_record:
                recording.change(access, task.standing_record, values, reason)
        step.closed_lines.exclude(closed_at=None).update(closed_at=step.at)
    elif step.action == Action.ACCEPT:
        carried.update(finished_at=step.at, state_since=step.at)
        if order.completed_repair and is_other_day:
            km = order.completed_repair.km
            withdraw_reset(access, order)
            reset_limits(access, order, day, km)
