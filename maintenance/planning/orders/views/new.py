from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Component, Depot, Level, Locomotive, Named, Role
from depots.toolkit.fields import refusals_shown_on
from depots.toolkit.submissions import confirmation
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders import figures, services
from maintenance.planning.orders.forms.new import TIMING, RaiseForm, ScheduleForm
from maintenance.planning.orders.forms.paper import PaperTicketForm
from maintenance.planning.orders.models import OrderKind, State, WorkOrder
from maintenance.planning.orders.people import people_of
from maintenance.planning.orders.queues import page_of, raised_by


@depot_view(Role.DRIVER)
def new_order(request: DepotRequest, depot: Depot) -> HttpResponse:
    initial = _named_in_url(request, Locomotive, Component) | {
        "description": request.GET.get("description", ""),
        "kind": OrderKind.INSPECTION
        if request.GET.get("kind") == OrderKind.INSPECTION
        else OrderKind.DEFECT,
    }
    form = RaiseForm(request.POST or None, request.access, initial=initial)
    similar: list[WorkOrder] = []
    confirmed = ""
    if form.is_valid():
        confirmed = confirmation(*map(form.cleaned_data.get, ("locomotive", "kind", "component")))
        access = request.access.entering(*map(form.cleaned_data.pop, TIMING))
        with refusals_shown_on(form), depot.writing():
            if request.POST.get("confirmed") != confirmed:
                similar = _already_open(depot, form.cleaned_data)
            order = None if similar else services.raise_order(access, **form.cleaned_data)
        if form.is_valid() and order:
            messages.success(request, _("Raised %s.") % order)
            if "another" in request.POST:
                kept = {"locomotive": order.locomotive.name, "kind": order.kind}
                return redirect(f"{request.path}?{urlencode(kept)}")
            return redirect(page_of(access, order))
    context = {
        "title": _("Raise a defect or an inspection"),
        "form": form,
        "similar": similar,
        "confirmed": confirmed,
        "has_fleet": Locomotive.objects.active(depot).exists(),
        "people": people_of(depot) if request.access.allows(Role.STAFF) else [],
    }
    return render(request, "planning/orders/new.html", context)


@depot_view(Role.DRIVER)
def own_report(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    """What a driver sees of an order that they raised."""
    order = get_object_or_404(raised_by(request.access), pk=pk)
    context = {"title": f"{order} · {order.locomotive}", "order": order}
    return render(request, "planning/orders/report.html", context)


@depot_view(Role.DISPATCHER)
def paper_ticket(request: DepotRequest, depot: Depot) -> HttpResponse:
    form = PaperTicketForm(request.POST or None, depot=depot)
    similar: list[WorkOrder] = []
    confirmed = ""
    if form.is_valid():
        ticket = form.ticket()
        facts = {"locomotive": ticket.locomotive, "component": ticket.outcome.component}
        found_on = request.access.entering(ticket.found_at or ticket.began_at).day()
        if request.POST.get("confirmed") != (confirmed := confirmation(*facts.values(), found_on)):
            same = WorkOrder.objects.defects().filter(**facts).exclude(state=State.CANCELLED)
            that_day = (figures.start_of(depot, found_on), figures.end_of(depot, found_on))
            similar = list((same.open() | same.filter(raised_at__range=that_day))[:5])
        if not similar:
            with refusals_shown_on(form):
                order = services.enter_paper_ticket(
                    request.access, ticket, form.cleaned_data["token"]
                )
                messages.success(request, _("Saved “%s”.") % order)
                return redirect(request.path if "another" in request.POST else order)
    context = {"title": _("Enter a paper ticket"), "form": form, "people": people_of(depot)}
    context |= {"similar": similar, "confirmed": confirmed}
    return render(request, "planning/orders/paper.html", context)


@depot_view(Role.DISPATCHER)
def new_repair(request: DepotRequest, depot: Depot) -> HttpResponse:
    initial = _named_in_url(request, Locomotive, Level)
    initial["day"] = request.GET.get("day") or depot.today()
    form = ScheduleForm(request.POST or None, depot=depot, initial=initial)
    similar: list[WorkOrder] = []
    confirmed = ""
    if form.is_valid():
        data = form.cleaned_data
        if request.POST.get("confirmed") != (confirmed := confirmation(data["locomotive"])):
            repairs = figures.open_orders(depot).scheduled().filter(locomotive=data["locomotive"])
            similar = list(repairs.exclude(level=data["level"], planned_date=data["day"]))
        if not similar:
            with refusals_shown_on(form):
                return redirect(services.schedule_repair(request.access, **data))
    context = {
        "title": _("Schedule a repair"),
        "form": form,
        "similar": similar,
        "confirmed": confirmed,
        "has_rules": Rule.objects.filter(depot=depot).exists(),
    }
    return render(request, "planning/orders/schedule.html", context)


def _already_open(depot: Depot, facts: dict[str, Any]) -> list[WorkOrder]:
    """Two people often report one defect, which would then count twice."""
    same = ["locomotive", "kind", "component", *([] if facts["component"] else ["description"])]
    orders = figures.open_orders(depot).filter(**{name: facts[name] for name in same})
    # The second half of a double click goes on to the service, which returns the first order.
    return [] if facts["token"] and orders.filter(token=facts["token"]) else list(orders[:5])


def _named_in_url(request: DepotRequest, *models: type[Named]) -> dict[str, Any]:
    found = {}
    for model in models:
        key = model.__name__.lower()
        if request.method == "GET" and (text := request.GET.get(key)):
            if name := model.objects.find(request.depot, text):
                found[key] = name.pk
            else:
                messages.warning(request, _("This depot has no “%s”.") % text[:100])
    return found
