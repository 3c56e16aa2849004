"""Where things go in the report's pictures. The templates draw them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.toolkit.charts import Column, column_chart, fitted, scale
from maintenance.mining.life import Weibull, plot_height, plot_points
from maintenance.reports.measures import Measure
from maintenance.reports.report import Report, Span

PARETO_BARS = 20
PLOT_SHARES = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.9, 0.999)


def trend_chart(measure: Measure, months: Sequence[Span]) -> dict[str, Any] | None:
    """None if no month has a value."""
    cells = [measure.of(month) for month in months]
    if all(cell.value is None for cell in cells):
        return None
    columns = [
        Column(
            f"{month.first:%Y-%m}",
            *(cell.value, cell.shown, cell.url),
            style="" if month.is_whole_month else "partial",
        )
        for month, cell in zip(months, cells, strict=True)
    ]
    return column_chart(measure.title, columns, is_share=measure.is_share)


def pareto_chart(report: Report) -> dict[str, Any] | None:
    """Bars lie on their side, so that long names stay readable. The line is the running share."""
    shown = report.components[:PARETO_BARS]
    if not shown:
        return None
    left, right, row = 250, 870, 22
    share_x = scale(0, 1, left, right)
    bars = [
        {
            "name": each.name or _("unassigned"),
            "short_name": fitted(each.name or _("unassigned"), 26),
            "faults": each.faults,
            "cumulative": each.cumulative,
            "url": report.faults_url(component=each.pk),
            "y": 34 + row * place,
            "width": round(each.share * (right - left), 1),
            "share_x": share_x(each.cumulative),
        }
        for place, each in enumerate(shown)
    ]
    return {
        "bars": bars,
        "height": 30 + row * len(bars),
        "ticks": [{"x": share_x(share), "share": share} for share in (0, 0.2, 0.4, 0.6, 0.8, 1)],
        "vital_few": next(each.rank for each in report.components if each.cumulative >= 0.8),
    }


def life_plot(lives: np.ndarray, failed: np.ndarray, fit: Weibull) -> dict[str, Any]:
    """Weibull paper: a logarithmic life against a scale of shares on which the fit is straight."""
    at, shares = plot_points(lives, failed)
    # Whole days make ties, of which only the last has a share that means anything.
    last_of_tie = np.append(at[1:] != at[:-1], True)
    at, shares = at[last_of_tie], shares[last_of_tie]
    low, high = min(shares[0], 0.05) / 1.5, min(max(shares[-1], 0.5) ** 0.5, 0.99999)
    shortest, longest = min(at[0], fit.b10) / 1.3, max(at[-1], fit.b10) * 1.3
    log_x = scale(math.log(shortest), math.log(longest), 70, 870)
    y_of_height = scale(float(plot_height(low)), float(plot_height(high)), 340, 10)

    def x(life: float) -> float:
        return log_x(math.log(life))

    def y(share: float) -> float:
        return y_of_height(float(plot_height(share)))

    steps = (1, 2, 5) if longest / shortest < 3000 else (1,)
    round_lives = [step * 10**power for power in range(10) for step in steps]
    ends = max(shortest, fit.life(low)), min(longest, fit.life(high))
    return {
        "points": [(x(life), y(share)) for life, share in zip(at, shares, strict=True)],
        "line": [(x(life), y_of_height(fit.shape * math.log(life / fit.scale))) for life in ends],
        "b10": (x(fit.b10), y(0.1)),
        "life_ticks": [(x(life), life) for life in round_lives if shortest <= life <= longest],
        "share_ticks": [(y(s), f"{100 * s:g}%") for s in PLOT_SHARES if low <= s <= high],
    }
