"""Work sheets, one to a team: running repairs after 机统-6, and scheduled ones after 机统-28."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role, Team
from maintenance.planning.orders import flow
from maintenance.planning.orders.forms.filters import TeamFilter
from maintenance.planning.orders.models import Step, Task, WorkOrder
from maintenance.records.models import Form


@dataclass
class WorkSheet:
    team: Team | None
    repair: WorkOrder | None
    # Each line, with the latest step of each kind on the order that asked for it.
    rows: list[tuple[Task, dict[str, Step]]] = field(default_factory=list)

    @property
    def form(self) -> Form:
        return Form.SCHEDULED if self.repair else Form.RUNNING


@depot_view(Role.STAFF)
def print_order(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    order = get_object_or_404(WorkOrder, depot=depot, pk=pk)
    tasks = Task.objects.filter(Q(order=order) | Q(origin=order))
    return _sheets_page(request, tasks, f"{order} · {order.locomotive}", order.get_absolute_url())


@depot_view(Role.STAFF)
def print_work(request: DepotRequest, depot: Depot) -> HttpResponse:
    """All the work that the teams have in hand."""
    tasks = Task.objects.filter(order__depot=depot, order__state__in=flow.WORKABLE)
    return _sheets_page(request, tasks.exclude(team=None), _("Work sheets"), unfinished_only=True)


def _sheets_page(
    request: DepotRequest,
    tasks: QuerySet[Task],
    title: str,
    back_url: str = "",
    *,
    unfinished_only: bool = False,
) -> HttpResponse:
    form = TeamFilter(request.GET, depot=request.depot)
    tasks = tasks.filter(replaced_by=None).select_related(
        *("order__locomotive__model", "order__level", "order__completed_repair", "origin"),
        *("component", "team", "subgroup", "record__content", "closed_by"),
    )
    tasks = tasks.prefetch_related("order__steps__user", "origin__steps__user")
    if team := form.chosen():
        tasks = tasks.filter(team=team)
    sheets = _sheets(tasks.order_by("team__key", "order__number", "position", "pk"))
    if unfinished_only:
        sheets = [each for each in sheets if not all(task.is_closed for task, _ in each.rows)]
    context = {"title": title, "form": form, "sheets": sheets, "back_url": back_url}
    return render(request, "planning/orders/sheets.html", context)


def _sheets(tasks: Iterable[Task]) -> list[WorkSheet]:
    sheets: dict[tuple[Team | None, WorkOrder | None], WorkSheet] = {}
    for task in tasks:
        key = task.team, task.order if task.order.is_scheduled else None
        steps = {step.action: step for step in task.ticket.steps.all() if not step.taken_back}
        sheets.setdefault(key, WorkSheet(*key)).rows.append((task, steps))
    return list(sheets.values())
