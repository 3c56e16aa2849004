"""The whole fleet's km for one day, in one form."""

import datetime as dt
import math

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, LocomotiveModel, Role
from depots.toolkit.fields import DayField, DepotForm, NameField
from depots.toolkit.listing import requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.planning.fleet.importing.distances import parse_km
from maintenance.planning.fleet.logbook import Entry, RowsRefused, save_entries
from maintenance.planning.fleet.status import Standing, standings
from maintenance.planning.fleet.views.imports import PasteForm
from maintenance.tabular import Column

UNITS = [(1, _("km")), (10_000, _("10,000 km"))]


class GridFilter(DepotForm):
    model = NameField(LocomotiveModel, required=False, inactive_too=True)
    stale = forms.BooleanField(label=_("Stale or missing only"), required=False)

    def narrow(self, fleet: list[Standing]) -> list[Standing]:
        self.is_valid()
        if model := self.cleaned_data.get("model"):
            fleet = [each for each in fleet if each.locomotive.model_id == model.pk]
        if self.cleaned_data.get("stale"):
            fleet = [each for each in fleet if each.needs_reading]
        return fleet


class DayForm(forms.Form):
    date = DayField(label=_("Read on"))
    unit = forms.TypedChoiceField(label=_("Unit"), choices=UNITS, coerce=int)


@depot_view(Role.STAFF)
def mileage_grid(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    filters = GridFilter(request.GET, depot=depot)
    whole_fleet = standings(depot, with_limits=False)
    fleet = filters.narrow(whole_fleet)
    if file_format := requested_format(request):
        return download(file_format, _sheet(fleet))
    form = DayForm(request.POST or None, initial={"date": depot.today()})
    # A row stays once it has been typed in, even if someone else's reading has made it fresh.
    texts = {
        each.locomotive.pk: text
        for each in whole_fleet
        if (text := request.POST.get(f"km-{each.locomotive.pk}", "").strip())
    }
    problems: dict[int, str] = {}
    if form.is_valid():
        try:
            _save(request, form.cleaned_data["date"], form.cleaned_data["unit"], texts)
            return redirect(request.get_full_path())
        except RowsRefused as refusal:
            problems = refusal.problems
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    # So does one that was typed in before the filter changed, which the page names in `typed`.
    typed = {int(pk) for pk in request.GET.getlist("typed") if pk.isdecimal() and len(pk) < 19}
    shown = texts.keys() | typed | {each.locomotive.pk for each in fleet}
    rows = [
        (key, each, texts.get(key, ""), problems.get(key))
        for each in whole_fleet
        if (key := each.locomotive.pk) in shown
    ]
    context = {
        "title": _("Mileage"),
        "filters": filters,
        "form": form,
        "paste": PasteForm(initial={"date": depot.today()}, auto_id="paste_%s"),
        "has_fleet": bool(whole_fleet),
        "rows": rows,
        "problems": len(problems),
        "first_problem": next((key for key, *_cells, problem in rows if problem), None),
    }
    return render(request, "planning/fleet/grid.html", context)


def _save(request: DepotRequest, day: dt.date, unit: int, texts: dict[int, str]) -> None:
    if day > request.depot.today():
        raise Refusal(gettext("%s is in the future.") % day)
    if not texts:
        raise Refusal(gettext("Type the km of at least one locomotive."))
    column = Column(gettext("Meter km"))
    column.append(list(texts.values()))
    parsed = parse_km(column, unit)
    keys = list(texts)
    if parsed.bad.any():
        raise RowsRefused(
            {keys[row]: parsed.cause(row) for row in parsed.bad.nonzero()[0].tolist()}
        )
    entries = [
        Entry(key, key, day, int(km))
        for key, km in zip(keys, parsed.values, strict=True)
        if not math.isnan(km)
    ]
    messages.success(request, str(save_entries(request.access, entries)))


def _sheet(fleet: list[Standing]) -> Sheet:
    """The latest readings, in a form that the mileage import reads back."""
    header = [_("Locomotive"), _("Date"), _("Meter km"), _("Model"), _("Km a day"), _("Status")]
    rows = [
        [
            *(each.locomotive.name, (run := each.mileage) and run.day, each.meter_km),
            each.locomotive.model,
            run.daily_km if run and not run.assumed else None,
            _("Stale") if each.stale else "" if run else _("none yet"),
        ]
        for each in fleet
    ]
    return Sheet(gettext("Mileage"), header, rows)
