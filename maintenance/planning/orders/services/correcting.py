"""Putting an order right, before or after its acceptance."""

from typing import Any

from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Level, Locomotive
from maintenance.planning.fleet.logbook import complete_repair
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, State, Stay, WorkOrder
from maintenance.planning.orders.services import recording, stays
from maintenance.planning.orders.services.acceptance import reset_limits, withdraw_reset
from maintenance.planning.orders.services.changing import (
    changing,
    check_names,
    checked_text,
    move,
    note_step,
)
from maintenance.planning.orders.services.raising import check_class, described
from maintenance.planning.orders.services.repairs import complete_checklist, rule_for
from maintenance.records import services as records
from maintenance.records.models import WorkClass

DEFECT_FACTS = ("locomotive", "component", "description", "work_class", "blocking")
REPAIR_FACTS = ("locomotive", "level", "description", "km")


def edit(access: Access, order: WorkOrder, *, reason: str = "", **facts: Any) -> WorkOrder:
    """`facts` are any of DEFECT_FACTS, or for a scheduled repair of REPAIR_FACTS."""
    with changing(access, order, Action.EDIT) as change:
        order, reason = change.order, checked_text(reason)
        is_grave = order.state in (State.CLOSED, State.ACCEPTED) or any(
            facts.get(name, getattr(order, name)) != getattr(order, name)
            for name in ("locomotive", "level")
        )
        if is_grave and not reason:
            raise Refusal(_("Give a reason."))
        change.note = "\n".join(filter(None, [*change_facts(access, order, facts), reason]))
    return order


def change_facts(access: Access, order: WorkOrder, facts: dict[str, Any]) -> list[str]:
    """Says what changed. The caller notes the step."""
    if unknown := facts.keys() - (REPAIR_FACTS if order.is_scheduled else DEFECT_FACTS):
        raise Refusal(_("%(order)s has no “%(fact)s”.") % {"order": order, "fact": min(unknown)})
    facts = dict(facts)
    if "description" in facts:
        facts["description"] = (checked_text if order.is_scheduled else described)(
            facts["description"]
        )
    km, repair = facts.pop("km", None), order.completed_repair
    changed = {name: new for name, new in facts.items() if new != getattr(order, name)}
    said = [
        f"{_shown(name, getattr(order, name))} → {_shown(name, new)}"
        for name, new in changed.items()
        if name != "blocking"
    ]
    check_names(access, *map(changed.get, ("locomotive", "component", "level")))
    check_class(
        facts.get("work_class", order.work_class), blocking=facts.get("blocking", order.blocking)
    )
    order.description = facts.get("description", order.description)
    order.work_class = facts.get("work_class", order.work_class)
    if "component" in changed:
        order.component = changed["component"]
        recording.lines_of(order).update(component=order.component, changed_in=order.edition + 1)
    if changed.keys() & {"locomotive", "level"}:
        # The km of another locomotive say nothing about this one.
        is_others_km = "locomotive" in changed and repair and km == repair.km
        if is_others_km:
            km = None
        elif km is None and repair and "locomotive" not in changed:
            km = repair.km
        _move(
            access,
            order,
            facts.get("locomotive", order.locomotive),
            facts.get("level", order.level),
            km,
        )
    elif repair and km is not None and km != repair.km:
        said.append(f"{repair.km or '—'} → {km} km")
        complete_repair(access, order.locomotive, repair.level, repair.date, km)
    if "blocking" in changed:
        _set_blocking(access, order, blocking=changed["blocking"])
    elif "work_class" in changed and order.is_open and order.started:
        stays.take_out_of_service(access, order)
    return said


def _shown(name: str, value: Any) -> str:
    return str(WorkClass(value).label if name == "work_class" and value else value or "—")


