"""One locomotive's readings, completed repairs and meter replacements, and their correction."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Level, Locomotive, Role
from depots.toolkit.fields import (
    DepotForm,
    refusals_as_messages,
    refusals_shown_on,
)
from depots.toolkit.listing import render_lists
from maintenance.planning.fleet import logbook as writes
from maintenance.planning.fleet.forms import MeterForm, ReadingForm, RepairForm
from maintenance.planning.fleet.tables import ReadingTable, RepairTable


def _locomotive(depot: Depot, pk: int) -> Locomotive:
    return get_object_or_404(Locomotive.objects.of(depot), pk=pk)


@depot_view(Role.STAFF)
def logbook(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)
    readings = ReadingTable(locomotive.readings, locomotive, True, empty_text=_("No readings yet."))
    repairs = RepairTable(
        locomotive.completed_repairs.select_related("level"),
        locomotive,
        request.access.is_dispatcher,
        prefix="repairs-",
        empty_text=_("No last repair on record"),
    )
    readings.title = f"{locomotive} {_('Mileage')}"
    repairs.title = f"{locomotive} {_('Completed repairs')}"
    context = {
        "title": _("%s: mileage and repairs") % locomotive,
        "locomotive": locomotive,
        "readings": readings,
        "repairs": repairs,
        "meter_changes": locomotive.meter_changes.order_by("-date"),
    }
    return render_lists(request, "planning/fleet/logbook.html", context)


@depot_view(Role.STAFF)
def reading(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)

    def save(entry: Any, date: dt.date, km: int, is_run: bool) -> None:
        with request.access.writing(Role.STAFF):
            if entry and is_run and entry.run_km is None:
                writes.remove_entry(request.access, entry)  # which km run would leave standing
            writes.record_reading(
                request.access, locomotive, date, km, is_run=is_run, corrects=bool(entry)
            )

    page = {"title": _("Mileage reading"), "fixed": ["date"]}
    return _edit(request, locomotive, locomotive.readings, ReadingForm, save, page)


@depot_view(Role.DISPATCHER)
def repair(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)

    def save(entry: Any, level: Level, date: dt.date, km: int | None) -> None:
        writes.require_rule(locomotive, level)
        writes.record_repair(request.access, locomotive, level, date, km)

    page = {
        "title": _("Completed repair"),
        "fixed": ["level", "date"],
        "intro": _(
            "For repairs done elsewhere, or before this depot used Roundhouse. "
            "An accepted work order records its repair by itself."
        ),
    }
    return _edit(request, locomotive, locomotive.completed_repairs, RepairForm, save, page)


@depot_view(Role.STAFF)
def meter_change(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    locomotive = _locomotive(depot, pk)

    def save(entry: Any, date: dt.date, old_km: int, new_km: int) -> None:
        writes.replace_meter(request.access, locomotive, date, old_km, new_km, correcting=entry)

    page = {
        "title": _("Meter replacement"),
        "intro": _("From then on, enter what the new meter shows. Lifetime km carry on."),
    }
    return _edit(request, locomotive, locomotive.meter_changes, MeterForm, save, page)


def _edit(
    request: DepotRequest,
    locomotive: Locomotive,
    entries: Any,
    form_class: type[DepotForm],
    save: Callable[..., None],
    page: dict[str, Any],
) -> HttpResponseBase:
    """Add an entry, or correct or remove the one named by ?entry=."""
    depot, entry = request.depot, None
    back_url = reverse("planning:logbook", args=[depot.pk, locomotive.pk])
    initial: dict[str, Any] = {"date": depot.today()}
    if "entry" in request.GET:
        key = 0
        with suppress(ValueError):
            key = int(request.GET["entry"])
        entry = get_object_or_404(entries.all(), pk=key)
        initial = forms.model_to_dict(entry)
        if initial.get("run_km") is not None:
            initial |= {"km": entry.run_km, "is_run": True}
        if "remove" in request.POST:
            with refusals_as_messages(request):
                writes.remove_entry(request.access, entry)
                messages.success(request, _("Removed."))
            return redirect(back_url)
    form = form_class(request.POST or None, depot=depot, initial=initial)
    for name in page.get("fixed", []) if entry else []:
        form.fields[name].disabled = True
    if initial.get("km") is not None:
        # An entry without km leaves the stored figure alone, which here would pass for saved.
        form.fields["km"].required, form.fields["km"].help_text = True, ""
    if form.is_valid():
        with refusals_shown_on(form):
            save(entry, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(back_url)
    title = f"{locomotive} · {page['title']}"
    context = page | {"title": title, "form": form, "entry": entry, "back_url": back_url}
    return render(request, "planning/fleet/entry.html", context)
