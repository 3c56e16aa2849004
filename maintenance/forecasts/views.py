from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists, requested_format
from maintenance.forecasts import charts, track, watch
from maintenance.forecasts.expected import DepotForecast, forecast_of
from maintenance.forecasts.forms import ForecastForm, GroupingForm, HorizonForm
from maintenance.forecasts.rows import ForecastRows
from maintenance.forecasts.tables import ForecastTable, WatchTable, WindowTable, faults_url
from maintenance.forecasts.units import units_of
from maintenance.forecasts.wording import cautions, interval_text


@depot_view(Role.STAFF)
def forecast(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = ForecastForm(request.GET, depot=depot)
    result = forecast_of(depot, form.attributes, form.chosen("days"), form.chosen("as_of"))
    rows = ForecastRows(result, form.narrowed_to())
    context = _context(form, result)
    if context["has_faults"]:
        total = forecast_of(depot, (), result.days, result.as_of)
        (low,), (high,) = total.forecast.interval()
        figures = ForecastRows(total)
        context |= {
            "total": {name: values[0] for name, values in figures.numbers.items()},
            "total_range": interval_text(low, high),
            "recent_url": faults_url(depot, figures.recent_from, total.as_of),
            "chart": charts.outlook_chart(total),
        }
    template = "forecasts/forecast.html"
    return render_lists(
        request, template, {"title": _("Forecast"), "table": ForecastTable(rows), **context}
    )


@depot_view(Role.STAFF)
def watch_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = HorizonForm(request.GET, depot=depot)
    days, as_of = form.chosen("days"), form.chosen("as_of")
    watched = watch.watch_list(depot, days, as_of)
    table = WatchTable(watched, depot)
    context = _context(form, forecast_of(depot, ["locomotive"], days, as_of))
    template = "forecasts/watch_list.html"
    return render_lists(request, template, {"title": _("Watch list"), "table": table, **context})


@depot_view(Role.STAFF)
def track_record(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = GroupingForm(request.GET, depot=depot)
    units, days, as_of = units_of(depot, form.attributes), form.chosen("days"), form.chosen("as_of")
    template, title = "forecasts/track_record.html", _("Track record")
    # A long replay is fetched by the page once it is up, under a progress bar.
    if not (request.htmx or requested_format(request) or track.is_quick(units, days, as_of)):
        return render(request, template, {"form": form, "title": title})
    record = track.track_record(units, days, as_of)
    context = {
        "form": form,
        "record": record,
        "days": days,
        "summary": track.verdict_text(record, days),
        "chart": charts.replay_chart(record),
    }
    return render_lists(
        request, template, {"title": title, "table": WindowTable(record.windows, units), **context}
    )


def _context(form: HorizonForm, result: DepotForecast) -> dict[str, Any]:
    said = cautions(result)
    if not form.chosen("as_of") and result.is_behind:
        said.append(
            _("The records end on %s, so the forecast starts there. Enter or import newer ones.")
            % result.as_of
        )
    return {
        "form": form,
        "result": result,
        "cautions": said,
        "has_faults": len(result.forecast.units) > 0,
    }
