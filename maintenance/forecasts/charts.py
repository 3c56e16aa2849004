"""Faults per window as columns, with forecasts drawn over them."""

import datetime as dt
from typing import Any

from django.utils.translation import gettext as _

from depots.toolkit.charts import Column, column_chart
from maintenance.forecasts.expected import DepotForecast
from maintenance.forecasts.tables import faults_url
from maintenance.mining.forecasting.backtest import TrackRecord

PAST_WINDOWS = 12


def outlook_chart(total: DepotForecast) -> dict[str, Any]:
    """The depot's last whole windows, then the next one with its interval."""
    log, days, day = total.units.log, total.days, total.as_of.toordinal()
    columns = []
    for start in range(day + 1 - PAST_WINDOWS * days, day + 1, days):
        if start >= log.start:
            faults = log.between(start, start + days - 1).sum()
            first, last = dt.date.fromordinal(start), dt.date.fromordinal(start + days - 1)
            url = faults_url(total.units.depot, first, last)
            columns.append(Column(str(first), faults, f"{faults:,.0f}", url))
    expected, ((low,), (high,)) = total.forecast.expected[0], total.forecast.interval()
    shown = f"{expected:,.{0 if expected >= 10 else 1}f}"
    columns.append(
        Column(_("Forecast"), expected, shown, "", "expected", {"low": low, "high": high})
    )
    return column_chart(_("Faults"), columns, wide=True)


def replay_chart(record: TrackRecord) -> dict[str, Any]:
    columns = [
        Column(
            str(dt.date.fromordinal(window.first)),
            window.faults,
            f"{window.faults:,.0f}",
            style="partial",
            overlays={"dot": window.expected, "square": window.all_time_expected},
        )
        for window in record.windows
    ]
    return column_chart(_("Track record"), columns, wide=True)
