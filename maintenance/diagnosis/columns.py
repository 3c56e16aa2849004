"""Guessing what each column of a table is, and making the table to learn from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from depots.errors import Refusal
from maintenance import tabular
from maintenance.diagnosis.cells import read_categories, read_numbers
from maintenance.mining.decision_table import EMPTY, Column, DecisionTable
from maintenance.mining.grouping import Ints

MOST_COLUMNS = 500
MOST_CLASSES = 100
MANY_VALUES = 10

# “Sample number” names a case, but “base number” and “viscosity index” are readings.
_IDENTIFIER = re.compile(
    r"(?:^|[\s_.-])(?:id|no|nr)\.?$|(?-i:[a-z]I[Dd]$)|^#\d*$|^(?:index|number|机车)$"
    r"|^(?:sample|case|row|serial|ticket|record|locomotive)[\s_.-]*(?:number|code|#)?$"
    r"|(?:[编編序单單票样樣车車]|流水)[号號]$",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}\s*[-/.年]\s*\d\d?\s*[-/.月]\s*\d|\d\d?[-/.]\d\d?[-/.]\d{2,4}\b")
_CLASS_HEADERS = {
    "class": [
        *("defect", "diagnosis", "label", "fault type", "fault state", "finding", "result"),
        *(
            "诊断结论",
            "诊断结果",
            "检查结果",
            "故障类型",
            "缺陷类型",
            "检测类型",
            "故障状态",
            "结论",
            "缺陷",
        ),
    ]
}


class ColumnKind(TextChoices):
    NUMBER = "number", gettext_lazy("Number")
    CATEGORY = "category", gettext_lazy("Category")
    IGNORED = "ignored", gettext_lazy("Ignored")


class Why(TextChoices):
    """Why a column is ignored unless the user says otherwise."""

    EMPTY = "empty", gettext_lazy("every cell is empty")
    CONSTANT = "constant", gettext_lazy("every row has the same value")
    IDENTIFIER = "identifier", gettext_lazy("it looks like an identifier")
    DATE = "date", gettext_lazy("it holds dates")
    AFTERWARDS = "afterwards", gettext_lazy("it is known only after the repair")


@dataclass
class Guess:
    name: str
    kind: str
    why: str  # a Why, or ""
    distinct: int
    empty: int
    samples: list[str]


def survey(table: tabular.Table) -> list[Guess]:
    if not len(table):
        raise Refusal(_("The table has a header but no rows."))
    if len(table.columns) > MOST_COLUMNS:
        raise Refusal(_("The table has more than %d columns.") % MOST_COLUMNS)
    guesses = [_guess(column, spot_counters=True) for column in table.columns]
    if sum(guess.kind != ColumnKind.IGNORED for guess in guesses) < 2:
        # With nothing else beside the class, 1, 2, 3 and so on must be the reading itself.
        return [_guess(column, spot_counters=False) for column in table.columns]
    return guesses


def likely_target(guesses: Sequence[Guess]) -> int:
    """The column with a class's usual header, or else the last that could be one."""
    names = [guess.name for guess in guesses]
    if named := tabular.guess_columns(names, _CLASS_HEADERS):
        return names.index(named["class"])
    fitting = [
        place
        for place, guess in enumerate(guesses)
        if guess.kind != ColumnKind.IGNORED and guess.distinct <= MOST_CLASSES
    ]
    return fitting[-1] if fitting else len(guesses) - 1


def names_a_case(header: str) -> bool:
    return bool(_IDENTIFIER.search(header))


def _guess(column: tabular.Column, spot_counters: bool) -> Guess:
    samples = [text[:40] for text in dict.fromkeys(map(str.strip, islice(column, 200))) if text][:4]
    numbers = _numbers_if_mostly_so(column)
    if numbers is None:
        categories = read_categories(column)
        filled, distinct = int((categories.values != EMPTY).sum()), len(categories.categories or ())
        rows, is_counter, may_be_code = len(categories.values), False, True
    else:
        known = numbers[~np.isnan(numbers)]
        rows, filled, distinct = len(numbers), len(known), len(np.unique(known))
        may_be_code = bool((known == known.round()).all())
        is_counter = may_be_code and distinct > MANY_VALUES and np.ptp(known) + 1 == distinct

    why = ""
    if not filled:
        why = Why.EMPTY
    elif distinct == 1 and filled == rows:
        why = Why.CONSTANT
    elif numbers is None and all(map(_DATE.match, samples)) and samples:
        why = Why.DATE
    elif (
        (names_a_case(column.header) and may_be_code and distinct > min(MANY_VALUES, 0.9 * filled))
        or (spot_counters and is_counter and distinct > 0.9 * filled)
        or (numbers is None and distinct > max(MANY_VALUES, filled / 2))
    ):
        why = Why.IDENTIFIER
    kind = (
        ColumnKind.IGNORED if why else ColumnKind.CATEGORY if numbers is None else ColumnKind.NUMBER
    )
    return Guess(column.header, kind, why, distinct, rows - filled, samples)


def _numbers_if_mostly_so(column: tabular.Column) -> np.ndarray | None:
    """Readings with a few typing errors are still numbers, while “2, 3, 4, more” are grades."""
    parsed = read_numbers(column)
    known = parsed.values[~np.isnan(parsed.values)]
    bad = int(parsed.bad.sum())
    if not bad or (bad == 1 and len(known) >= MANY_VALUES):
        return parsed.values
    return parsed.values if bad < len(known) and len(np.unique(known)) > MANY_VALUES else None


def decision_table(
    table: tabular.Table, target: int, kinds: Sequence[str], *, events: bool = False
) -> tuple[DecisionTable, Ints]:
    """The rows that have a class, and their positions in `table`."""
    labels = read_categories(table.columns[target])
    classes = labels.categories or ()
    rows = np.flatnonzero(labels.values != EMPTY)
    _check_classes(labels.name, classes, len(rows))
    columns = [
        _read(table, column, kind)
        for place, (column, kind) in enumerate(zip(table.columns, kinds, strict=True))
        if place != target and kind != ColumnKind.IGNORED
    ]
    if not columns:
        raise Refusal(
            _(
                "There is no column to learn from: besides the class, every column is empty, "
                "constant, an identifier or ignored."
            )
        )
    whole = DecisionTable(tuple(columns), labels.values - 1, classes, events)
    return whole if len(rows) == len(whole) else whole.take(rows), rows


def _read(table: tabular.Table, column: tabular.Column, kind: str) -> Column:
    if kind == ColumnKind.CATEGORY:
        return read_categories(column)
    numbers = read_numbers(column)
    try:
        table.require(numbers)
    except Refusal as refusal:
        advice = _("Correct or empty the cell, or treat the column as a category.")
        raise Refusal(f"{refusal} {advice}") from None
    return Column(column.header, numbers.values)


def _check_classes(name: str, classes: tuple[str, ...], rows: int) -> None:
    if not classes:
        raise Refusal(_("The class column “%s” is empty.") % name)
    if len(classes) == 1:
        raise Refusal(
            _(
                "Column “%(column)s” has only one class, “%(label)s”, so there is nothing to tell "
                "apart. Add rows of another class."
            )
            % {"column": name, "label": classes[0]}
        )
    if len(classes) > min(MOST_CLASSES, max(2 * MANY_VALUES, rows / 2)):
        raise Refusal(
            _(
                "Column “%(column)s” has %(count)d different values, too many to be classes. "
                "Choose the column that names the defect."
            )
            % {"column": name, "count": len(classes)}
        )
