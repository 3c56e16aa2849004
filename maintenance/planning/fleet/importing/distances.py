"""Distances in the unit that their header or cell names."""

import re

import numpy as np
from django.utils.translation import gettext as _

from depots.errors import Refusal
from maintenance.tabular import Column, Parsed, header_key, parse_numbers

KM_IN_A_MILE = 1.609344
CELL_UNITS = {
    **dict.fromkeys(["km", "公里", "千米"], 1.0),
    **dict.fromkeys(["万公里", "万km", "万千米", "万"], 10_000.0),
    **dict.fromkeys(["mi", "miles", "英里"], KM_IN_A_MILE),
}
HEADER_UNITS = [
    (re.compile(r"百万|million"), 1_000_000.0),
    # Whole numbers only: a header may hold a date, and 2026-10-31 has 103 among its digits.
    (re.compile(r"万|(?<!\d)(?<!\d/)(10,?000|10\^?4|10k(?!m))(?![\d/])"), 10_000.0),
    (re.compile(r"千公里|千km|thousand|'000|(?<!\d)(?<!\d/)(1,?000|10\^?3)(?![\d/])"), 1000.0),
]
MILES = re.compile(r"miles|\(mi\)|英里")
KM = re.compile(r"km|kilomet|公里|千米")
STATED_UNIT = re.compile(r"(?i)(?:单位|單位|units?)\s*[:：]\s*(\S*(?:公里|千米|英里|km|miles))")
NO_DISTANCE = re.compile(
    r"hours|hrs|小时|机时|[(/](h|时|min|minutes|分钟|days?|天|kwh|度|l|litres|liters|升|kg|t|吨|m|米)\)"
)
OWN_UNIT = re.compile(r"[(/](km|公里|千米)")
# No meter or interval is this low across a whole table, but any figure in 万公里 is.
LARGEST_IN_TEN_THOUSANDS = 1000


def require_distance(header: str) -> None:
    if NO_DISTANCE.search(header_key(header)):
        raise Refusal(_("Column “%s” is not a distance: only km and miles can be read.") % header)


def header_factor(header: str) -> float:
    key = header_key(header)
    scale = next((factor for pattern, factor in HEADER_UNITS if pattern.search(key)), 1.0)
    return scale * (KM_IN_A_MILE if MILES.search(key) else 1)


def title_factor(title: str, column: Column) -> float | None:
    """A form often says 单位：万公里 once above the table, and not in the column's header."""
    stated = STATED_UNIT.search(title)
    factor = header_factor(stated[1]) if stated else 1
    own_unit = header_factor(column.header) != 1 or OWN_UNIT.search(header_key(column.header))
    return None if factor == 1 or own_unit else factor


def parse_interval(column: Column) -> Parsed:
    """A rule's distance. Tables of rules often name their unit only in a title: 7, 13, 25."""
    parsed = parse_km(column)
    given = parsed.values[parsed.values > 0]
    # 走行公里 names the quantity, whatever its unit.
    named = KM.search(header_key(column.header + "".join(column.packs)).replace("走行公里", ""))
    if given.size and given.max() < LARGEST_IN_TEN_THOUSANDS and not named:
        raise Refusal(
            _(
                "Column “%(column)s” has only small figures such as %(value)g. "
                "Add its unit to its header: (km) or (万公里)."
            )
            % {"column": column.header, "value": given[0]}
        )
    return parsed


def parse_km(column: Column, factor: float | None = None, *, is_run: bool = False) -> Parsed:
    """Whole km as floats, NaN where empty. A cell's own unit goes before its column's."""
    require_distance(column.header)
    unit = factor or header_factor(column.header)
    parsed = parse_numbers(column, units={name: km / unit for name, km in CELL_UNITS.items()})
    with np.errstate(over="ignore"):
        km = np.clip(parsed.values * unit, -1e15, 1e15)
    given = km[~np.isnan(km)]
    is_small = given.size and given.max() < LARGEST_IN_TEN_THOUSANDS
    if factor is None and unit == 1 and is_small and not is_run:
        _refuse_fractions(column.header, given)
    parsed.values = np.rint(km)
    return parsed


def _refuse_fractions(header: str, km: np.ndarray) -> None:
    if (fractions := km[km % 1 != 0]).size:
        raise Refusal(
            _(
                "Column “%(column)s” has only small figures such as %(value)g, which look like "
                "units of 10,000 km. If they are, add (万公里) to its header; if not, round them."
            )
            % {"column": header, "value": fractions[0]}
        )
