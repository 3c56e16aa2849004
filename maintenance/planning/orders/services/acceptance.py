"""Acceptance (验收): someone who did not do the work passes it, or sends it back."""

import datetime as dt
from collections.abc import Collection

from django.utils.translation import gettext as _

from depots import mileage
from depots.access import Access
from depots.errors import Refusal
from maintenance.planning.fleet.logbook import complete_repair
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, Stage, State, WorkOrder
from maintenance.planning.orders.services.changing import changing, checked_text, move, note_step


def accept(access: Access, order: WorkOrder, note: str = "", *, km: int | None = None) -> WorkOrder:
    """A scheduled repair resets its level and the lower ones, from today and the meter's `km`."""
    with changing(access, order, Action.ACCEPT) as change:
        order = change.order
        _require_second_person(access, order)
        change.note = checked_text(note)
        if order.is_scheduled:
            _complete_repair(access, order, km)
        for task in change.tasks:
            if defect := task.origin:
                move(defect, State.ACCEPTED)
                note_step(access, defect, Action.ACCEPT, str(order))
        move(order, State.ACCEPTED)
    return order


def reject(
    access: Access, order: WorkOrder, reason: str, task_ids: Collection[int] | None = None
) -> WorkOrder:
    """Send these lines, or all, back to those who did them. Their records are kept for reuse."""
    with changing(access, order, Action.REJECT, task_ids) as change:
        order = change.order
        _require_second_person(access, order)
        reason = checked_text(reason, _("Say what must be done again."))
        if not change.tasks:
            raise Refusal(_("Choose at least one line."))
        for task in change.tasks:
            task.stage, task.closed_at, task.closed_by = Stage.WORKING, None, None
            task.changed_in = order.edition + 1
            task.save()
            if task.origin:
                note_step(access, task.origin, Action.REJECT, reason)
        lines = ", ".join(map(str, change.tasks))
        change.note = f"{lines}: {reason}" if order.is_scheduled else reason
        order.rejections += 1
        move(order, State.WORKING, change.note)
    return order


def km_on_arrival(order: WorkOrder) -> int | None:
    """The meter km, if it was read once the locomotive had stopped running for this repair."""
    today, locomotive = order.depot.today(), order.locomotive_id
    day, km = mileage.nearest_readings({locomotive: today}).get(locomotive, (None, 0))
    # A day's km are often entered for the evening before.
    if day is None or day < (order.started_on or today) - dt.timedelta(days=1):
        return None
    meter = mileage.odometers(order.depot)[locomotive]
    return meter.shown(today, meter.lifetime(day, km))


def _complete_repair(access: Access, order: WorkOrder, km: int | None) -> None:
    assert order.level
    km = km_on_arrival(order) if km is None else km
    if km is None and Rule.objects.filter(model=order.locomotive.model_id, km__gt=0).exists():
        raise Refusal(
            _(
                "Enter the km on the meter: the next repairs are counted from there, and %s has no"
                " reading since it came in."
            )
            % order.locomotive
        )
    order.completed_repair = complete_repair(
        access, order.locomotive, order.level, access.depot.today(), km
    )


def _require_second_person(access: Access, order: WorkOrder) -> None:
    if flow.did_the_work(access.person, order):
        raise Refusal(_("You closed work on this order, so someone else must check it."))
