"""Moving a deferred defect's line onto a scheduled repair, and off it again."""

from django.db.models import Max
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from maintenance.planning.orders.models import Action, Stage, State, Task, WorkOrder
from maintenance.planning.orders.services.changing import follow_lines, move, note_step


def next_position(repair: WorkOrder) -> int:
    return (repair.tasks.aggregate(last=Max("position"))["last"] or 0) + 1


def carry(access: Access, defect: WorkOrder, repair: WorkOrder) -> None:
    """The defect takes the place of its component's line, so nobody enters the fault twice."""
    task = defect.tasks.get()
    task.position = next_position(repair)
    if line := _line_for(task, repair):
        task.position, task.planned_hours = line.position, line.planned_hours
        if task.team_id is None or (task.team_id == line.team_id and task.stage != Stage.WORKING):
            task.team_id, task.subgroup_id, task.stage = line.team_id, line.subgroup_id, line.stage
        line.replaced_by = task
        line.save()
    task.order, task.origin = repair, defect
    defect.started = False  # the repair keeps the locomotive in from here on
    follow_lines(access, repair, [task])
    note_step(access, repair, Action.ADD_TASK, f"{defect} {defect.subject}", [task])
    move(access, defect, State.CARRIED, defect.reason)
    note_step(access, defect, Action.CARRY, f"{repair} {repair.level}")


def hand_back(defect: WorkOrder) -> None:
    """Return the line to its defect, with its record if it has one. The caller saves the defect."""
    task = Task.objects.get(origin=defect)
    task.replaces.update(replaced_by=None, changed_in=task.order.edition + 1)
    task.order, task.origin, task.planned_hours = defect, None, None
    task.changed_in = defect.edition + 1
    task.save()


def take_off_repair(access: Access, defect: WorkOrder) -> None:
    task = Task.objects.get(origin=defect)
    repair = task.order
    if task.is_closed:
        raise Refusal(_("The work on this defect is already closed on %s.") % repair)
    hand_back(defect)
    if not repair.checklist().exists():
        Task.objects.create(order=repair)
    follow_lines(access, repair)
    note_step(access, repair, Action.DROP_TASK, f"{defect} {defect.subject}")


def _line_for(task: Task, repair: WorkOrder) -> Task | None:
    lines = repair.checklist().filter(origin=None, record=None, component=task.component_id)
    if task.team_id:
        # Another team's check of the same component is still to be done.
        lines = lines.filter(team=task.team_id)
    return lines.first() if task.component_id else None
