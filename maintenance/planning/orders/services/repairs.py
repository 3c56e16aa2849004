"""Scheduled repairs: planning one, bringing the locomotive in, and adding to its checklist."""

import datetime as dt
from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Component, Level, Locomotive, Role, Subgroup, Team
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, OrderKind, Stage, State, Task, WorkOrder
from maintenance.planning.orders.services import carrying, recording
from maintenance.planning.orders.services.changing import (
    changing,
    check_day_ahead,
    check_names,
    checked_text,
    follow_lines,
    move,
    note_step,
    open_order,
)
from maintenance.planning.orders.services.stays import take_out_of_service
from maintenance.records.models import WorkClass


def schedule_repair(
    access: Access, locomotive: Locomotive, level: Level, day: dt.date, description: str = ""
) -> WorkOrder:
    """Plan a repair with its rule's checklist. Asking twice for the same one makes one order."""
    with access.writing(Role.DISPATCHER):
        check_names(access, locomotive, level)
        check_day_ahead(access, day)
        rule = rule_for(locomotive, level)
        facts = {"locomotive": locomotive, "level": level, "planned_date": day}
        if earlier := WorkOrder.objects.open().filter(**facts).first():
            return earlier
        order = open_order(
            access,
            kind=OrderKind.SCHEDULED,
            state=State.PLANNED,
            rule=rule,
            work_class=WorkClass.SCHEDULED,
            first_planned_date=day,
            description=checked_text(description),
            **facts,
        )
        complete_checklist(order)
        note_step(access, order, Action.RAISE, f"{level} {day}")
    return order


def rule_for(locomotive: Locomotive, level: Level) -> Rule:
    if rule := Rule.objects.filter(model=locomotive.model_id, level=level).first():
        return rule
    raise Refusal(
        _("The model of %(locomotive)s has no rule for %(level)s. See Repair rules.")
        % {"locomotive": locomotive, "level": level}
    )


def reschedule(access: Access, order: WorkOrder, day: dt.date) -> WorkOrder:
    with changing(access, order, Action.RESCHEDULE) as change:
        check_day_ahead(access, day)
        change.note = f"{change.order.planned_date} → {day}"
        change.order.planned_date = day
    return change.order


def bring_in(access: Access, order: WorkOrder) -> WorkOrder:
    """Start the repair. The locomotive's deferred defects join its checklist."""
    with access.writing(Role.STAFF):
        with changing(access, order, Action.BRING_IN) as change:
            order = change.order
            flow.require_no_repair_in_shop(order.locomotive)
            defects = order.defects_to_join()
            order.started_on = access.day()
            if not order.steps.filter(action=Action.DROP_TASK).exists():
                complete_checklist(order)
            move(access, order, State.WORKING)
            take_out_of_service(access, order)
        for defect in defects:
            carrying.carry(access, defect, order)
    return order


def add_task(
    access: Access, order: WorkOrder, component: Component, team: Team | None = None
) -> WorkOrder:
    """Add a line for work that the checklist did not foresee."""
    with changing(access, order, Action.ADD_TASK) as change:
        check_names(access, component, team)
        if team and team.pk != access.foreman_of_id:
            access.require(Role.DISPATCHER)
        order = change.order
        task = Task(
            order=order,
            position=carrying.next_position(order),
            component=component,
            team=team,
            stage=Stage.ASSIGNED if team else Stage.RAISED,
            changed_in=order.edition + 1,
        )
        change.note = str(component)
        follow_lines(access, order, [task])
    return order


def drop_tasks(
    access: Access, order: WorkOrder, task_ids: Collection[int], reason: str
) -> WorkOrder:
    """Take lines off the checklist. What was recorded on them is voided."""
    with changing(access, order, Action.DROP_TASK, task_ids) as change:
        order, dropped = change.order, change.tasks
        reason = checked_text(reason, _("Give a reason."))
        if not dropped or len(dropped) == order.checklist().count():
            raise Refusal(_("Choose some of the lines. To take them all off, cancel the order."))
        for task in dropped:
            if task.origin:
                raise Refusal(
                    _("%s is a defect. Defer or cancel it on its own order.") % task.origin
                )
            if not flow.may_drop(access, task):
                raise PermissionDenied
            recording.void(access, task, f"{order}: {reason}")
        change.note, change.tasks = f"{', '.join(map(str, dropped))}: {reason}", []
        order.tasks.filter(pk__in=task_ids).delete()
        follow_lines(access, order)
    return order


def complete_checklist(order: WorkOrder) -> None:
    """Add the rule's components that the order lacks: a rule can gain some before the day comes."""
    listed = set(order.tasks.values_list("component", flat=True))
    items = order.rule.checklist.select_related("team", "subgroup") if order.rule else []
    divided = set(Subgroup.objects.active(order.depot).values_list("team", flat=True))
    first = carrying.next_position(order)
    tasks = []
    for position, item in enumerate(items, first):
        if item.component_id in listed:
            continue
        task = Task(order=order, position=position, component_id=item.component_id)
        task.planned_hours = item.hours
        if item.team.is_active:
            task.team = item.team
            task.subgroup = item.subgroup if item.subgroup and item.subgroup.is_active else None
            settled = task.subgroup or item.team_id not in divided
            task.stage = Stage.WORKING if settled else Stage.ASSIGNED
        tasks.append(task)
    if tasks:
        order.tasks.filter(component=None, team=None).delete()
    elif not listed:
        # A rule without a checklist still needs one line to assign and close.
        tasks.append(Task(order=order, position=first))
    Task.objects.bulk_create(tasks)
