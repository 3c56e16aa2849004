"""A table's rows as record values, and the rows that cannot become records."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.errors import Refusal
from depots.toolkit.dates import EARLIEST_DATE
from maintenance import tabular
from maintenance.records.models import MAX_HOURS, TICKET_LENGTH, Form
from maintenance.tabular import Column, Parsed, Table
from maintenance.tabular.table import factorize, overflow_cause

from .fields import FIELDS, NAME_FIELDS, label, name_model

FORM_WORDS = {str(word): form.value for form in Form for word in (form.label, form.value)}
HOUR_UNITS = dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "小时", "工时"], 1.0)


class ColumnNeeded(Refusal):
    """A required field has no column."""


@dataclass
class Choices:
    """How to read a file. Anything left empty is worked out from the file."""

    mapping: dict[str, str] = field(default_factory=dict)  # field: header, or "" for none
    fault_values: list[str] = field(default_factory=list)
    all_faults: bool = False
    date_order: str = ""
    encoding: str = ""
    sheets: list[str] = field(default_factory=list)

    @staticmethod
    def split_words(text: str) -> list[str]:
        return list(filter(None, map(str.strip, re.split("[,，、]", text))))


@dataclass
class Cells:
    """One field of every row, as distinct values and each row's index into them."""

    values: list[Any]
    codes: NDArray[Any]
    keys: list[str] = field(default_factory=list)  # for text, the `name_key` of each value

    def __getitem__(self, row: int) -> Any:
        return self.values[self.codes[row]]

    def used(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.codes)).tolist()


Rows = dict[str, Cells]


def take(rows: Rows, wanted: NDArray[Any]) -> Rows:
    return {name: Cells(c.values, c.codes[wanted], c.keys) for name, c in rows.items()}


@dataclass
class ParsedTable:
    table: Table
    rows: Rows  # the good rows only
    positions: NDArray[np.intp]  # where each good row is in the table
    bad: NDArray[np.bool_]  # for each row of the table
    columns: list[Parsed]
    date_order: str

    def place(self, row: int) -> str:
        return self.table.place(self.positions[row])

    def problems(self) -> Iterator[tuple[int, str]]:
        """Each bad row's position in the table, with its causes."""
        for at in map(int, np.flatnonzero(self.bad)):
            causes = [column.problem(at) for column in self.columns if column.bad[at]]
            yield at, overflow_cause() if at in self.table.overflow else " ".join(causes)


def parse_table(table: Table, choices: Choices, today: dt.date) -> ParsedTable:
    """`choices.mapping` must be complete: nothing is guessed here."""
    _require_columns(table, choices)
    parsed = {
        name: _parse(name, table.column(choices.mapping[name]), choices, today)
        for name in FIELDS
        if choices.mapping.get(name)
    }
    bad = np.logical_or.reduce([column.bad for column in parsed.values()])
    bad[list(table.overflow)] = True
    rows = {name: _cells(column) for name, column in parsed.items()}
    if choices.all_faults:
        rows["fault"] = Cells([True], np.zeros(len(table), np.int32))
    order = parsed["date"].order  # type: ignore[attr-defined]
    positions = np.flatnonzero(~bad)
    return ParsedTable(table, take(rows, positions), positions, bad, list(parsed.values()), order)


def table_of(columns: Mapping[str, Sequence[Any]]) -> Table:
    """Values that a program made, by field, so that they get the same checks as a file's."""
    size = len(columns["date"])
    packed = [Column(name, from_text_file=False) for name in columns]
    for column, values in zip(packed, columns.values(), strict=True):
        column.append(["" if value is None else str(value) for value in values])
    return Table(packed, np.arange(1, size + 1, dtype=np.int32), [""], np.zeros(size, np.int32))


def _require_columns(table: Table, choices: Choices) -> None:
    for name in ("date", "locomotive"):
        if not choices.mapping.get(name):
            raise ColumnNeeded(
                _("No column was found for “%(field)s”. Choose one of: %(columns)s.")
                % {"field": label(name), "columns": ", ".join(table.headers)}
            )
    if not len(table):
        raise Refusal(_("The file has a header but no rows."))
    if not choices.mapping.get("fault") and not choices.all_faults:
        raise ColumnNeeded(
            _("No column was found for the fault state. Choose one, or say that all are faults.")
        )


def _parse(name: str, column: Column, choices: Choices, today: dt.date) -> Parsed:
    if name == "date":
        order = choices.date_order
        return tabular.parse_dates(column, order=order, earliest=EARLIEST_DATE, latest=today)
    if name == "fault":
        return tabular.parse_faults(column, choices.fault_values)
    if name == "form":
        return tabular.parse_words(column, FORM_WORDS, default="")
    if name == "hours":
        return _parse_hours(column)
    return tabular.parse_names(
        column,
        required=name == "locomotive",
        identifier=name in ("locomotive", "ticket"),
        max_length=name_model(name)._meta.get_field("name").max_length
        if name in NAME_FIELDS
        else TICKET_LENGTH,
    )


def _parse_hours(column: Column) -> Parsed:
    hours = tabular.parse_numbers(column, units=HOUR_UNITS)
    outside = (hours.values < 0) | (hours.values > MAX_HOURS)
    cause = _("Labour hours must be between 0 and %d.") % MAX_HOURS
    return Parsed(
        hours.header,
        hours.values,
        hours.bad | outside,
        lambda row: cause if outside[row] else hours.cause(row),
    )


def _cells(parsed: Parsed) -> Cells:
    if isinstance(parsed, tabular.Names):
        return Cells(["", *parsed.names], parsed.values + 1, ["", *parsed.keys])
    if parsed.values.dtype == object:
        return Cells(*factorize(parsed.values))
    values, codes = np.unique(parsed.values, return_inverse=True)
    # NaN, an empty number, is the one value that differs from itself.
    return Cells([v if v == v else None for v in values.tolist()], codes.astype(np.int32))
