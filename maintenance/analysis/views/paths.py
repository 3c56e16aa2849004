"""The ranked paths, the rules and the shift briefing: three views of one report."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import arrange, requested_format
from depots.toolkit.spreadsheets import download
from maintenance.analysis.forms import PathFilter, RankedPathFilter
from maintenance.analysis.paths import PathReport, RepairPath
from maintenance.analysis.rankings import RANKINGS
from maintenance.analysis.tables import PathTable, RuleTable, paths_sheet
from maintenance.records.selection import query_string, records_url

PATHS_PER_PAGE = 20
PATHS_IN_BRIEFING = 10


def report_context(
    request: DepotRequest, title: str, form_class: type[PathFilter] = PathFilter
) -> dict[str, Any]:
    """The filter form and, if it is valid, the report that it asks for."""
    form = form_class(request.GET, depot=request.depot)
    context: dict[str, Any] = {"form": form, "title": title, "report": None}
    if form.is_valid():
        selection = form.selection()
        pruning = {key: request.GET[key] for key in ("threshold", "basis") if key in request.GET}
        context |= {
            "report": PathReport(request.depot, selection, form.factors()),
            "filters": query_string(selection | pruning),
            "records_url": records_url(request.depot, selection),
        }
    return context


def _ranked_by_forecast(report: PathReport) -> list[RepairPath]:
    """Every rule, since a path that has only lately turned bad is not frequent yet."""
    expected = RANKINGS["forecast"](
        report.depot, report.attributes, as_of=report.selection.get("to")
    )
    paths = report.paths(frequent_only=False)
    for path in paths:
        path.expected = expected.get(tuple(path.ids.values()), 0.0)
    paths.sort(key=lambda path: -(path.expected or 0))
    for rank, path in enumerate(paths, start=1):
        path.rank = rank
    return paths


def _list_page(request: DepotRequest, template: str, context: dict[str, Any]) -> HttpResponseBase:
    if table := context.get("table"):
        report = context["report"]
        arrange(request, table, PATHS_PER_PAGE)
        if file_format := requested_format(request):
            paths = list(table.data)
            report.add_details(paths, most_contents=10)
            return download(file_format, paths_sheet(report, paths, context["title"]))
        report.add_details([row.record for row in table.paginated_rows])
    return render(request, template, context)


@depot_view(Role.STAFF)
def paths(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    context = report_context(request, _("Repair paths"), RankedPathFilter)
    if report := context["report"]:
        context["by_forecast"] = forecast = bool(context["form"].cleaned_data["rank"])
        # Where every record is a fault, the records and the rate say nothing.
        hidden = ["records", "rate"] * report.faults_only + [
            "frequency" if forecast else "expected"
        ]
        ranked = _ranked_by_forecast(report) if forecast else report.paths()
        context["table"] = PathTable(report, ranked, exclude=hidden)
    return _list_page(request, "analysis/paths.html", context)


@depot_view(Role.STAFF)
def rules(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    context = report_context(request, _("IF-THEN rules"))
    if report := context["report"]:
        context["table"] = RuleTable(report, report.paths(frequent_only=False))
    return _list_page(request, "analysis/rules.html", context)


@depot_view(Role.STAFF)
def briefing(request: DepotRequest, depot: Depot) -> HttpResponse:
    context = report_context(request, _("Shift briefing"))
    if report := context["report"]:
        best = report.paths(limit=PATHS_IN_BRIEFING)
        report.add_details(best, most_contents=2)
        context["table"] = PathTable(
            report, best, exclude=["expected", "records", "rate", "frequency"]
        )
    return render(request, "analysis/briefing.html", context)
