"""The orders that wait for something. Today, the board and the order list all ask here."""

import datetime as dt
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from depots.access import Access
from depots.models import Role
from maintenance.planning.orders import figures, flow
from maintenance.planning.orders.models import (
    Action,
    OrderQuerySet,
    Stage,
    State,
    Step,
    Task,
    WorkOrder,
)

DAYS_AHEAD = 7


class Queue(NamedTuple):
    orders: OrderQuerySet  # whatever keeps a locomotive from running first, then the longest wait
    url: str  # of the list with just these


def queue(access: Access, view: str = "", *, state: str = "", team: int | None = None) -> Queue:
    orders = figures.open_orders(access.depot).order_by("-blocking", "state_since")
    if view:
        orders = orders.filter(condition(view, access, team))
    if state:
        orders = orders.filter(state=state)
    if team:
        orders = orders.filter(involving(team=team))
    filters = {"view": view, "state": state, "team": team}
    return Queue(
        orders, figures.orders_url(access.depot, **{k: v for k, v in filters.items() if v})
    )


def involving(**names: Any) -> Q:
    """With a line of that team or component, also as a defect carried on a scheduled repair."""
    tasks = Task.objects.filter(**names)
    return Q(pk__in=tasks.values("order")) | Q(pk__in=tasks.exclude(origin=None).values("origin"))


def condition(view: str, access: Access, team: int | None) -> Q:
    """With `team`, a view about lines is about that team's lines."""
    today, user = access.depot.today(), access.person

    def with_lines(*stages: Stage) -> Q:
        lines = Task.objects.filter(order=OuterRef("pk"), replaced_by=None, stage__in=stages)
        return Q(Exists(lines.filter(team=team) if team else lines), state__in=flow.WORKABLE)

    raised = Step.objects.filter(order=OuterRef("pk"), action=Action.RAISE, user=user)
    return {
        "blocking": lambda: Q(blocking=True),
        "late": lambda: figures.is_late(today),
        "no_team": lambda: with_lines(Stage.RAISED),
        "no_subgroup": lambda: with_lines(Stage.ASSIGNED),
        "in_work": lambda: with_lines(Stage.WORKING),
        "unclosed": lambda: with_lines(Stage.RAISED, Stage.ASSIGNED, Stage.WORKING),
        "to_bring_in": lambda: Q(state=State.PLANNED, planned_date__lte=today),
        "coming": lambda: Q(
            state=State.PLANNED, planned_date__lte=today + dt.timedelta(DAYS_AHEAD)
        ),
        "to_review": lambda: Q(review_date__lt=today),
        # Nobody accepts their own work.
        "to_accept": lambda: Q(state=State.CLOSED) & ~flow.worked_on_by(user),
        "mine": lambda: Q(Exists(raised)) | flow.worked_on_by(user),
        "running": lambda: Q(state__in=[State.WATCHED, State.DEFERRED]),
    }[view]()


def raised_by(access: Access) -> OrderQuerySet:
    raised = Step.objects.filter(action=Action.RAISE, user=access.person).values("order")
    return WorkOrder.objects.filter(depot=access.depot, pk__in=raised).order_by("-number")


def page_of(access: Access, order: WorkOrder) -> str:
    """A driver sees only the report that they made."""
    name = "planning:order" if access.allows(Role.STAFF) else "planning:order_report"
    return reverse(name, args=[order.depot_id, order.pk])
