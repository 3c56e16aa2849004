"""Rows of mileage pasted from a spreadsheet, which go on as a file does."""

import re

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from maintenance.imports.mapping import synonyms
from maintenance.imports.views import start_import
from maintenance.planning.fleet.importing.mileage import KM_KINDS, Mileage
from maintenance.tabular import guess_columns

SAMPLE_ROWS = 5
HEADERS_BY_WIDTH = {2: ["locomotive", "km"], 3: ["locomotive", "date", "km"]}


class PasteForm(forms.Form):
    text = forms.CharField(
        label=_("Rows from a spreadsheet"),
        help_text=_("Locomotive and km, or locomotive, date and km. A header may say 万公里."),
        widget=forms.Textarea({"rows": 4}),
        strip=False,
    )
    date = forms.DateField(required=False, widget=forms.HiddenInput)
    unit = forms.CharField(required=False, widget=forms.HiddenInput)
    km = forms.ChoiceField(choices=KM_KINDS, required=False, widget=forms.HiddenInput)

    def as_file(self) -> SimpleUploadedFile:
        text = self.cleaned_data["text"].strip("\r\n")
        lines = text.splitlines()
        if "\t" not in text and not re.match(r"\S*,", lines[0]):
            lines = ["\t".join(line.split()) for line in lines]
        rows = [line.split("\t" if "\t" in lines[0] else ",") for line in lines]
        has_header = any(guess_columns(row, synonyms(Mileage.fields)) for row in rows[:SAMPLE_ROWS])
        if not has_header and (header := HEADERS_BY_WIDTH.get(len(rows[0]))):
            labels = [str(Mileage.fields[name].label) for name in header]
            unit = " (万公里)" if self.cleaned_data["unit"] == "10000" else ""
            lines.insert(0, ("\t" if "\t" in lines[0] else ",").join(labels) + unit)
        return SimpleUploadedFile(gettext("Pasted rows"), "\n".join(lines).encode("utf-8-sig"))


@depot_view(Role.STAFF)
@require_POST
def paste(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = PasteForm(request.POST)
    if not form.is_valid() or not form.cleaned_data["text"].strip():
        messages.error(request, _("Paste some rows first."))
        return redirect("planning:mileage", depot.pk)
    # Totals are the grid's default and no answer, so the check may still ask.
    day, km = form.cleaned_data["date"], form.cleaned_data["km"].replace("total", "")
    return start_import(request, form.as_file(), Mileage.name, date=day and str(day), km=km)
