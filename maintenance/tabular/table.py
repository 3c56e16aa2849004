"""A table of text columns, and what parsing one of its columns gives."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any, Self

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import DTypeLike, NDArray

from depots.errors import Refusal
from depots.toolkit.spreadsheets import unguard

from . import limits
from .headers import header_key

SEPARATOR = "\0"
NO_VALUE = "#NO_VALUE!"  # stands for a formula that was saved without its result
DITTO_MARKS = frozenset({"同上", "同前", "〃", "″", "々", '"', "''", "ditto", "Ditto", "DITTO"})
_ERROR = re.compile(r"#(?:N/A|NAME\?|GETTING_DATA|[A-Z_/0]{3,12}!)")


class BadCell(ValueError):
    """Raised by a cell parser with the cause in the user's language."""


@dataclass
class Column:
    """One column's cells. They are packed into long strings, at a tenth of a list's memory."""

    header: str
    packs: list[str] = field(default_factory=list, repr=False)
    # The decimal mark that the rest of the file suggests, or "" if it suggests none.
    decimal_mark: str = "."
    from_text_file: bool = True
    # The rows that only repeat a merged cell. An amount counts in the first of them alone.
    repeats: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp), repr=False)

    @classmethod
    def of(cls, header: str, cells: Sequence[str], **options: Any) -> "Column":
        column = cls(header, **options)
        if len(cells):
            column.append(cells)
        return column

    def append(self, cells: Sequence[str]) -> None:
        pack = SEPARATOR.join(cells)
        if pack.count(SEPARATOR) >= len(cells):
            pack = SEPARATOR.join(cell.replace(SEPARATOR, "") for cell in cells)
        self.packs.append(pack)

    def __iter__(self) -> Iterator[str]:
        """The cells exactly as the file has them."""
        return chain.from_iterable(pack.split(SEPARATOR) for pack in self.packs)

    def distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        """The texts, trimmed, in order of first appearance, and each row's index into them."""
        index: dict[str, int] = defaultdict(count().__next__)
        parts = [np.zeros(0, np.int32)]
        for pack in self.packs:
            parts.append(np.fromiter(map(index.__getitem__, pack.split(SEPARATOR)), np.int32))
            limits.check_different_texts(len(index))
        texts, codes = list(map(str.strip, index)), np.concatenate(parts)
        if self.from_text_file and (self.contains("'") or self.contains('="')):
            texts = [_unguard(text) if text[:1] in "'=" else text for text in texts]
        return texts, codes

    def texts(self) -> list[str]:
        """Each row's text, trimmed."""
        texts, codes = self.distinct()
        return [texts[code] for code in codes.tolist()]

    def contains(self, text: str) -> bool:
        # One character is found several times quicker than two.
        return any(text[0] in pack and text in pack for pack in self.packs)

    def carry_down(self, marks: Container[str]) -> None:
        """Replace each cell that is one of `marks` with the nearest other one above it."""
        above = None
        for number, pack in enumerate(self.packs):
            cells = pack.split(SEPARATOR)
            for at, cell in enumerate(cells):
                if cell.strip() not in marks:
                    above = cell
                elif above is not None:
                    cells[at] = above
            self.packs[number] = SEPARATOR.join(cells)

    def is_empty(self) -> bool:
        return not any(pack.replace(SEPARATOR, "").strip() for pack in self.packs)


@dataclass
class Parsed:
    """A value for every row. Where `bad` is set, the value is a filler and `cause` says why."""

    header: str
    values: NDArray[Any]
    bad: NDArray[np.bool_]
    cause: Callable[[int], str]

    def problem(self, row: int) -> str:
        return _("Column “%(column)s”: %(cause)s") % {
            "column": self.header,
            "cause": self.cause(row),
        }

    def also_bad(self, bad: NDArray[np.bool_], cause: str) -> Self:
        return replace(
            self, bad=self.bad | bad, cause=lambda row: cause if bad[row] else self.cause(row)
        )


