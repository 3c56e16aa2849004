"""An order's page. Every step is posted back to it, so a refusal keeps what was typed."""

import copy
from collections import defaultdict
from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from depots.access import Access, DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role, Team
from maintenance.planning.orders import figures, flow, services
from maintenance.planning.orders.forms import corrections, lines, steps
from maintenance.planning.orders.forms.new import TimingForm
from maintenance.planning.orders.forms.steps import StepForm
from maintenance.planning.orders.models import Action, Stage, Stay, Step, Task, WorkOrder
from maintenance.planning.orders.people import people_of
from maintenance.planning.orders.services import recording
from maintenance.records.models import Record

FORMS: list[type[StepForm]] = [
    steps.BringInForm,
    steps.ResumeForm,
    steps.AcceptForm,
    steps.RejectForm,
    steps.AssignTeamForm,
    lines.AssignSubgroupForm,
    steps.AddTaskForm,
    steps.RescheduleForm,
    steps.HoldForm,
    steps.WatchForm,
    steps.DeferForm,
    steps.LetRunForm,
    corrections.DropTaskForm,
    corrections.EditForm,
    corrections.TakeBackForm,
    steps.CancelForm,
]


@depot_view(Role.STAFF)
def order_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    order = get_object_or_404(WorkOrder, depot=depot, pk=pk)
    if request.method != "POST":
        return _page(request, order)
    try:
        seen = copy.copy(order)
        seen.edition = forms.IntegerField(min_value=0).clean(request.POST.get("edition"))
        form_class = _form_classes(order)[request.POST["step"]]
    except (KeyError, ValidationError):
        raise BadRequest from None
    form = form_class(request.POST, request.access, order, list(order.checklist()))
    try:
        if form.is_valid():
            form.submit(seen)
            done = _("%(order)s: the step “%(step)s” is saved.")
            messages.success(request, done % {"order": order, "step": form.action.label})
            return redirect(order)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        order.refresh_from_db()
        if isinstance(refusal, services.StaleOrder):
            # They have now been told, so sending it again is a choice.
            return _page(request, order, form, order.edition, HTTPStatus.CONFLICT)
    return _page(request, order, form, seen.edition)


def _form_classes(order: WorkOrder) -> dict[str, type[StepForm]]:
    closing = lines.ChecklistForm if order.is_scheduled else lines.CloseForm
    return {form.action: form for form in [closing, *FORMS]}


def _page(
    request: DepotRequest,
    order: WorkOrder,
    refused: StepForm | None = None,
    edition: int | None = None,
    status: int = HTTPStatus.OK,
) -> HttpResponse:
    access = request.access
    tasks = list(order.checklist())
    offered = _offered_forms(access, order, tasks, refused)
    is_lost = refused is not None and refused.action not in offered
    checklist = offered.pop(Action.CLOSE, None) if order.is_scheduled else None
    leading = _next_actions(access, order, tasks)
    trail = list(order.steps.select_related("user"))
    stay = figures.in_shop(access.depot).filter(locomotive=order.locomotive_id).first()
    carried = Task.objects.filter(origin=order).first()
    others = figures.open_orders(access.depot).filter(locomotive=order.locomotive_id)
    context = {
        "title": f"{order} · {order.locomotive}",
        "order": order,
        "edition": order.edition if edition is None or is_lost else edition,
        "refused": refused,
        "typed": refused.typed() if refused and (is_lost or status == HTTPStatus.CONFLICT) else [],
        "next_forms": [form for action, form in offered.items() if action in leading],
        "other_forms": [form for action, form in offered.items() if action not in leading],
        "checklist_form": checklist,
        "teams": _by_team(access, tasks, checklist) if order.is_scheduled else None,
        "task": None if order.is_scheduled else carried or tasks[0],
        "milestones": _milestones(order, carried, tasks, trail),
        "trail": [(step, services.may_retime(access, step)) for step in trail],
        "rework": order.rework_reason(),
        "earlier_work": Record.objects.filter(
            pk__in=recording.lines_of(order).values("earlier_records")
        ).select_related("team", "content"),
        "past_stays": Stay.objects.filter(order=order).exclude(released_at=None),
        "people": people_of(access.depot),
        "timing": TimingForm(prefix="release"),
        "did_the_work": flow.did_the_work(access.person, order),
        "other_orders": others.exclude(pk=order.pk).exclude(carried_task__order=order),
        "deferred": order.defects_to_join(),
        "stay": stay,
        "blockers": list(services.release_blockers(order.locomotive)),
        "today": access.depot.today(),
    }
    return render(request, "planning/orders/order.html", context, status=status)


def _offered_forms(
    access: Access, order: WorkOrder, tasks: list[Task], refused: StepForm | None
) -> dict[str, StepForm]:
    possible = flow.possible_actions(access, order)
    # A refused form is bound afresh: the lines may have changed while it waited for the lock.
    posted = {refused.action.value: refused.data} if refused else {}
    return {
        action: form_class(posted.get(action), access, order, tasks)
        for action, form_class in _form_classes(order).items()
        if action in possible
    }


def _next_actions(access: Access, order: WorkOrder, tasks: list[Task]) -> set[Action]:
    """The steps that move the order on, which the page shows open."""
    actions = {Action.BRING_IN, Action.RESUME, Action.CLOSE, Action.ACCEPT}
    if order.state in flow.WORKABLE:
        if any(task.stage == Stage.RAISED for task in tasks):
            actions.add(Action.ASSIGN_TEAM)
        if any(t.stage == Stage.ASSIGNED and flow.leads(access, t.team_id) for t in tasks):
            actions.add(Action.ASSIGN_SUBGROUP)
    return actions


def _by_team(access: Access, tasks: list[Task], form: Any) -> list[dict[str, Any]]:
    """The checklist in sections, the user's own team first."""
    sections: dict[Team | None, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.team_id != access.team_id):
        sections[task.team].append(task)
    return [
        {
            "team": team,
            "rows": [(task, form.line(task) if form else None) for task in own],
            "closed": sum(task.is_closed for task in own),
            "can_close": form and any(task.pk in form.own for task in own),
        }
        for team, own in sections.items()
    ]


def _milestones(
    order: WorkOrder, carried: Task | None, tasks: list[Task], trail: list[Step]
) -> list[tuple[Action, Step | None]]:
    """The main steps, each with its latest occurrence if it still stands."""
    latest = {step.action: step for step in trail if not step.taken_back}
    lines = [carried] if carried else tasks
    if not all(task.is_closed for task in lines):
        latest.pop(Action.CLOSE, None)
    if lines[0].stage == Stage.ASSIGNED:
        latest.pop(Action.ASSIGN_SUBGROUP, None)
    actions: tuple[Action, ...] = flow.MAIN_STEPS
    if order.is_scheduled or carried:
        start = Action.CARRY if carried else Action.BRING_IN
        actions = (Action.RAISE, start, Action.CLOSE, Action.ACCEPT)
    return [(action, latest.get(action)) for action in actions]
