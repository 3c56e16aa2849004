"""Labour hours and money, in the unit that their cell, header or title names."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
from django.utils.translation import gettext as _

from depots.errors import Refusal

from .headers import header_key
from .numbers import parse_numbers
from .table import SEPARATOR, Column, Parsed

HOUR_UNITS = {
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "小时", "个小时", "工时", "时"], 1.0),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes", "分钟", "分"], 1 / 60),
    **dict.fromkeys(["s", "sec", "seconds", "秒"], 1 / 3600),
}
MONEY_UNITS = {"元": 1.0, "块": 1.0, "千元": 1000.0, "万元": 10_000.0, "万": 10_000.0}

_HEADER_HOURS = [
    (re.compile(r"分钟|[(/]分\)?$|minutes|[(/]m(ins?)?\)?$|mins?$"), 1 / 60),
    (re.compile(r"秒|seconds|[(/]s(ec)?\)?$"), 1 / 3600),
    (re.compile(r"小时|[(/]h(ours|rs?)?\)?$"), 1.0),
]
_HEADER_MONEY = [
    (re.compile(r"万"), 10_000.0),
    (re.compile(r"千|thousand|'000|\(k[$€£]?\)"), 1000.0),
    (re.compile(r"元|[$€£¥]"), 1.0),
]
_DAYS = re.compile(r"天|工日|人日|[(/]日\)?$|days?\)?$|shifts?\)?$")
_STATED_UNIT = re.compile(r"(?i)(?:单位|單位|units?)\s*[:：]\s*(\S+)")
_CLOCK = re.compile(r"(\d{1,5}):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?")
_HOURS_AND_MINUTES = re.compile(
    r"(\d{1,5}) ?(?:小[时時]|[时時]|h(?:ours?|rs?)?)"
    r" ?([0-5]?\d) ?(?:分[钟鐘]?|m(?:in(?:ute)?s?)?)?",
    re.I,
)
_CURRENCY = re.compile(r"(?i)[¥￥$€£]|rmb|cny|usd|eur")


def parse_hours(column: Column, title: str = "") -> Parsed:
    """Reads 1.5, 1:30, 1小时30分 and 90分钟 alike."""
    if _DAYS.search(header_key(column.header)):
        raise Refusal(
            _("Column “%s” is in days, whose length in hours is not known. Convert it to hours.")
            % column.header
        )
    unit = _unit(column, title, _HEADER_HOURS)
    if any(map(column.contains, ":：时時hH")):
        packs = (SEPARATOR.join(map(_in_seconds, pack.split(SEPARATOR))) for pack in column.packs)
        column = replace(column, packs=list(packs))
    return _scaled(column, HOUR_UNITS, unit)


def parse_money(column: Column, title: str = "") -> Parsed:
    """To the cent, in whatever the depot's currency is."""
    bare = replace(column, packs=[_CURRENCY.sub("", pack) for pack in column.packs])
    parsed = _scaled(bare, MONEY_UNITS, _unit(column, title, _HEADER_MONEY))
    with np.errstate(over="ignore"):
        return replace(parsed, values=parsed.values.round(2))


def _scaled(column: Column, units: dict[str, float], unit: float) -> Parsed:
    parsed = parse_numbers(column, units={name: factor / unit for name, factor in units.items()})
    with np.errstate(over="ignore"):
        # Rounded, or 45 minutes would be 0.7499999999999999 hours.
        values = parsed.values if unit == 1 else (parsed.values * unit).round(10)
    values[column.repeats] = np.nan
    return replace(parsed, values=values)


def _unit(column: Column, title: str, patterns: list[tuple[re.Pattern[str], float]]) -> float:
    for text in (column.header, *(f"({unit})" for unit in _STATED_UNIT.findall(title))):
        # 填报单位：万州车间 names who reports, and no unit.
        is_header = text is column.header
        for pattern, factor in patterns:
            if pattern.search(key := header_key(text)) and (is_header or _is_unit(key[1:-1])):
                return factor
    return 1.0


def _is_unit(text: str) -> bool:
    return any(word in HOUR_UNITS | MONEY_UNITS for word in re.split("[,、/;]", text))


def _in_seconds(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip()
    if match := _CLOCK.fullmatch(text) or _HOURS_AND_MINUTES.fullmatch(text):
        return f"{sum(int(part or 0) * 60 ** (2 - at) for at, part in enumerate(match.groups()))}s"
    return cell
