"""The ranked paths and the rules: two views of one report."""

from typing import Any

from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists
from maintenance.analysis.forms import PathFilter, RankedPathFilter
from maintenance.analysis.paths import PathReport, RepairPath
from maintenance.analysis.rankings import RANKINGS
from maintenance.analysis.tables import PathTable, RuleTable
from maintenance.records.selection import query_string, records_url


def report_context(
    request: DepotRequest, title: str, form_class: type[PathFilter] = PathFilter
) -> dict[str, Any]:
    """The filter form and, if it is valid, the report that it asks for."""
    form = form_class(request.GET, depot=request.depot)
    context: dict[str, Any] = {"form": form, "title": title, "report": None}
    if form.is_valid():
        selection = form.selection()
        pruning = {key: request.GET[key] for key in ("threshold", "basis") if request.GET.get(key)}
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
    return render_lists(request, "analysis/paths.html", context)


@depot_view(Role.STAFF)
def rules(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    context = report_context(request, _("IF-THEN rules"))
    if report := context["report"]:
        context["table"] = RuleTable(report, report.paths(frequent_only=False))
    return render_lists(request, "analysis/rules.html", context)