def _set_blocking(access: Access, order: WorkOrder, *, blocking: bool) -> None:
    if blocking and order.state in (State.WATCHED, State.DEFERRED):
        raise Refusal(_("Resume the defect before you mark it as blocking."))
    order.blocking = blocking
    if blocking and order.is_open:
        stays.take_out_of_service(access, order)
    note_step(access, order, Action.BLOCK if blocking else Action.UNBLOCK)


def _move(
    access: Access, order: WorkOrder, locomotive: Locomotive, level: Level | None, km: Any
) -> None:
    """To another locomotive or level, with all that follows from it."""
    day = order.completed_repair and order.completed_repair.date
    if day:
        withdraw_reset(access, order)
        _restore_superseded(access, order)
    if locomotive != order.locomotive:
        _move_to_locomotive(access, order, locomotive)
    if level:
        order.level, order.rule = level, rule_for(locomotive, level)
        if order.state == State.PLANNED:
            complete_checklist(order)
    if day:
        reset_limits(access, order, day, km)


def _move_to_locomotive(access: Access, order: WorkOrder, locomotive: Locomotive) -> None:
    lines = list(recording.lines_of(order))
    if carried := next((task for task in lines if task.origin), None):
        message = _(
            "%(defect)s is on %(repair)s, and both are about this locomotive. Part them first."
        )
        raise Refusal(message % {"defect": carried.origin, "repair": carried.order})
    if order.is_open and order.started_on:
        flow.require_no_repair_in_shop(locomotive)
    own = list(Stay.objects.filter(order=order))
    for stay in own:
        stays.give_up(stay)
    order.locomotive = locomotive
    for stay in own:
        handed_over = {"released_by": stay.released_by} if stay.released_at else {}
        stays.cover(order, stay.came_in_at, stay.released_at, **handed_over)
    if not own and order.finished_at:  # it was done during another order's stay
        began = order.steps.filter(action__in=stays.withdrawing_actions(order)).first()
        if began:
            stays.cover(order, began.at, order.finished_at)
    if WorkOrder.objects.open().filter(stays.KEEPS_IN_SHOP, pk=order.pk).exists():
        stays.take_out_of_service(access, order)
    for record in (each for task in lines for each in recording.records_of(task)):
        if not record.voided_at:
            recording.change(access, record, {"locomotive": locomotive}, str(order))


def take_back(access: Access, order: WorkOrder, reason: str) -> WorkOrder:
    """An acceptance or a cancellation. The limits, the records and what it superseded return."""
    with changing(access, order, Action.TAKE_BACK) as change:
        order = change.order
        change.note = checked_text(reason, _("Give a reason."))
        if not change.tasks:
            repair = order.carried_task.order
            raise Refusal(_("This defect was accepted with %s. Take that back.") % repair)
        was_cancelled = order.state == State.CANCELLED
        if was_cancelled and order.started_on:
            flow.require_no_repair_in_shop(order.locomotive)
        withdraw_reset(access, order)
        _restore_superseded(access, order)
        for task in change.tasks:
            for record in recording.earlier_records(task):
                records.reinstate_record(access, record, by_owner=True)
            if defect := task.origin:
                _reopen(access, defect, State.CARRIED)
                note_step(access, defect, Action.TAKE_BACK, f"{order}: {change.note}")
        _reopen(access, order, flow.state_of_work(order))
        order.save()
        if was_cancelled and WorkOrder.objects.filter(stays.KEEPS_IN_SHOP, pk=order.pk).exists():
            stays.take_out_of_service(access, order)
    return order


def _reopen(access: Access, order: WorkOrder, state: State) -> None:
    ends = (Action.ACCEPT, Action.CANCEL, Action.SUPERSEDE)
    order.steps.filter(action__in=ends).update(taken_back=True)
    order.superseded_by = None
    move(access, order, state)


def _restore_superseded(access: Access, repair: WorkOrder) -> None:
    for order in repair.supersedes.all():
        _reopen(access, order, State.PLANNED)
        note_step(access, order, Action.TAKE_BACK, str(repair))
