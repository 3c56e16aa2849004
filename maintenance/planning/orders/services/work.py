"""The dispatcher assigns a team, its foreman a subgroup, and the work is closed (销票)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Component, Subgroup, Team
from depots.names import clean_name
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import Action, Stage, Task, WorkOrder
from maintenance.planning.orders.services import recording
from maintenance.planning.orders.services.changing import (
    changing,
    check_names,
    follow_lines,
    note_step,
)
from maintenance.planning.orders.services.stays import take_out_of_service


@dataclass(frozen=True)
class Outcome:
    """What closing one line writes into its record."""

    fault: bool
    content: str = ""
    hours: float | None = None
    # Where the fault turned out to be, if not where the order said.
    component: Component | None = None
    cause: str | None = None  # None leaves what the record has


def assign_team(
    access: Access, order: WorkOrder, team: Team, task_ids: Collection[int] | None = None
) -> WorkOrder:
    """Without `task_ids`, the order must have a single line."""
    task_ids = _only_line(order) if task_ids is None else task_ids
    with changing(access, order, Action.ASSIGN_TEAM, task_ids) as change:
        check_names(access, team)
        _require_unclosed(change.tasks)
        for task in change.tasks:
            if task.team != team:
                if task.has_work and task.record:
                    # A rework by another team: the first one's hours stay its own.
                    task.earlier_records.add(task.record)
                    task.record = task.closing = None
                task.team, task.subgroup, task.stage = team, None, Stage.ASSIGNED
        change.note = _note(change.order, dict.fromkeys(change.tasks, team))
        follow_lines(access, change.order, change.tasks)
    return change.order


def assign_subgroups(
    access: Access, order: WorkOrder, subgroups: Mapping[int, Subgroup | None]
) -> WorkOrder:
    """Start the lines with these ids. None gives a line to the team as a whole."""
    with changing(access, order, Action.ASSIGN_SUBGROUP, subgroups) as change:
        _require_unclosed(change.tasks)
        for task in change.tasks:
            subgroup = subgroups[task.pk]
            if not flow.leads(access, task.team_id):
                raise PermissionDenied
            if task.team_id is None:
                raise Refusal(_("“%s” needs a team first.") % task)
            check_names(access, subgroup)
            if subgroup and subgroup.team_id != task.team_id:
                raise Refusal(_("The subgroup “%s” belongs to another team.") % subgroup)
            task.subgroup, task.stage = subgroup, Stage.WORKING
        change.note = _note(change.order, {t: t.subgroup or t.team for t in change.tasks})
        follow_lines(access, change.order, change.tasks)
        if not change.order.is_scheduled:
            change.order.started = True
            take_out_of_service(access, change.order)
    return change.order


def assign_subgroup(access: Access, order: WorkOrder, subgroup: Subgroup | None) -> WorkOrder:
    return assign_subgroups(access, order, dict.fromkeys(_only_line(order), subgroup))


def close_tasks(access: Access, order: WorkOrder, outcomes: Mapping[int, Outcome]) -> WorkOrder:
    """Say in each line's record what was done. After a rework, that same record is corrected."""
    with changing(access, order, Action.CLOSE, outcomes) as change:
        order = change.order
        _require_unclosed(change.tasks)
        for task in change.tasks:
            outcome, task.order = outcomes[task.pk], order
            _check_outcome(access, task, outcome)
            task.component = outcome.component or task.component
            # The fault is counted with the team that had it first.
            is_counted = task.earlier_records.filter(fault=True).exists()
            found: dict[str, Any] = {
                "fault": outcome.fault and not is_counted,
                "hours": outcome.hours,
            }
            found |= {"content": outcome.content, "worker": access.done_by or str(access.person)}
            found |= {} if outcome.cause is None else {"cause": outcome.cause}
            recording.write_record(access, task, **found)
            task.stage, task.closed_at, task.closed_by = Stage.CLOSED, access.moment(), access.user
        follow_lines(access, order, change.tasks)
        if order.is_scheduled:
            change.note = ", ".join(map(str, change.tasks))
            for task in change.tasks:
                if task.origin:
                    content = clean_name(outcomes[task.pk].content)
                    note_step(access, task.origin, Action.CLOSE, content)
        else:
            order.component = change.tasks[0].component
            change.note = clean_name(outcomes[change.tasks[0].pk].content)
    return order


def close(access: Access, order: WorkOrder, outcome: Outcome) -> WorkOrder:
    """Close a defect or an inspection."""
    return close_tasks(access, order, dict.fromkeys(_only_line(order), outcome))


def _check_outcome(access: Access, task: Task, outcome: Outcome) -> None:
    if not flow.may_close(access, task):
        raise PermissionDenied
    if task.stage != Stage.WORKING:
        raise Refusal(_("“%s” needs a team and a subgroup before it is closed.") % task)
    if outcome.fault and not clean_name(outcome.content):
        raise Refusal(_("Say what was repaired on “%s”.") % task)
    if outcome.component != task.component:
        check_names(access, outcome.component)


def _only_line(order: WorkOrder) -> list[int]:
    task_ids = list(order.checklist().values_list("pk", flat=True))
    if len(task_ids) > 1:
        raise Refusal(_("%s has several lines. Say which are meant.") % order)
    return task_ids


def _require_unclosed(tasks: list[Task]) -> None:
    if not tasks:
        raise Refusal(_("Choose at least one line."))
    for task in tasks:
        if task.is_closed:
            raise Refusal(_("“%s” is already closed.") % task)


def _note(order: WorkOrder, crews: Mapping[Task, object]) -> str:
    return ", ".join(
        f"{task} → {crew}" if order.is_scheduled else str(crew) for task, crew in crews.items()
    )
