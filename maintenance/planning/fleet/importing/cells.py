"""The numbers in a table of rules, and further checks on a parsed column."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from maintenance.imports import reading
from maintenance.imports.reading import Column, Parsed
from maintenance.planning.fleet.importing.columns import LABELS
from maintenance.planning.fleet.importing.distances import parse_km
from maintenance.planning.fleet.models import Rule

WHOLE_NUMBER_UNITS: dict[str, list[str]] = {
    "rank": [],
    "days": ["天", "日", "days", "day", "d"],
    "months": ["个月", "月", "months", "month"],
    "shop_days": ["天", "日", "days", "day", "d"],
}


def parse_rule_column(name: str, column: Column) -> Parsed:
    if name == "km":
        return parse_km(column)
    if name == "tolerance_percent":
        return _parse_percent(column)
    units = dict.fromkeys(WHOLE_NUMBER_UNITS[name], 1.0)
    parsed = reading.parse_numbers(column, required=name == "rank", units=units)
    return also_bad(parsed, parsed.values % 1 > 0, _("this must be a whole number."))


def number_at(parsed: Parsed, row: int) -> float | None:
    value = float(parsed.values[row])
    return None if math.isnan(value) else int(value) if value.is_integer() else value


def also_bad(parsed: Parsed, bad: Any, cause: str) -> Parsed:
    return replace(
        parsed, bad=parsed.bad | bad, cause=lambda row: cause if bad[row] else parsed.cause(row)
    )


def _parse_percent(column: Column) -> Parsed:
    column = replace(column, packs=[pack.replace("±", "") for pack in column.packs])
    parsed = reading.parse_numbers(column, units={"%": 1.0})
    # Excel keeps 10% as 0.1, which must not pass for a tenth of one percent.
    bare = np.array([not text.endswith(("%", "％")) for text in column.texts()], bool)
    return also_bad(
        parsed,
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
        return f"{LABELS[name]}: {messages[0]}"
    return ""
