"""A month's sheet, with a row for each locomotive and a column for each day."""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from django.utils.translation import gettext as _

from depots.names import clean_name
from maintenance.imports.choices import Choices
from maintenance.imports.kinds import Field
from maintenance.imports.mapping import synonyms
from maintenance.imports.source import periods_of
from maintenance.tabular import Column, Period, Question, Table, guess_columns, header_unit

_DAY = re.compile(r"(0?[1-9]|[12]\d|3[01]) ?(?:[日号號]|st|nd|rd|th)?")
_DATE = re.compile(r"(?:\d{2,4}[-/.年])?\d\d?[-/.月]\d\d?[日号號]?|\d\d?[-/.]\d\d?[-/.]\d{4}")
FEWEST_DAYS = 2


def by_day(table: Table, choices: Choices, fields: Mapping[str, Field]) -> Table:
    """A row for each filled cell. Any other table comes back as it is."""
    days = [c for c in table.columns if _DAY.fullmatch(c.header) or _DATE.fullmatch(c.header)]
    if len(days) < FEWEST_DAYS or choices.mapping.get("km") in [day.header for day in days]:
        return table
    others = [column for column in table.columns if not any(column is day for day in days)]
    found = guess_columns([column.header for column in others], synonyms(fields, choices.mapping))
    # The month's sum must not pass for a day's km. Its header may name their unit.
    others = [
        column for column in others if column.header not in (found.get("km"), found.get("date"))
    ]
    unit = header_unit(found.get("km", ""))

    cells = np.array([day.texts() for day in days], object).T.reshape(len(table), len(days))
    for at, day in enumerate(days):
        cells[day.repeats, at] = ""
    rows, places = np.nonzero(np.frompyfunc(clean_name, 1, 1)(cells) != "")
    dates = np.array(
        [[_date(day.header, month) for day in days] for month in _months(table, choices, days)]
    )
    long = replace(table, columns=others).of_rows(rows)
    headers = {"date": _("Date"), "km": _("Km") + (f" ({unit})" if unit else "")}
    for name, texts in (("date", dates[long.sheet_codes, places]), ("km", cells[rows, places])):
        long.columns.append(column := replace(days[0], header=headers[name], packs=[]))
        if len(rows):
            column.append(texts.tolist())
    long.columns[-1].repeats = np.zeros(0, np.intp)
    choices.mapping |= headers
    return long


def _months(table: Table, choices: Choices, days: list[Column]) -> list[Period]:
    """Of each sheet."""
    months = periods_of(table, choices)
    if choices["date"]:
        given = dt.date.fromisoformat(choices["date"])
        months = [Period(each.year or given.year, each.month or given.month) for each in months]
    if not all(map(all, months)) and any(_DAY.fullmatch(day.header) for day in days):
        message = _("The sheet has a column for each day, but names no month. Give any day of it.")
        raise Question(message, "date")
    return months


def _date(header: str, month: Period) -> str:
    match = _DAY.fullmatch(header)
    return f"{month.year}-{month.month:02}-{int(match[1]):02}" if match else header
