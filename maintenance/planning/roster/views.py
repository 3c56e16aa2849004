from collections import Counter

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import DepotRequest, access_to, depot_view
from depots.models import Depot, Locomotive, Role, ServiceState
from depots.state_changes import Moves, save_state, withdraw_state
from depots.states import PRESENT, spell_on, timelines
from depots.toolkit.fields import refusals_shown_on
from depots.toolkit.listing import render_lists
from maintenance.planning.fleet.models import Rule
from maintenance.planning.roster.forms import (
    CorrectionForm,
    MoveForm,
    RosterFilter,
    StateForm,
    other_depots,
)
from maintenance.planning.roster.moving import move_locomotive
from maintenance.planning.roster.open_work import open_work
from maintenance.planning.roster.rows import roster_rows
from maintenance.planning.roster.tables import RosterTable, StateTable


@depot_view(Role.STAFF)
def roster(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form, fleet = RosterFilter(request.GET, depot=depot), roster_rows(depot)
    rows = form.narrow(fleet)
    counts = Counter(row.standing.state for row in rows)
    empty_text = (
        _("Nothing matches these filters.")
        if fleet
        else _("There are no locomotives yet. Import a list of them, or the repair records.")
    )
    context = {
        "title": _("Fleet roster"),
        "form": form,
        "counts": [(key, label, counts[key]) for key, label in ServiceState.choices],
        "table": RosterTable(form.in_state(rows), depot, empty_text=empty_text),
    }
    return render_lists(request, "planning/roster/roster.html", context)


@depot_view(Role.STAFF)
def states(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)
    context = {
        "title": _("%s: states") % locomotive,
        "locomotive": locomotive,
        "is_elsewhere": Moves(locomotive).is_elsewhere(depot.today()),
        "may_move": request.access.is_admin and other_depots(request.user, depot).exists(),
        "work": open_work(locomotive),
        "table": StateTable(locomotive, request.access),
    }
    return render_lists(request, "planning/roster/states.html", context)


@depot_view(Role.DISPATCHER)
def change_state(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)
    form = StateForm(request.POST or None, initial={"date": depot.today()})
    if form.is_valid():
        with refusals_shown_on(form):
            given = form.cleaned_data
            save_state(request.access, locomotive, given["date"], given["state"], given["note"])
            return _saved(request, locomotive)
    return _form_page(request, locomotive, _("Change the state"), form=form)


@depot_view(Role.DISPATCHER)
def correct_state(request: DepotRequest, depot: Depot, pk: int, entry: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)
    change = get_object_or_404(locomotive.state_changes, pk=entry)
    form = CorrectionForm(request.POST or None, initial=vars(change))
    if form.is_valid():
        with refusals_shown_on(form):
            given = dict(form.cleaned_data)
            if "withdraw" in request.POST:
                withdraw_state(request.access, change, given["reason"])
            else:
                day = given.pop("date")
                save_state(request.access, locomotive, day, correcting=change, **given)
            return _saved(request, locomotive)
    return _form_page(request, locomotive, _("Correct a state"), form=form, may_withdraw=True)


@depot_view(Role.ADMIN)
def move(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive, depots = _locomotive(depot, pk), other_depots(request.user, depot)
    form = MoveForm(request.POST or None, depots=depots, initial={"date": depot.today()})
    if form.is_valid():
        with refusals_shown_on(form):
            given = form.cleaned_data
            there = access_to(given["depot"].pk, request.user, Role.ADMIN)
            done = move_locomotive(request.access, locomotive, there, given["date"], given["name"])
            arrived = done.destination
            messages.success(request, _("Moved to %s") % there.depot)
            if not Rule.objects.filter(model=arrived.model_id or 0).exists():
                warning = _("Nothing falls due until this locomotive has a model with rules.")
                messages.warning(request, warning)
            return redirect("dashboard:locomotive", there.depot.pk, arrived.pk)
    intro = _(
        "It takes its km and completed repairs along, and the new depot may read its records. "
        "This depot keeps its history and its figures. You must be an admin of both."
    )
    title = _("Move to another depot")
    return _form_page(request, locomotive, title, form=form, intro=intro, submit=title)


def _locomotive(depot: Depot, pk: int) -> Locomotive:
    return get_object_or_404(Locomotive.objects.of(depot), pk=pk)


def _form_page(
    request: DepotRequest, locomotive: Locomotive, title: str, **page: object
) -> HttpResponseBase:
    context = {
        "title": f"{locomotive} · {title}",
        "work": open_work(locomotive),
        "back_url": reverse("planning:states", args=[request.depot.pk, locomotive.pk]),
    }
    return render(request, "planning/roster/form.html", context | page)


def _saved(request: DepotRequest, locomotive: Locomotive) -> HttpResponseBase:
    depot = request.depot
    messages.success(request, _("Saved."))
    state = spell_on(timelines(depot, locomotive)[locomotive.pk], depot.today()).state
    if state not in PRESENT and open_work(locomotive):
        warning = _("%s is away but still has the open work below. Finish, move or cancel it.")
        messages.warning(request, warning % locomotive)
    return redirect("planning:states", depot.pk, locomotive.pk)
