from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import Table, render_lists, requested_format
from depots.toolkit.spreadsheets import Sheet, workbook_download
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import active_factors
from maintenance.records.counts import tally
from maintenance.records.selection import query_string, records_url
from maintenance.reports import charts, measures
from maintenance.reports.compare_tables import DepotTable, PathTable
from maintenance.reports.comparing import depot_summary, matched_paths
from maintenance.reports.forms import UNITS, CompareForm, DaysForm, LifeForm, latest_record_day
from maintenance.reports.lives import ComponentLife, component_lives
from maintenance.reports.measures import MEASURES
from maintenance.reports.report import Report
from maintenance.reports.tables import (
    TRENDS,
    ComponentTable,
    LifeTable,
    ModelTable,
    MonthTable,
)


@depot_view(Role.STAFF)
def reliability(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = DaysForm(request.GET, depot=depot)
    context: dict[str, Any] = {"title": _("Reliability"), "form": form}
    if not (form.is_valid() and latest_record_day(depot)):
        return render(request, "reports/reliability.html", context)
    report = Report(depot, *form.days())
    known = [measure for measure in MEASURES if measure.of(report.whole).value is not None]
    lists = {
        "months": MonthTable(report, known),
        "models": ModelTable(report.models),
        "components": ComponentTable(report),
    }
    if requested_format(request):
        return _workbook(report, list(lists.values()))
    has_km = measures.KM in known
    headline = (
        [measures.FAULT_RATE, measures.UNPLANNED_RATE]
        if has_km
        else [measures.FAULTS, measures.UNPLANNED]
    )
    headline += [measures.DOWNTIME, measures.AVAILABILITY, measures.PLAN_KEPT, measures.ACCEPTED]
    charted = dict.fromkeys([measures.FAULTS, *headline])
    charted.pop(measures.AVAILABILITY)
    context |= {
        "report": report,
        "has_km": has_km,
        "without_km": report.whole.faults.total - report.whole.faults.covered,
        "headline": [(each, each.of(report.whole)) for each in headline if each in known],
        "trends": [chart for each in charted if (chart := charts.trend_chart(each, report.months))],
        "pareto": charts.pareto_chart(report),
        "formulas": [(each, each.of(report.whole)) for each in MEASURES],
        **lists,
    }
    return render_lists(request, "reports/reliability.html", context)


def _workbook(report: Report, lists: list[Table]) -> HttpResponseBase:
    summary: list[list[Any]] = [
        [_("Depot"), report.depot.name],
        [_("From"), report.first],
        [_("To"), report.last],
    ]
    for measure in MEASURES:
        cell = measure.of(report.whole)
        working = "" if cell.value is None else cell.working
        summary.append([measure.title, cell.value, working, measure.formula])
    sheets = [Sheet(_("Summary"), [_("Figure"), _("Value"), _("Working"), _("Formula")], summary)]
    form = LifeForm({}, depot=report.depot)
    form.is_valid()
    lives = LifeTable(life_rows(form, _lives(form)))
    sheets += [table.sheet(table.title) for table in [*lists, lives]]
    return workbook_download(_("Reliability"), sheets)


@depot_view(Role.STAFF)
def lives(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = LifeForm(request.GET, depot=depot)
    context: dict[str, Any] = {"title": _("Component lives"), "form": form}
    if form.is_valid():
        fitted = _lives(form)
        rows = life_rows(form, fitted)
        component = form.cleaned_data["component"]
        context |= {"table": LifeTable(rows), "component": component}
        for life, row in zip(fitted, rows, strict=True):
            if component is None or life.pk == component.pk:
                context |= {
                    "life": row,
                    "digits": "1" if life.fit.b10 < 100 else "0g",
                    "pattern": TRENDS[life.trend],
                    "from_first_record": life.from_first_record,
                    "plot": charts.life_plot(life.lives, life.failed, life.fit),
                }
                break
    return render_lists(request, "reports/lives.html", context)


def _lives(form: LifeForm) -> list[ComponentLife]:
    """Unless km were asked for, days serve a depot whose mileage is too short for any fit."""
    data = form.cleaned_data
    model = data["model"] and data["model"].pk
    fitted = component_lives(form.depot, in_km=data["unit"] == "km", model=model)
    if not fitted and data["unit"] == "km" and not form.unit_was_chosen:
        data["unit"] = form.data["unit"] = "days"  # type: ignore[index]
        return _lives(form)
    return fitted


def life_rows(form: LifeForm, fitted: list[ComponentLife]) -> list[dict[str, Any]]:
    unit, model = form.cleaned_data["unit"], form.cleaned_data["model"]
    chosen = {"model": model} if model else {}
    counted = tally(
        form.depot, {"fault": True} | ({"model": model.pk} if model else {}), ["component"]
    )
    faults = dict(counted.tolist())
    return [
        {
            "name": life.name,
            "url": f"?{query_string({'component': life.pk, **chosen, 'unit': unit})}",
            "faults_url": records_url(form.depot, {"component": life.pk, **chosen, "fault": True}),
            "faults": faults.get(life.pk, 0),
            "unit": UNITS[unit],
            "trend": life.trend,
            **dict(zip(("b10_low", "b10_high"), life.fit.life_bounds(), strict=True)),
            **{
                name: getattr(life.fit, name)
                for name in ("b10", "shape", "scale", "failures", "running")
            },
        }
        for life in fitted
    ]


@depot_view(Role.STAFF)
def compare(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = CompareForm(request.GET, depot=depot, user=request.user)
    context: dict[str, Any] = {"title": _("Compare depots"), "form": form}
    if form.others and form.is_valid():
        # This depot's steps for all, or no path could match.
        factors = active_factors(depot)
        depots = [depot, *dict.fromkeys(form.cleaned_data["depots"])]
        reports = [PathReport(each, form.period(), factors) for each in depots]
        rows = matched_paths(reports)
        context |= {
            "summary": DepotTable([depot_summary(report) for report in reports]),
            "paths": PathTable(rows, reports),
            "shared": sum(len(row["paths"]) > 1 for row in rows),
        }
    return render_lists(request, "reports/compare.html", context)
