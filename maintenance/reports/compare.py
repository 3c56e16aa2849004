"""Several depots side by side: their fault rates, and their paths matched by name."""

from functools import cache
from typing import Any

import django_tables2 as tables
from django import forms
from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Locomotive, Role, User
from depots.names import name_key
from depots.toolkit.cache import until_anything_changes
from depots.toolkit.listing import NumberColumn, arrange, count_link, export, requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.analysis.paths import PathReport, RepairPath
from maintenance.analysis.profiles import Factors, active_factors, label
from maintenance.analysis.tables import step_names
from maintenance.records.selection import Selection, records_url
from maintenance.reports import measures
from maintenance.reports.forms import DaysForm
from maintenance.reports.report import Report
from maintenance.reports.tables import UNBROKEN, ShareColumn

FIRST_SHOWN = 4
PATHS_PER_PAGE = 20


class CompareForm(DaysForm):
    def __init__(self, data: Any, *, depot: Depot, user: User) -> None:
        others = Depot.objects.visible_to(user).exclude(pk=depot.pk)
        self.others = {str(other.pk): other for other in others}
        data = data.copy()
        if "depots" not in data:
            data.setlist("depots", list(self.others)[: FIRST_SHOWN - 1])
        super().__init__(data, depot=depot)
        self.fields["depots"] = forms.TypedMultipleChoiceField(
            label=_("Compare with"),
            choices=self.others,
            coerce=self.others.__getitem__,
            widget=forms.CheckboxSelectMultiple,
        )

    def selection(self) -> Selection:
        return {key: day for key in ("from", "to") if (day := self.cleaned_data[key])}


class DepotTable(tables.Table):
    name = tables.Column(_("Depot"))
    first = tables.DateColumn(verbose_name=_("First record"), attrs=UNBROKEN)
    last = tables.DateColumn(verbose_name=_("Last record"), attrs=UNBROKEN)
    locomotives = NumberColumn(_("Locomotives"))
    records = NumberColumn(
        pgettext_lazy("count", "Records"), linkify=lambda record: record["records_url"]
    )
    faults = NumberColumn(_("Faults"), linkify=lambda record: record["faults_url"])
    fault_share = ShareColumn(_("Records with a fault"), decimals=1)
    yearly = NumberColumn(_("Faults per locomotive a year"), decimals=1)
    per_km = NumberColumn(measures.FAULT_RATE.title, decimals=2)

    class Meta:
        prefix = "depots-"


def _summary(paths: PathReport) -> dict[str, Any]:
    depot, counts, period = paths.depot, paths.counts, paths.period
    fleet = Locomotive.objects.active(depot).count()
    row = {
        "name": depot.name,
        "locomotives": fleet,
        "records": counts.records,
        "faults": counts.faults,
        "records_url": records_url(depot, paths.selection),
        "faults_url": records_url(depot, {**paths.selection, "fault": True}),
        **dict.fromkeys(("first", "last", "fault_share", "yearly", "per_km")),
    }
    if period:
        years = ((period.last - period.first).days + 1) / 365.25
        row |= {
            **period._asdict(),
            "fault_share": counts.faults / counts.records,
            "yearly": counts.faults / fleet / years if fleet else None,
            "per_km": until_anything_changes(
                depot,
                ("faults per km", period),
                lambda: Report(depot, *period).fault_rate,
            ).rate,
        }
    return row


class _DepotColumn(tables.Column):
    """One depot's part in a path. It sorts by the share, which does not depend on its size."""

    def __init__(self, report: PathReport, widest: float) -> None:
        super().__init__(report.depot.name, empty_values=(), initial_sort_descending=True)
        self.report, self.widest = report, widest

    def render(self, record: dict[str, Any], value: float) -> str:
        report = self.report
        if (path := record["paths"].get(report.depot.pk)) is None:
            return "—"
        url = records_url(report.depot, {**report.selection, **path.ids, "fault": True})
        return format_html(
            '<strong>{}</strong> · {}<svg class="share-bar" aria-hidden="true">'
            '<rect width="{}%" height="100%" rx="3"/></svg><small>{}</small>',
            f"{value:.1%}",
            count_link(url, path.faults),
            f"{100 * value / self.widest:.1f}",
            "" if report.faults_only else gettext("fault rate %s") % f"{path.rate:.0%}",
        )


class PathTable(tables.Table):
    path = tables.Column(_("Repair path"), empty_values=(), order_by="key")

    class Meta:
        attrs = {"class": "table compared"}
        empty_text = _("No fault in these days.")

    def render_path(self, record: dict[str, Any]) -> str:
        return " → ".join(step_names(_named(record)))


def _named(row: dict[str, Any]) -> RepairPath:
    """The path as the first depot that has it spells it."""
    return next(iter(row["paths"].values()))


def matched_paths(reports: list[PathReport]) -> list[dict[str, Any]]:
    """A row for each path that any depot has, shared ones first, then by their largest share."""
    key_of = cache(lambda name: name_key(name) if name else "")
    no_share = {f"depot{report.depot.pk}": 0.0 for report in reports}
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for report in reports:
        pk, total = report.depot.pk, report.counts.faults
        for path in report.paths(frequent_only=False):
            key = tuple(map(key_of, path.steps.values()))
            row = rows.setdefault(key, {"key": key, "paths": {}, "largest": 0.0, **no_share})
            row["paths"][pk], row[f"depot{pk}"] = path, path.faults / total
            row["largest"] = max(row["largest"], path.faults / total)
    return sorted(rows.values(), key=lambda row: (len(row["paths"]) == 1, -row["largest"]))


def _sheet(rows: list[dict[str, Any]], reports: list[PathReport], factors: Factors) -> Sheet:
    figures = (_("Faults"), _("Share of faults"), _("Fault rate"))
    header = [*map(label, factors.attributes)]
    header += [f"{report.depot}: {figure}" for report in reports for figure in figures]
    lines = []
    for row in rows:
        line: list[Any] = [*_named(row).steps.values()]
        for pk in (report.depot.pk for report in reports):
            path = row["paths"].get(pk)
            line += [path.faults, row[f"depot{pk}"], path.rate] if path else [0, 0, None]
        lines.append(line)
    return Sheet(gettext("Compare depots"), header, lines)


@depot_view(Role.STAFF)
def compare(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = CompareForm(request.GET, depot=depot, user=request.user)
    context: dict[str, Any] = {"title": _("Compare depots"), "form": form}
    if form.others and form.is_valid():
        # This depot's steps for all, or no path could match.
        factors = active_factors(depot)
        depots = [depot, *dict.fromkeys(form.cleaned_data["depots"])]
        reports = [PathReport(each, form.selection(), factors) for each in depots]
        rows = matched_paths(reports)
        widest = max((row["largest"] for row in rows), default=1)
        columns = [(f"depot{each.depot.pk}", _DepotColumn(each, widest)) for each in reports]
        paths = arrange(request, PathTable(rows, extra_columns=columns), PATHS_PER_PAGE)
        if file_format := requested_format(request):
            return download(file_format, _sheet(list(paths.data), reports, factors))
        summary = arrange(request, DepotTable([_summary(report) for report in reports]))
        if response := export(request, summary, gettext("Depots")):
            return response
        shared = sum(len(row["paths"]) > 1 for row in rows)
        context |= {"summary": summary, "paths": paths, "shared": shared}
    return render(request, "reports/compare.html", context)
