"""Faults per window as bars, with forecasts marked on them, laid out for chart.html."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from depots.models import Depot
from maintenance.forecasts.expected import DepotForecast
from maintenance.forecasts.tables import faults_url
from maintenance.mining.forecasting.backtest import TrackRecord

WIDTH, TOP, BASE = 980, 22, 150
PAST_BARS = 12


class Bar(NamedTuple):
    first: int
    faults: float
    url: str = ""  # a bar without records behind it is a forecast
    marks: Mapping[str, float] = {}


def outlook_chart(total: DepotForecast) -> dict[str, Any]:
    """The depot's last whole windows, then the next one with its interval."""
    log, days, day = total.units.log, total.days, total.as_of.toordinal()
    bars = [
        _past(
            total.units.depot, first, first + days - 1, log.between(first, first + days - 1).sum()
        )
        for first in range(day + 1 - PAST_BARS * days, day + 1, days)
        if first >= log.start
    ]
    (low,), (high,) = total.forecast.interval()
    return _layout(
        [*bars, Bar(day + 1, total.forecast.expected[0], "", {"low": low, "high": high})]
    )


def replay_chart(depot: Depot, record: TrackRecord) -> dict[str, Any]:
    return _layout(
        [
            _past(depot, window.first, window.last, window.faults)._replace(
                marks={"forecast": window.expected, "all_time": window.all_time_expected}
            )
            for window in record.windows
        ]
    )


def _past(depot: Depot, first: int, last: int, faults: float) -> Bar:
    return Bar(first, faults, faults_url(depot, *map(dt.date.fromordinal, (first, last))))


def _layout(bars: list[Bar]) -> dict[str, Any]:
    tallest = [max([bar.faults, *bar.marks.values()]) for bar in bars]
    scale = (BASE - TOP) / float(np.max(tallest, initial=1))
    step = WIDTH // (PAST_BARS + 1)
    left = (WIDTH - step * len(bars)) // 2

    def y(faults: float) -> int:
        return BASE - round(faults * scale)

    return {
        "bars": [
            {
                "middle": left + step * place + step // 2,
                "y": y(bar.faults),
                "label_y": BASE - 6 if "forecast" in bar.marks else y(top) - 8,
                "label": f"{bar.faults:,.{0 if bar.url or bar.faults >= 10 else 1}f}",
                "first": dt.date.fromordinal(bar.first),
                "url": bar.url,
                **{name: y(faults) for name, faults in bar.marks.items()},
            }
            for place, (bar, top) in enumerate(zip(bars, tallest, strict=True))
        ],
        "base": BASE,
        "width": WIDTH,
    }
