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
from depots.mileage import readings_within
from depots.models import Depot, LocomotiveModel, Role
from depots.toolkit.fields import DayField, DepotForm, NameField
from depots.toolkit.listing import requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.planning.fleet.importing.distances import parse_km
from maintenance.planning.fleet.importing.mileage import KM_KINDS
from maintenance.planning.fleet.lines import Entry
from maintenance.planning.fleet.logbook import RowsRefused, save_entries
from maintenance.planning.fleet.status import Standing, standings
from maintenance.planning.fleet.views.pasting import PasteForm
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
    km = forms.ChoiceField(label=_("The km are"), choices=KM_KINDS, required=False)
    unit = forms.TypedChoiceField(label=_("Unit"), choices=UNITS, coerce=int)


@depot_view(Role.STAFF)
def mileage_grid(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    filters = GridFilter(request.GET, depot=depot)
    whole_fleet = standings(depot, with_limits=False)
    fleet = filters.narrow(whole_fleet)
    if file_format := requested_format(request):
        return download(file_format, _sheet(fleet))
    form = DayForm(
        request.POST or None, initial={"date": depot.today(), "km": _usual_km(whole_fleet)}
    )
    # A row stays once it has been typed in, even if someone else's reading has made it fresh.
    texts = {
        each.locomotive.pk: text
        for each in whole_fleet
        if (text := request.POST.get(f"km-{each.locomotive.pk}", "").strip())
    }
    problems: dict[int, str] = {}
    if form.is_valid():
        try:
            _save(request, texts, **form.cleaned_data)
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


def _usual_km(fleet: list[Standing]) -> str:
    """As most of the latest readings were given."""
    days = {each.locomotive.pk: each.mileage.day for each in fleet if each.mileage}
    runs = readings_within([(key, day, day) for key, day in days.items()], "run_km")
    return "run" if 2 * len(runs) > len(days) else "total"


def _save(request: DepotRequest, texts: dict[int, str], date: dt.date, km: str, unit: int) -> None:
    if date > request.depot.today():
        raise Refusal(gettext("%s is in the future.") % date)
    if not texts:
        raise Refusal(gettext("Type the km of at least one locomotive."))
    parsed = parse_km(Column.of(gettext("Km"), list(texts.values())), unit)
    keys = list(texts)
    if parsed.bad.any():
        raise RowsRefused(
            {keys[row]: parsed.cause(row) for row in parsed.bad.nonzero()[0].tolist()}
        )
    entries = [
        Entry(key, key, date, int(figure), is_run=km == "run")
        for key, figure in zip(keys, parsed.values, strict=True)
        if not math.isnan(figure)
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