@dataclass
class Table:
    columns: list[Column]
    lines: NDArray[np.int32]  # each row's line in its file or sheet, from 1
    sheets: list[str]  # the sheets that were read; [""] for a text file
    sheet_codes: NDArray[np.int32]  # each row's index into `sheets`
    all_sheets: list[str] = field(default_factory=list)
    encoding: str = ""
    notes: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # for each sheet, the text above its header
    header_line: int = 1
    # Why a row could not be read whole, and any cells beyond the last header. See `keep_flawed`.
    flaws: dict[int, str] = field(default_factory=dict)
    overflow: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def headers(self) -> list[str]:
        """Unique and never empty."""
        return [column.header for column in self.columns]

    def column(self, header: str) -> Column:
        """The column with this header, whatever its letter case, width and spaces."""
        found = [column for column in self.columns if column.header == header] or [
            column for column in self.columns if header_key(column.header) == header_key(header)
        ]
        if not found:
            raise Refusal(
                _("The file has no column “%(column)s”. Its columns are: %(columns)s.")
                % {"column": header, "columns": ", ".join(self.headers)}
            )
        return found[0]

    def place(self, row: int) -> str:
        """Where the user finds a row, such as “Line 12”."""
        return place(self.sheets[self.sheet_codes[row]], int(self.lines[row]))

    def rows(self, wanted: NDArray[np.bool_]) -> Iterator[list[str]]:
        """The cells of the rows where `wanted` is set."""
        for cells, keep in zip(zip(*self.columns, strict=True), wanted, strict=False):
            if keep:
                yield list(cells)

    def of_rows(self, rows: NDArray[np.intp]) -> "Table":
        """These rows alone. One may be listed several times."""
        columns = [
            Column.of(
                column.header,
                np.array(list(column), object)[rows].tolist(),
                decimal_mark=column.decimal_mark,
                from_text_file=column.from_text_file,
            )
            for column in self.columns
        ]
        flaws = {at: self.flaws[row] for at, row in enumerate(rows.tolist()) if row in self.flaws}
        lines, sheet_codes = self.lines[rows], self.sheet_codes[rows]
        return replace(
            self, columns=columns, lines=lines, sheet_codes=sheet_codes, flaws=flaws, overflow={}
        )

    def require(self, *columns: Parsed) -> None:
        """Refuse at the first row that has a bad cell in any of these columns."""
        failing = [(int(parsed.bad.argmax()), parsed) for parsed in columns if parsed.bad.any()]
        if failing:
            row, parsed = min(failing, key=lambda pair: pair[0])
            raise Refusal(f"{self.place(row)}: {parsed.problem(row)}")


def place(sheet: str, line: int) -> str:
    if sheet:
        return _("Sheet “%(sheet)s”, line %(line)d") % {"sheet": sheet, "line": line}
    return _("Line %(line)d") % {"line": line}


def require_value(text: str) -> None:
    """Refuse a cell that only stands in for its value."""
    if text == NO_VALUE:
        raise BadCell(_("its formula has no result. Open the file in Excel and save it again."))
    if _ERROR.fullmatch(text):
        raise BadCell(_("%(text)s is a formula's error.") % {"text": quoted(text)})
    if text in DITTO_MARKS:
        raise BadCell(_("%(text)s has no cell above it to repeat.") % {"text": quoted(text)})


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    shown = "".join(char if char.isprintable() else " " for char in text[:60])
    return f"“{shown}…”" if len(text) > 60 else f"“{shown}”"


def renumber(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """`np.unique` with its inverse, sparing the sort where whole numbers or days lie close."""
    if len(values) and values.dtype.kind in "biM":
        whole = values.astype(np.int64)
        if int(whole.max()) - (least := int(whole.min())) <= len(values):
            whole -= least
            is_present = np.bincount(whole) > 0
            distinct = (np.flatnonzero(is_present) + least).astype(values.dtype)
            return distinct, (np.cumsum(is_present) - 1)[whole]
    return np.unique(values, return_inverse=True)


def factorize(items: Iterable[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct items in order of first appearance, and each item's index into them."""
    index: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, items), np.int32)
    return list(index), codes


def parse_distinct(
    header: str,
    distinct: tuple[Sequence[Any], NDArray[Any]],
    parse: Callable[[Any], Any],
    dtype: DTypeLike,
    filler: Any,
) -> Parsed:
    """Parse each distinct cell once, and spread the results over the rows."""
    cells, codes = distinct
    values, bad = [], np.zeros(len(cells), bool)
    for code, cell in enumerate(cells):
        try:
            values.append(parse(cell))
        except BadCell:
            values.append(filler)
            bad[code] = True

    def cause(row: int) -> str:
        """Worked out again when it is asked for, since a wrong column has millions of them."""
        try:
            parse(cells[codes[row]])
        except BadCell as error:
            return str(error)
        return ""

    return Parsed(header, np.array(values, dtype)[codes], bad[codes], cause if bad.any() else str)


def _unguard(text: str) -> str:
    """Exports keep text from Excel's formulas with an apostrophe, and zeros with ="0123"."""
    match = re.fullmatch(r'="([^"]*)"', text)
    return match[1] if match else unguard(text)
