"""What charts share: scales, labels that fit, bars, and the column chart. All are SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.html import format_html

from depots.names import printable


class Column(NamedTuple):
    label: str
    value: float | None
    shown: str
    url: str = ""
    style: str = ""  # "partial" for part of a period, or "expected"
    # Drawn over it: "low" and "high" as a whisker, "dot", and "square".
    overlays: Mapping[str, float] = {}


def scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    """Maps values from `low` to `high` onto positions from `start` to `end`."""
    return lambda value: round(float(start + (value - low) / (high - low) * (end - start)), 1)


def fitted(text: str, cells: float) -> str:
    """Cut to the width of so many small Latin letters. A Chinese character takes two."""
    text = printable(text)
    for end, char in enumerate(text):
        cells -= 2 if char >= "\u2e80" else 1.25 if char.isupper() else 1
        if cells < 0:
            return text[: end - 1] + "…"
    return text


def share_bar(share: float) -> str:
    return format_html(
        '<svg class="share-bar" aria-hidden="true"><rect width="{}%" height="100%" rx="3"/></svg>',
        f"{100 * share:.1f}",
    )


def column_chart(
    title: Any, columns: Sequence[Column], *, wide: bool = False, is_share: bool = False
) -> dict[str, Any]:
    """For toolkit/column_chart.svg. A wide one has room to label every column with its value."""
    width, base = (980, 160) if wide else (360, 112)
    tallest = [max([each.value or 0, *each.overlays.values()]) for each in columns]
    top = 1 if is_share else _round_up(max(tallest, default=0))
    left, y = 44, scale(0, top, base, 22 if wide else 8)
    step = (width - left - 10) / max(len(columns), 1)
    every = 1 if wide else math.ceil(len(columns) / 4)
    return {
        "title": title,
        "wide": wide,
        "width": width,
        "base": base,
        "ticks": [
            {"y": y(tick), "label": f"{tick:.0%}" if is_share else f"{tick:,.10g}"}
            for tick in (0, top / 2, top)
        ],
        "half_column": round(min(step * 0.38, 24), 1),
        "columns": [
            {
                **each._asdict(),
                "x": round(left + step * (place + 0.5), 1),
                "y": y(each.value or 0),
                "top": y(tallest[place]),
                "labelled": place % every == 0 and place <= len(columns) - every / 2,
                "overlays": {name: y(value) for name, value in each.overlays.items()},
            }
            for place, each in enumerate(columns)
        ],
    }


def _round_up(value: float) -> float:
    """The top of an axis, whose half is a round number too."""
    power = 10 ** math.floor(math.log10(value)) if value > 0 else 1
    return next(step * power for step in (1, 2, 3, 4, 6, 8, 10) if step * power >= value)
