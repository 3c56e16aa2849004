"""A table's cells as record values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.names import name_key
from maintenance import tabular
from maintenance.imports.locomotives import Fleet
from maintenance.imports.source import Source
from maintenance.records.models import CLASSES_AS_LEVELS, MAX_COST, MAX_HOURS
from maintenance.tabular import Parsed, Question
from maintenance.tabular.table import factorize, renumber

from .fault_words import parse_faults
from .fields import CLASS_WORDS, FIELDS, FORM_WORDS, model_field, name_model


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


def require_columns(source: Source) -> None:
    source.require_columns("fault")
    if not source.choices["all_faults"] and not source.has("fault"):
        raise Question(
            _("No column was found for the fault state. Choose one, or say that all are faults."),
            "all_faults",
        )


def parse_rows(source: Source) -> Rows:
    """Every row, by the fields of a record, but for the locomotive."""
    rows = {
        "work_class" if name == "class" else name: cells_of(_parse(source, name))
        for name in FIELDS
        if source.has(name) and name not in ("locomotive", "model")
    }
    if source.choices["all_faults"]:
        rows["fault"] = Cells([True], np.zeros(len(source.table), np.int32))
    if "level" in rows and CLASSES_AS_LEVELS.keys() & rows["level"].keys:
        _take_classes_from_levels(rows)
    return rows


def locomotive_cells(fleet: Fleet) -> Cells:
    names = ["", *(identity.name for identity in fleet.identities)]
    return Cells(names, fleet.codes + 1, list(map(name_key, names)))


def _parse(source: Source, name: str) -> Parsed:
    if name == "date":
        return source.dates()
    if name == "fault":
        return parse_faults(source)
    column = source.column(name)
    if name in ("form", "class"):
        words = FORM_WORDS if name == "form" else CLASS_WORDS
        return source.checked(tabular.parse_words(column, words, default=""))
    if name == "hours":
        hours = tabular.parse_hours(column, source.title)
        cause = _("Labour hours must be between 0 and %d.") % MAX_HOURS
        return source.checked(
            hours.also_bad((hours.values < 0) | (hours.values > MAX_HOURS), cause)
        )
    if name == "cost":
        cost = tabular.parse_money(column, source.title)
        cause = _("A cost can be at most %s.") % f"{MAX_COST:,}"
        return source.checked(cost.also_bad(abs(cost.values) > MAX_COST, cause))
    field = name_model(name)._meta.get_field("name") if name_model(name) else model_field(name)
    return source.names(name, identifier=name == "ticket", max_length=field.max_length)


def _take_classes_from_levels(rows: Rows) -> None:
    levels = rows["level"]
    classes = [str(CLASSES_AS_LEVELS.get(key, "")) for key in levels.keys]
    is_class = np.array([*map(bool, classes)])[levels.codes]
    given = rows.get("work_class", Cells([""], np.zeros(len(is_class), np.int32)))
    wanted = is_class & ~np.array([*map(bool, given.values)])[given.codes]
    codes = np.where(wanted, levels.codes + len(given.values), given.codes)
    rows["work_class"] = Cells(given.values + classes, codes)
    levels.codes = np.where(is_class, 0, levels.codes)


def cells_of(parsed: Parsed) -> Cells:
    if isinstance(parsed, tabular.Names):
        return Cells(["", *parsed.names], parsed.values + 1, ["", *parsed.keys])
    if parsed.values.dtype == object:
        return Cells(*factorize(parsed.values))
    values, codes = renumber(parsed.values)
    # NaN, an empty number, is the one value that differs from itself.
    return Cells([v if v == v else None for v in values.tolist()], codes.astype(np.int32))
