"""The whole fleet's km for one day, in one form."""

import datetime as dt
import math
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, LocomotiveModel, Role
from depots.toolkit.fields import DayInput, DepotForm, NameField
from depots.toolkit.listing import requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.planning.fleet.importing.distances import parse_km
from maintenance.planning.fleet.logbook import Entry, RowsRefused, save_entries
from maintenance.planning.fleet.status import Standing, standings
from maintenance.planning.fleet.views.imports import PasteForm
from maintenance.tabular import Column

UNITS = [(1, _("km")), (10_000, _("10,000 km"))]
ROW = (
    '<tr><th scope="row"><label for="km-{0}">{1}</label></th><td>{2}</td>'
    '<td class="number"><a href="{3}{0}/">{4}</a></td><td class="text-nowrap">{5} {6}</td>'
    '<td class="number">{7}</td><td><input class="form-control form-control-sm" id="km-{0}"'
    ' name="km-{0}" value="{8}" inputmode="decimal" maxlength="30"{9}>{10}</td></tr>'
)


class GridFilter(DepotForm):
    model = NameField(LocomotiveModel, required=False, inactive_too=True)
    stale = forms.BooleanField(label=_("Stale or missing only"), required=False)

    def narrow(self, fleet: list[Standing]) -> list[Standing]:
        self.is_valid()
        if model := self.cleaned_data.get("model"):
            fleet = [each for each in fleet if each.locomotive.model_id == model.pk]
        if self.cleaned_data.get("stale"):
            fleet = [each for each in fleet if each.stale or not each.mileage]
        return fleet


class DayForm(forms.Form):
    date = forms.DateField(label=_("Read on"), widget=DayInput)
    unit = forms.TypedChoiceField(label=_("Unit"), choices=UNITS, coerce=int)


class Typed(NamedTuple):
    texts: dict[int, str]
    problems: dict[int, str]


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
    typed = Typed(texts, {})
    if form.is_valid():
        try:
            _save(request, form.cleaned_data["date"], form.cleaned_data["unit"], texts)
            return redirect(request.get_full_path())
        except RowsRefused as refusal:
            typed.problems.update(refusal.problems)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    shown = texts.keys() | {each.locomotive.pk for each in fleet}
    context = {
        "title": _("Mileage"),
        "filters": filters,
        "form": form,
        "paste": PasteForm(initial={"date": depot.today()}, auto_id="paste_%s"),
        "has_fleet": bool(whole_fleet),
        "rows": _rows(depot, [each for each in whole_fleet if each.locomotive.pk in shown], typed),
        "problems": len(typed.problems),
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


def _rows(depot: Depot, fleet: list[Standing], typed: Typed) -> str:
    # A template loop would take a second for a fleet of thousands.
    base = reverse("planning:mileage", args=[depot.pk])
    stale = format_html('<span class="tag tag-warn">{}</span>', _("Stale"))
    never = gettext("none yet")
    first_problem = next(
        (each.locomotive.pk for each in fleet if each.locomotive.pk in typed.problems), 0
    )

    def cells(standing: Standing) -> tuple[Any, ...]:
        key, run = standing.locomotive.pk, standing.mileage
        marks = reason = ""
        if problem := typed.problems.get(key):
            focus = " autofocus" if key == first_problem else ""
            marks = format_html(' aria-invalid="true" aria-describedby="why-{}"{}', key, focus)
            reason = format_html('<div class="grid-problem" id="why-{}">{}</div>', key, problem)
        return (
            *(key, standing.locomotive.name, standing.locomotive.model or "", base),
            f"{standing.meter_km:,}" if run else never,
            *(run.day if run else "", stale if standing.stale else ""),
            f"{run.daily_km:,.0f}" if run and run.daily_km is not None and not run.assumed else "",
            *(typed.texts.get(key, ""), marks, reason),
        )

    return format_html_join("\n", ROW, map(cells, fleet))


def _sheet(fleet: list[Standing]) -> Sheet:
    """The latest readings, in a form that the mileage import reads back."""
    rows = [
        (each.locomotive.name, each.mileage and each.mileage.day, each.meter_km) for each in fleet
    ]
    return Sheet(gettext("Mileage"), [_("Locomotive"), _("Date"), _("Meter km")], rows)
