"""Which step may follow which, and who may take it. Services enforce it, and pages show it."""

from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Locomotive, Role, User
from maintenance.planning.orders.models import (
    FINISHED_STATES,
    OPEN_STATES,
    Action,
    OrderKind,
    Stage,
    State,
    Step,
    Task,
    WorkOrder,
)

MAIN_STEPS = (Action.RAISE, Action.ASSIGN_TEAM, Action.ASSIGN_SUBGROUP, Action.CLOSE, Action.ACCEPT)
UNDER_WAY = (State.RAISED, State.ASSIGNED, State.WORKING)
SET_ASIDE = (State.HELD, State.WATCHED, State.DEFERRED)


class Terms(NamedTuple):
    role: Role
    states: tuple[State, ...]
    kinds: tuple[OrderKind, ...] = tuple(OrderKind)
    # The foreman of a team on the order may take the step, whatever their role.
    foreman_too: bool = False
    inspector_only: bool = False


_SCHEDULED, _DEFECT = (OrderKind.SCHEDULED,), (OrderKind.DEFECT,)
# A scheduled repair held for one team's parts does not stop the other teams.
WORKABLE = (*UNDER_WAY, State.HELD)

TERMS = {
    Action.EDIT: Terms(Role.DISPATCHER, (*OPEN_STATES, State.ACCEPTED)),
    Action.RESCHEDULE: Terms(Role.DISPATCHER, (State.PLANNED,), _SCHEDULED),
    Action.BRING_IN: Terms(Role.DISPATCHER, (State.PLANNED,), _SCHEDULED),
    Action.ADD_TASK: Terms(Role.STAFF, (*WORKABLE, State.CLOSED), _SCHEDULED),
    Action.ASSIGN_TEAM: Terms(Role.DISPATCHER, (*WORKABLE, State.PLANNED)),
    Action.ASSIGN_SUBGROUP: Terms(Role.DISPATCHER, (*WORKABLE, State.PLANNED), foreman_too=True),
    Action.CLOSE: Terms(Role.STAFF, (State.WORKING, State.HELD)),
    Action.ACCEPT: Terms(Role.STAFF, (State.CLOSED,), inspector_only=True),
    Action.REJECT: Terms(Role.STAFF, (State.CLOSED,), inspector_only=True),
    Action.HOLD: Terms(Role.DISPATCHER, (*UNDER_WAY, *SET_ASIDE), foreman_too=True),
    Action.WATCH: Terms(Role.DISPATCHER, (*UNDER_WAY, *SET_ASIDE), _DEFECT),
    Action.DEFER: Terms(
        Role.DISPATCHER, (*UNDER_WAY, State.HELD, State.WATCHED, State.CARRIED), _DEFECT
    ),
    Action.RESUME: Terms(Role.DISPATCHER, SET_ASIDE, foreman_too=True),
    Action.CANCEL: Terms(Role.DISPATCHER, OPEN_STATES),
    Action.DROP_TASK: Terms(Role.STAFF, (*WORKABLE, State.PLANNED, State.CLOSED), _SCHEDULED),
    Action.LET_RUN: Terms(
        Role.DISPATCHER, (State.HELD, State.ASSIGNED), (OrderKind.DEFECT, OrderKind.INSPECTION)
    ),
    Action.TAKE_BACK: Terms(Role.DISPATCHER, FINISHED_STATES),
}
_ON_LINES = (Action.ASSIGN_TEAM, Action.ASSIGN_SUBGROUP, Action.CLOSE)


def leads(access: Access, team_id: int | None) -> bool:
    return access.is_dispatcher or (team_id is not None and access.foreman_of_id == team_id)


def may_close(access: Access, task: Task) -> bool:
    """Another team's line takes its foreman or a dispatcher. Staff with no team work for any."""
    return access.team_id in (None, task.team_id) or leads(access, task.team_id)


def may_drop(access: Access, task: Task) -> bool:
    """Staff may take off only a line that has no team yet, as one that they have just added."""
    return not task.origin_id and (task.team_id is None or leads(access, task.team_id))


