"""One locomotive: its limits, open defects, repeat faults and history."""

import datetime as dt
from typing import Any, NamedTuple

import numpy as np
from django import forms
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.mileage import MAX_KM
from depots.models import Component, Depot, Locomotive, Role
from depots.toolkit.listing import render_lists
from maintenance.mining.repeats import REPEAT_DAYS, fault_days
from maintenance.planning.due.tables import LimitTable
from maintenance.planning.fleet.models import DueSettings
from maintenance.planning.fleet.status import Standing, standing_of
from maintenance.planning.fleet.wording import state_tag
from maintenance.planning.orders.figures import open_orders
from maintenance.planning.roster.moving import earlier_records
from maintenance.planning.roster.tables import EarlierRecordTable
from maintenance.records.columns import read_columns
from maintenance.records.selection import records_url, select
from maintenance.records.tables import RecordTable
from maintenance.scheduling.trips import Trip, Verdict, check_trip

LOOK_BACK_DAYS = 365
REPEATS_SHOWN = 8
RECORDS_PER_PAGE = 15
REPAIRS_SHOWN = 6


class TripForm(forms.Form):
    km = forms.IntegerField(label=_("Km"), min_value=0, max_value=MAX_KM)
    days = forms.IntegerField(
        label=_("Within days (optional)"), min_value=1, max_value=36_500, required=False
    )


class Repeat(NamedTuple):
    component: Component
    repeats: int
    faults: int
    latest: dt.date
    url: str


def repeat_faults(locomotive: Locomotive, since: dt.date) -> list[Repeat]:
    depot, chosen = locomotive.depot, {"locomotive": locomotive.pk, "fault": True, "from": since}
    faults = read_columns(select(depot, chosen).exclude(component=None), component="component")
    component, day = faults["component"], faults["day"]
    rows, _pair, earlier = fault_days(np.zeros_like(day), component, day)
    repeats = rows[earlier > 0]
    found = []
    for each in Component.objects.filter(pk__in=set(component[repeats].tolist())):
        again = day[repeats[component[repeats] == each.pk]]
        count, latest = int((component == each.pk).sum()), dt.date.fromordinal(again[-1])
        url = records_url(depot, chosen | {"component": each.pk})
        found.append(Repeat(each, len(again), count, latest, url))
    return sorted(found, key=lambda each: (each.repeats, each.latest), reverse=True)


def _answer(form: TripForm, standing: Standing, today: dt.date, blocked: bool) -> Trip | None:
    if not form.is_valid():
        return None
    dues = standing.dues
    model = standing.locomotive.model
    usual = model.usual_daily_km if model else 0
    trip = check_trip(dues, standing.mileage, today, **form.cleaned_data, usual_daily_km=usual)
    return trip._replace(verdict=Verdict.NO) if blocked or not standing.is_present else trip


@depot_view(Role.STAFF)
def locomotive_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = get_object_or_404(Locomotive, depot=depot, pk=pk)
    if locomotive.merged_into_id:
        return redirect("dashboard:locomotive", depot.pk, locomotive.merged_into_id)
    own: dict[str, Any] = {"locomotive": pk}
    records = RecordTable(select(depot, own), voided=False, exclude=("locomotive", "ticket"))
    records.per_page = RECORDS_PER_PAGE
    today = depot.today()
    since = today - dt.timedelta(LOOK_BACK_DAYS)
    recent_faults = own | {"fault": True, "from": since}
    standing = standing_of(locomotive)
    orders = list(open_orders(depot).filter(locomotive=locomotive))
    blocking = [order for order in orders if order.blocking]
    form = TripForm(request.GET if "km" in request.GET else None)
    repairs = locomotive.completed_repairs.select_related("level").order_by("-date")
    context = {
        "title": locomotive.name,
        "locomotive": standing.locomotive,
        "standing": standing,
        "state": state_tag(standing.state),
        "limits": LimitTable(standing.items, request.access, prefix="limits-"),
        "settings": DueSettings.of(depot),
        "form": form,
        "trip": _answer(form, standing, today, bool(blocking)),
        "orders": orders,
        "blocking": blocking,
        "faults": select(depot, recent_faults).count(),
        "faults_url": records_url(depot, recent_faults),
        "repeats": repeat_faults(locomotive, since)[:REPEATS_SHOWN],
        "repeat_days": REPEAT_DAYS,
        "repairs": repairs[:REPAIRS_SHOWN],
        "records": records,
    }
    if locomotive.arrivals.exists():
        context["earlier"] = EarlierRecordTable(earlier_records(locomotive))
    return render_lists(request, "dashboard/locomotive.html", context)
