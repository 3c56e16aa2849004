"""The steps in the shop that wait for the person who is looking."""

from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import Access
from maintenance.planning.orders import figures, flow
from maintenance.planning.orders.models import Action, Stage, State, Step, Task, WorkOrder
from maintenance.planning.orders.services.release import KEEPS_IN_SHOP

MOST_SHOWN = 3


class Queue(NamedTuple):
    title: str
    total: int
    url: str
    first: list[tuple[str, str, str]]  # the address, locomotive and subject of the most pressing


def queues_of(access: Access) -> list[Queue]:
    """Those with something in them, the ones that keep locomotives from running first."""
    depot, team = access.depot, access.foreman_of_id
    today = depot.today()
    orders = figures.open_orders(depot).order_by("-blocking", "state_since")
    workable = orders.filter(state__in=flow.WORKABLE)

    def with_lines(**conditions: Any) -> QuerySet[WorkOrder]:
        lines = Task.objects.filter(order__in=workable, replaced_by=None, **conditions)
        return workable.filter(pk__in=lines.values("order"))

    def queue(title: str, waiting: QuerySet[WorkOrder], **filters: Any) -> Queue:
        found = list(waiting[: MOST_SHOWN + 1])
        count = waiting.count() if len(found) > MOST_SHOWN else len(found)
        first = [(o.get_absolute_url(), o.locomotive.name, o.subject) for o in found[:MOST_SHOWN]]
        return Queue(title, count, figures.orders_url(depot, **filters), first)

    queues = []
    if access.is_dispatcher:
        queues += [
            _ready_to_release(access),
            queue(_("Assign a team"), with_lines(team=None), view="no_team"),
            queue(
                _("Bring the locomotive in"),
                orders.filter(state=State.PLANNED, planned_date__lte=today).order_by(
                    "planned_date"
                ),
                state=State.PLANNED,
            ),
            queue(
                _("Look again: past its review date"),
                orders.filter(review_date__lt=today),
                view="late",
            ),
        ]
    if team:
        assigned, working = (
            with_lines(team=team, stage=s) for s in (Stage.ASSIGNED, Stage.WORKING)
        )
        queues += [
            queue(_("Assign a subgroup"), assigned, team=team),
            queue(_("Your team is working on"), working, team=team),
        ]
    # Nobody accepts their own work.
    closed_by_user = Step.objects.filter(order__in=orders, action=Action.CLOSE, user=access.user)
    to_accept = orders.filter(state=State.CLOSED).exclude(pk__in=closed_by_user.values("order"))
    queues.append(queue(_("Inspect and accept"), to_accept, state=State.CLOSED))
    if not access.is_dispatcher:
        own = Step.objects.filter(
            order__in=orders, action__in=[Action.RAISE, Action.CLOSE], user=access.user
        )
        if not team:
            in_work = orders.filter(state=State.WORKING)
            queues.append(queue(_("In work, to be closed"), in_work, state=State.WORKING))
        queues.append(
            queue(_("You raised or worked on"), orders.filter(pk__in=own.values("order")))
        )
    return [each for each in queues if each.total]


def _ready_to_release(access: Access) -> Queue:
    depot = access.depot
    kept_in = figures.open_orders(depot).filter(KEEPS_IN_SHOP).values("locomotive")
    stays = figures.in_shop(depot).exclude(locomotive__in=kept_in).order_by("came_in_at")
    names = list(stays.values_list("locomotive__name", flat=True))
    board = reverse("planning:board", args=[depot.pk])
    first = [(board, name, _("All work accepted")) for name in names[:MOST_SHOWN]]
    return Queue(_("Ready for release"), len(names), board, first)