def is_entitled(access: Access, action: Action, tasks: Iterable[Task]) -> bool:
    terms = TERMS[action]
    if terms.inspector_only and not access.is_inspector:
        return False
    return access.allows(terms.role) or (
        terms.foreman_too and any(leads(access, task.team_id) for task in tasks)
    )


def fits(order: WorkOrder, action: Action) -> bool:
    if action in _ON_LINES and order.state == State.HELD and not order.is_scheduled:
        return False
    return order.state in TERMS[action].states and order.kind in TERMS[action].kinds


def require_entitled(access: Access, order: WorkOrder, action: Action) -> None:
    if not is_entitled(access, action, order.checklist()):
        raise PermissionDenied


def require_fit(order: WorkOrder, action: Action) -> None:
    if not fits(order, action):
        raise Refusal(
            _("The step “%(step)s” is not possible for %(order)s (%(kind)s, %(state)s).")
            % {
                "step": action.label,
                "order": order,
                "kind": order.get_kind_display(),
                "state": order.get_state_display(),
            }
        )


def possible_actions(access: Access, order: WorkOrder) -> set[Action]:
    tasks = list(order.checklist())
    actions = {step for step in TERMS if fits(order, step) and is_entitled(access, step, tasks)}
    if Action.ACCEPT in actions and did_the_work(access.person, order):
        actions -= {Action.ACCEPT, Action.REJECT}
    if not any(t.team_id and not t.is_closed and leads(access, t.team_id) for t in tasks):
        actions.discard(Action.ASSIGN_SUBGROUP)
    if not any(not task.is_closed and may_close(access, task) for task in tasks):
        actions.discard(Action.CLOSE)
    if len(tasks) < 2 or not any(may_drop(access, task) for task in tasks):
        actions.discard(Action.DROP_TASK)
    if order.blocking or not order.started:
        actions.discard(Action.LET_RUN)
    if not tasks and not order.is_open:
        actions.discard(Action.TAKE_BACK)  # a carried defect goes with its repair
    if order.blocking:
        actions.discard(Action.WATCH)
        if order.state == State.CARRIED or not repair_in_shop(order.locomotive_id):
            actions.discard(Action.DEFER)
    return actions


def repair_in_shop(locomotive_id: int) -> WorkOrder | None:
    repairs = WorkOrder.objects.open().scheduled().filter(locomotive=locomotive_id)
    return repairs.exclude(started_on=None).first()


def require_no_repair_in_shop(locomotive: Locomotive) -> None:
    if other := repair_in_shop(locomotive.pk):
        message = _("%(locomotive)s is already in for %(order)s. Finish or cancel that first.")
        raise Refusal(message % {"locomotive": locomotive, "order": other})


def worked_on_by(user: User) -> Q:
    """Orders that they closed any of, also before a rework or before a defect was deferred."""
    return _closed_by(Q(user=user, done_by="") | _named(str(user)) | _named(user.username))


def _named(name: str) -> Q:
    return Q(done_by__iexact=name)


def _closed_by(doer: Q) -> Q:
    closed = Step.objects.filter(doer, action=Action.CLOSE)
    carried = Task.objects.filter(origin__steps__in=closed, order=OuterRef("pk"))
    return Q(Exists(closed.filter(order=OuterRef("pk")))) | Q(Exists(carried))


def did_the_work(user: User, order: WorkOrder) -> bool:
    return WorkOrder.objects.filter(worked_on_by(user), pk=order.pk).exists()


def require_named_did_no_work(name: str, order: WorkOrder) -> None:
    themselves = Q(done_by="") & (Q(user__name__iexact=name) | Q(user__username__iexact=name))
    if WorkOrder.objects.filter(_closed_by(_named(name) | themselves), pk=order.pk).exists():
        raise Refusal(_("%s closed work on this order, so someone else must check it.") % name)


def state_of_work(order: WorkOrder) -> State:
    """The state that follows from the lines, when nothing sets the order aside."""
    stages = set(order.checklist().values_list("stage", flat=True))
    if order.is_scheduled and order.started_on is None:
        return State.PLANNED
    if stages == {Stage.CLOSED}:
        return State.CLOSED
    return State.WORKING if order.is_scheduled else State(stages.pop())
