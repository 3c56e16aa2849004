from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.fields import refusals_shown_on
from maintenance.planning.plan import capacity
from maintenance.planning.plan.forms import CapacityForm, SpecialDaysForm
from maintenance.planning.plan.models import SpecialDays


@depot_view(Role.DISPATCHER)
def capacity_page(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = CapacityForm(request.POST if request.method == "POST" else None, depot=depot)
    if form.is_valid():
        with refusals_shown_on(form):
            bays, weekdays = form.cleaned_data["bays"], form.cleaned_data["weekdays"]
            capacity.set_capacity(request.access, bays, weekdays, form.team_hours())
            messages.success(request, _("The shop's capacity is saved."))
            return redirect("planning:plan", depot.pk)
    return _page(request, form, SpecialDaysForm())


@depot_view(Role.DISPATCHER)
def add_days(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = SpecialDaysForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_on(form):
            values = form.cleaned_data | {
                "last": form.cleaned_data["last"] or form.cleaned_data["first"]
            }
            capacity.add_special_days(request.access, **values)
            return _to_calendar(depot)
    return _page(request, CapacityForm(depot=depot), form)


@depot_view(Role.DISPATCHER)
@require_POST
def remove_days(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    if days := SpecialDays.objects.filter(depot=depot, pk=pk).first():
        capacity.remove_special_days(request.access, days)
    return _to_calendar(depot)


def _to_calendar(depot: Depot) -> HttpResponseBase:
    return redirect(f"{reverse('planning:capacity', args=[depot.pk])}#calendar")


def _page(request: DepotRequest, form: CapacityForm, days: SpecialDaysForm) -> HttpResponseBase:
    depot = request.depot
    expected = capacity.expected_fault_hours(depot, len(form.initial["weekdays"]))
    context = {
        "title": _("Shop capacity"),
        "form": form,
        "days_form": days,
        "team_rows": [
            (
                team,
                form[f"hours_{team.pk}"],
                form[f"reserve_{team.pk}"],
                expected.get(str(team.pk), 0),
            )
            for team in form.teams
        ],
        "usual_fault_hours": capacity.USUAL_FAULT_HOURS,
        "special_days": SpecialDays.objects.filter(depot=depot, last__gte=depot.today()),
    }
    return render(request, "planning/plan/capacity.html", context)
