"""Importing a fleet table in the browser: choose a file or paste, check, accept."""

import datetime as dt
import re
from itertools import islice
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from depots.access import Access, DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.fields import DayField
from depots.toolkit.jobs import Progress, start_job
from maintenance.imports.models import Upload
from maintenance.imports.uploads import TableFileField, find_upload, store_upload, upload_bytes
from maintenance.planning.fleet.importing import KINDS, Options, TableKind, import_table, try_table
from maintenance.planning.fleet.importing.columns import LABELS, MILEAGE
from maintenance.planning.fleet.logbook import Tally
from maintenance.tabular import Table, guess_columns, read_table

PURPOSE = "fleet"
SAMPLE_ROWS = 5
# A longer table is checked as it is imported, where the page can show progress.
MOST_ROWS_TRIED = 50_000
HEADERS_BY_WIDTH = {2: ["locomotive", "km"], 3: ["locomotive", "date", "km"]}


class FileForm(forms.Form):
    table = forms.ChoiceField(label=_("The file holds"), widget=forms.RadioSelect)
    file = TableFileField(label=_("CSV or Excel file"))

    def __init__(self, *args: Any, access: Access, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kinds = [kind for kind in KINDS.values() if access.allows(kind.role)]
        self.fields["table"].choices = [(kind.name, kind.label) for kind in self.kinds]  # type: ignore[attr-defined]


class PasteForm(forms.Form):
    text = forms.CharField(
        label=_("Rows from a spreadsheet"),
        help_text=_("Locomotive and km, or locomotive, date and km. A header may say 万公里."),
        widget=forms.Textarea({"rows": 4}),
        strip=False,
    )
    date = forms.DateField(required=False, widget=forms.HiddenInput)
    unit = forms.CharField(required=False, widget=forms.HiddenInput)

    def as_file(self) -> SimpleUploadedFile:
        text = self.cleaned_data["text"].strip("\r\n")
        lines = text.splitlines()
        if "\t" not in text and not re.match(r"\S*,", lines[0]):
            lines = ["\t".join(line.split()) for line in lines]
        rows = [line.split("\t" if "\t" in lines[0] else ",") for line in lines]
        has_header = any(guess_columns(row, MILEAGE.synonyms) for row in rows[:SAMPLE_ROWS])
        if not has_header and (header := HEADERS_BY_WIDTH.get(len(rows[0]))):
            labels = [str(LABELS[name]) for name in header]
            unit = " (万公里)" if self.cleaned_data["unit"] == "10000" else ""
            lines.insert(0, ("\t" if "\t" in lines[0] else ",").join(labels) + unit)
        return SimpleUploadedFile(gettext("Pasted rows"), "\n".join(lines).encode("utf-8-sig"))


class MappingForm(forms.Form):
    def __init__(self, data: Any, kind: TableKind, table: Table) -> None:
        guessed = Options().columns(kind, table)
        super().__init__(guessed | dict(data.items()))
        self.kind = kind
        headers = [("", "—"), *((header, header) for header in table.headers)]
        for name in kind.synonyms:
            self.fields[name] = forms.ChoiceField(
                label=LABELS[name], choices=headers, required=False
            )
        if kind is MILEAGE and not self.data.get("date"):
            self.fields["day"] = DayField(label=_("Read on"), required=False)
        elif "date" in kind.synonyms:
            self.fields["date_order"] = forms.ChoiceField(
                label=_("Date order"),
                required=False,
                choices=[("", _("Detect")), ("dmy", _("Day first")), ("mdy", _("Month first"))],
            )

    def options(self) -> Options:
        if not self.is_valid():
            raise Refusal(gettext("Choose the columns again."))
        chosen = self.cleaned_data
        mapping = {name: chosen[name] for name in self.kind.synonyms}
        return Options(mapping, chosen.get("date_order", ""), chosen.get("day"))


@depot_view(Role.STAFF)
def choose_file(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = FileForm(
        request.POST or None,
        request.FILES or None,
        access=request.access,
        initial={"table": request.GET.get("table", MILEAGE.name)},
    )
    if form.is_valid():
        return _go_on(request, form.cleaned_data["file"], form.cleaned_data["table"], None)
    columns = [(kind, [LABELS[name] for name in kind.synonyms]) for kind in form.kinds]
    context = {"title": _("Import fleet tables"), "form": form, "columns": columns}
    return render(request, "planning/fleet/import.html", context | {"submit": _("Check the file")})


@depot_view(Role.STAFF)
@require_POST
def paste(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = PasteForm(request.POST)
    if not form.is_valid() or not form.cleaned_data["text"].strip():
        messages.error(request, _("Paste some rows first."))
        return redirect("planning:mileage", depot.pk)
    return _go_on(request, form.as_file(), MILEAGE.name, form.cleaned_data["date"])


def _go_on(request: DepotRequest, file: Any, table: str, day: dt.date | None) -> HttpResponseBase:
    upload = store_upload(request.access, file, PURPOSE)
    upload.state = {"table": table}
    upload.save(update_fields=["state"])
    url = reverse("planning:fleet_check", args=[request.depot.pk, upload.pk])
    return redirect(f"{url}?day={day}" if day else url)


@depot_view(Role.STAFF)
def example(request: DepotRequest, depot: Depot, table: str) -> HttpResponseBase:
    if table not in KINDS:
        raise Http404
    path = settings.EXAMPLES_DIR / "fleet" / f"{table}.csv"
    return FileResponse(path.open("rb"), as_attachment=True, content_type="text/csv")


@depot_view(Role.STAFF)
def check(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponseBase:
    """The choices are in the URL, so what is accepted is exactly what was shown."""
    upload = find_upload(request, upload_id, PURPOSE)
    kind = KINDS[upload.state["table"]]
    request.access.require(kind.role)
    context: dict[str, Any] = {"title": f"{kind.label}: {upload.name}", "kind": kind}
    if done := upload.state.get("done"):
        context |= {"done": Tally(*done), "notes": upload.state["notes"]}
    elif request.method == "POST":
        return _accept(request, upload, kind)
    else:
        try:
            table = read_table(upload_bytes(upload), known=kind.synonyms)
            context["form"] = form = MappingForm(request.GET, kind, table)
            context["table"] = table
            context["sample"] = list(islice(zip(*table.columns, strict=True), SAMPLE_ROWS))
            options = form.options()
            if len(table) <= MOST_ROWS_TRIED:
                outcome = try_table(request.access, kind, table, options)
                context |= {"tally": outcome.tally, "notes": outcome.notes}
        except Refusal as refusal:
            context["refusal"] = str(refusal).splitlines()
    return render(request, "planning/fleet/check.html", context)


def _accept(request: DepotRequest, upload: Upload, kind: TableKind) -> HttpResponseBase:
    def work(progress: Progress) -> str:
        progress(0, gettext("Reading the file"))
        table = read_table(upload_bytes(upload), known=kind.synonyms)
        options = MappingForm(request.GET, kind, table).options()
        outcome = import_table(request.access, kind, table, options, progress)
        upload.state |= {"done": list(outcome.tally), "notes": outcome.notes}
        upload.save(update_fields=["state"])
        upload.parts.all().delete()
        return request.path

    return start_job(request, gettext("Importing %s") % upload.name, work, request.get_full_path())
