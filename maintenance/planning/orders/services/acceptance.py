"""Acceptance (验收): someone who did not do the work passes it, or sends it back."""

import datetime as dt
from collections.abc import Collection
from dataclasses import replace

from django.utils.translation import gettext as _

from depots import mileage
from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from maintenance.planning.fleet.logbook import complete_repair, remove_entry
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, Stage, State, WorkOrder
from maintenance.planning.orders.services.changing import changing, checked_text, move, note_step
from maintenance.planning.orders.services.stays import take_out_of_service


def accept(access: Access, order: WorkOrder, note: str = "", *, km: int | None = None) -> WorkOrder:
    """A scheduled repair resets its level and those below, from that day and the meter's `km`."""
    with changing(access, order, Action.ACCEPT) as change:
        order = change.order
        _require_second_person(access, order)
        change.note = checked_text(note)
        if order.is_scheduled:
            reset_limits(access, order, access.day(), km)
            _supersede_planned(access, order)
        for task in change.tasks:
            if defect := task.origin:
                move(access, defect, State.ACCEPTED)
                note_step(access, defect, Action.ACCEPT, str(order))
        move(access, order, State.ACCEPTED)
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
        move(access, order, State.WORKING)
        take_out_of_service(access, order)
    return order


def km_on_arrival(order: WorkOrder, until: dt.date | None = None) -> int | None:
    """The meter km, if it was read once the locomotive had stopped running for this repair."""
    today, locomotive = until or order.depot.today(), order.locomotive_id
    day, km = mileage.nearest_readings({locomotive: today}).get(locomotive, (None, 0))
    # A day's km are often entered for the evening before.
    if day is None or day < (order.started_on or today) - dt.timedelta(days=1):
        return None
    meter = mileage.odometers(order.depot)[locomotive]
    return meter.shown(today, meter.lifetime(day, km))


def reset_limits(access: Access, order: WorkOrder, day: dt.date, km: int | None) -> None:
    assert order.level
    km = km_on_arrival(order, day) if km is None else km
    if km is None and Rule.objects.filter(model=order.locomotive.model_id, km__gt=0).exists():
        raise Refusal(
            _(
                "Enter the km on the meter: the next repairs are counted from there, and %s has no"
                " reading since it came in."
            )
            % order.locomotive
        )
    same = order.locomotive.completed_repairs.filter(level=order.level, date=day)
    order.wrote_repair = not same.exists()
    order.completed_repair = complete_repair(access, order.locomotive, order.level, day, km)


def withdraw_reset(access: Access, order: WorkOrder) -> None:
    """The limits go back to what they were, unless the logbook has that repair on other grounds."""
    repair, order.completed_repair = order.completed_repair, None
    order.save(update_fields=["completed_repair"])
    if repair and order.wrote_repair:
        others = WorkOrder.objects.filter(completed_repair=repair)
        if not others.update(wrote_repair=True):
            remove_entry(replace(access, role=max(access.role, Role.DISPATCHER)), repair)


def _supersede_planned(access: Access, repair: WorkOrder) -> None:
    """Of its level or a lower one, unless they are far enough ahead to be the next."""
    planned = repair.locomotive.orders.filter(state=State.PLANNED).select_related("rule__model")
    for order in planned.filter(rule__rank__lte=repair.rule.rank) if repair.rule else ():
        assert order.rule and order.planned_date
        rule, daily_km = order.rule, order.rule.model.usual_daily_km or 1
        spans = [rule.days, rule.months and 30 * rule.months, rule.km and rule.km / daily_km]
        if 2 * (order.planned_date - access.day()).days <= min(filter(None, spans)):
            order.superseded_by, note = repair, f"{repair} {repair.level}"
            move(access, order, State.CANCELLED, _("Superseded by %s.") % note)
            note_step(access, order, Action.SUPERSEDE, note)


def _require_second_person(access: Access, order: WorkOrder) -> None:
    if flow.did_the_work(access.person, order):
        raise Refusal(_("You closed work on this order, so someone else must check it."))
    if access.done_by:
        flow.require_named_did_no_work(access.done_by, order)
