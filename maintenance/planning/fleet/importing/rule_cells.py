"""The numbers in a table of rules."""

import math
from dataclasses import replace

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from depots.errors import Refusal
from maintenance import tabular
from maintenance.planning.fleet.importing.columns import RULE_FIELDS
from maintenance.planning.fleet.importing.distances import parse_interval
from maintenance.planning.fleet.models import Rule
from maintenance.tabular import Column, Parsed
from maintenance.tabular.amounts import HOUR_UNITS

DAYS = {
    **dict.fromkeys(["天", "日", "days", "day", "d"], 1.0),
    **dict.fromkeys(["周", "个星期", "星期", "周数", "weeks", "week", "wks", "wk", "w"], 7.0),
}
MONTHS = {
    **dict.fromkeys(["个月", "月", "months", "month"], 1.0),
    **dict.fromkeys(["年", "years", "year"], 12.0),
}
WHOLE_NUMBER_UNITS = {
    "rank": {},
    "days": DAYS,
    "months": MONTHS,
    "pause_days": DAYS,
    "shop_days": DAYS,
}


def parse_rule_columns(columns: dict[str, Column]) -> dict[str, Parsed]:
    """By the fields of a rule. `columns` has all but the model and the level."""
    values = {name: _parse(name, column) for name, column in columns.items() if name != "period"}
    if "period" in columns:
        for name, parsed in _parse_period(columns["period"]).items():
            values[name] = _shorter(parsed, values[name]) if name in values else parsed
    return values


def _parse(name: str, column: Column) -> Parsed:
    if name == "km":
        return parse_interval(column)
    if name == "tolerance_percent":
        return _parse_percent(column)
    units = WHOLE_NUMBER_UNITS[name]
    stated = tabular.header_unit(column.header)
    if name != "rank" and stated not in units and stated in (*DAYS, *MONTHS, *HOUR_UNITS):
        raise Refusal(_("The unit of column “%s” does not suit its field.") % column.header)
    unit = units.get(stated, 1.0)
    units = {word: factor / unit for word, factor in units.items()}
    parsed = tabular.parse_numbers(column, required=name == "rank", units=units)
    with np.errstate(over="ignore", invalid="ignore"):
        return _whole(replace(parsed, values=(parsed.values * unit).round(6)))


def _shorter(first: Parsed, second: Parsed) -> Parsed:
    limits = np.fmin(first.values, np.where(second.values == 0, np.nan, second.values))

    def cause(row: int) -> str:
        return (first if first.bad[row] else second).cause(row)

    return Parsed(
        (first if first.bad.any() else second).header, limits, first.bad | second.bad, cause
    )


def _whole(parsed: Parsed) -> Parsed:
    return parsed.also_bad(parsed.values % 1 > 0, _("this must be a whole number."))


def _parse_period(column: Column) -> dict[str, Parsed]:
    """Days and months, from one column of times such as 92天, 3个月 and 1.5 years."""
    parsed = tabular.parse_numbers(column, units=dict.fromkeys(DAYS | MONTHS, 1.0))
    in_header = tabular.header_unit(column.header) or tabular.header_key(column.header)
    units = [
        next((unit for unit in DAYS | MONTHS if text.endswith(unit)), in_header)
        for text in map(tabular.header_key, column.texts())
    ]
    unnamed = np.array([unit not in DAYS | MONTHS for unit in units], bool) & (parsed.values != 0)
    parsed = parsed.also_bad(
        unnamed & ~np.isnan(parsed.values),
        _("the unit is missing. Write 92 days, 6 weeks, 3 months or 2 years."),
    )
    return {
        name: _whole(
            replace(parsed, values=parsed.values * [factors.get(u, np.nan) for u in units])
        )
        for name, factors in (("days", DAYS), ("months", MONTHS))
    }


def number_at(parsed: Parsed, row: int) -> float | None:
    value = float(parsed.values[row])
    return None if math.isnan(value) else int(value) if value.is_integer() else value


def _parse_percent(column: Column) -> Parsed:
    if tabular.header_unit(column.header) not in ("", "%", "±%", "±", "percent", "百分比"):
        raise Refusal(_("Column “%s” must give the tolerance in percent.") % column.header)
    column = replace(column, packs=[pack.replace("±", "") for pack in column.packs])
    parsed = tabular.parse_numbers(column, units={"%": 1.0})
    # Excel keeps 10% as 0.1, which must not pass for a tenth of one percent.
    bare = np.array([not text.endswith(("%", "％")) for text in column.texts()], bool)
    return parsed.also_bad(
        bare & (parsed.values > 0) & (parsed.values < 1),
        _("a figure below 1 is ambiguous. Write ten percent as 10, in a cell with no % format."),
    )


def rule_fault(rule: Rule) -> str:
    """Why it cannot be saved, or ""."""
    try:
        rule.clean_fields(exclude=["depot", "model", "level"])
        rule.clean()
    except ValidationError as error:
        if not hasattr(error, "error_dict"):
            return error.messages[0]
        name, messages = next(iter(error.message_dict.items()))
        return f"{RULE_FIELDS[name].label}: {messages[0]}"
    return ""
