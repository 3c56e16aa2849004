"""A forecast as plain values, for the command and the API."""

import datetime as dt
from typing import Any

from depots.models import Depot
from maintenance.forecasts.expected import forecast_of
from maintenance.forecasts.rows import ForecastRows
from maintenance.forecasts.units import attributes_of
from maintenance.forecasts.wording import cautions

FIGURES = ("expected", "low", "high", "hours", "recent", "faults")


def forecast_summary(
    depot: Depot, by: str, days: int, as_of: dt.date | None, window: slice = slice(None)
) -> dict[str, Any]:
    result = forecast_of(depot, attributes_of(depot, by), days, as_of)
    rows = ForecastRows(result)
    items = [
        {
            **({"steps": row["names"]} if by == "path" else row["names"]),
            **{name: _short(row.get(name)) for name in FIGURES},
            "contents": row["contents"],
        }
        for row in rows[window]
    ]
    return {
        "by": by,
        "as_of": result.as_of,
        "from": result.first,
        "to": result.last,
        "days": result.days,
        "thin": bool(result.is_thin),
        "cautions": cautions(result),
        "count": len(rows),
        "items": items,
    }


def _short(number: float | None) -> float | None:
    if number is None:
        return None
    rounded = round(float(number), 6)
    return int(rounded) if rounded.is_integer() else rounded
