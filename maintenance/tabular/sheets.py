"""From a sheet's raw rows to columns: titles, empty rows and totals are set aside."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.errors import Refusal
from depots.names import clean_name

from . import limits
from .footers import is_footer, may_have_footer
from .headers import Synonyms, find_header, header_key
from .table import DITTO_MARKS, NO_VALUE, Column, place, quoted

# Small blocks die young, which spares the garbage collector most of its work.
BLOCK_ROWS = 500
HEADER_SEARCH_ROWS = 40
MOST_LISTED = 200
LONGEST_UNUSED = 16  # characters in all the cells of a row that was never filled in
NUMBERING_HEADERS = (
    "序号",
    "序",
    "编号",
    "项次",
    "行号",
    "no",
    "#",
    "s/n",
    "sn",
    "row",
    "item",
    "",
)
DITTO_SIGNS = ("同上", "同前", "〃", "″", "々", '"', "''", "itto", "ITTO")
_NOTHING = re.compile(rf"|[-/]|[¥￥$]?0(?:[.,:]0+)*|{NO_VALUE}|#N/A|#DIV/0!")

Block = tuple[Sequence[int], list[list[str]]]  # line numbers and rows
Progress = Callable[[float], None]


@dataclass
class Sheet:
    """Its `flaws` and `repeats` are known for the lines that have been read."""

    name: str
    blocks: Iterator[Block]
    decimal_mark: str = "."
    is_text: bool = False
    flaws: dict[int, str] = field(default_factory=dict)  # by line
    hidden_lines: Sequence[int] = ()
    # By column, the lines that repeat a merged cell.
    repeats: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Body:
    """A sheet whose header has been found. `read` fills in the rest."""

    sheet: Sheet
    headers: list[str]
    header_line: int
    header_text: str  # the header row's cells joined, to know it again on a later printed page
    blocks: Iterator[Block]
    left_out: list[tuple[int, str]]
    columns: list[Column] = field(default_factory=list)
    lines: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    overflow: dict[int, list[str]] = field(default_factory=dict)
    size: int = 0
    text_bytes: int = 0
    unused_rows: int = 0

    @cached_property
    def width(self) -> int:
        return sum(map(bool, self.headers))

    @property
    def title(self) -> str:
        return " ".join(text for line, text in self.left_out if line < self.header_line)

    def read(self, earlier: Sequence["Body"]) -> None:
        self.columns, kept = [Column(header) for header in self.headers], [self.lines]
        rows_before = sum(body.size for body in earlier)
        bytes_before = sum(body.text_bytes for body in earlier)
        for lines, rows in self.blocks:
            texts = list(map(str.strip, map("".join, rows)))
            lengths, whole = list(map(len, texts)), "".join(texts)
            if max(lengths, default=0) > limits.CELL_LENGTH:
                self._check_cell_lengths(lines, rows)
            may_be_unused = min(lengths, default=0) <= LONGEST_UNUSED or NO_VALUE in whole
            if may_be_unused or self.header_text in texts or may_have_footer(texts, whole):
                keep = list(map(self._is_data, lines, rows, texts))
                lines, rows = list(compress(lines, keep)), list(compress(rows, keep))
            if rows:
                limits.check_shape(rows_before + self.size + len(rows), len(self.headers))
                self._append(rows)
                limits.check_text_size(bytes_before + self.text_bytes)
                kept.append(np.array(lines, np.int32))
        self.lines = np.concatenate(kept)
        for at, column in enumerate(self.columns):
            if at in self.sheet.repeats:
                column.repeats = np.flatnonzero(np.isin(self.lines, self.sheet.repeats[at]))
            if any(map(column.contains, DITTO_SIGNS)):
                column.carry_down(DITTO_MARKS)

    def flaws(self) -> dict[int, str]:
        """By row."""
        cause = _("The row has more cells than the header. Put quotes round text with a separator.")
        flawed = np.flatnonzero(np.isin(self.lines, list(self.sheet.flaws))).tolist()
        return dict.fromkeys(self.overflow, cause) | {
            row: self.sheet.flaws[int(self.lines[row])] for row in flawed
        }

    def notes(self) -> Iterator[str]:
        for line, text in self.left_out[:MOST_LISTED]:
            yield _("%(place)s was left out as a title, header or total: %(text)s") % {
                "place": place(self.sheet.name, line),
                "text": quoted(text),
            }
        if (more := len(self.left_out) - MOST_LISTED) > 0:
            yield _("Further titles, headers and totals that were left out: %d.") % more

    def _append(self, rows: list[list[str]]) -> None:
        width = len(self.headers)
        if set(map(len, rows)) != {width}:
            for at, row in enumerate(rows):
                if "".join(row[width:]).strip():
                    self.overflow[self.size + at] = extra = row[width : width + MOST_LISTED]
                    self.text_bytes += sum(map(sys.getsizeof, [extra, *extra]))
                rows[at] = row[:width] + [""] * (width - len(row))
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=True):
            column.append(cells)
            self.text_bytes += sys.getsizeof(column.packs[-1])
        self.size += len(rows)

    def _is_data(self, line: int, row: list[str], text: str) -> bool:
        if not text:
            return False
        if text == self.header_text or (
            may_have_footer([text], text) and is_footer(row, self.width)
        ):
            self.left_out.append((line, _summary(row)))
            return False
        if (len(text) <= LONGEST_UNUSED or NO_VALUE in text) and self._is_unused(row):
            self.unused_rows += 1
            return False
        return True

    def _is_unused(self, row: list[str]) -> bool:
        """A ruled row of a form: it has its number, and what its formulas make of nothing."""
        cells = [cell.strip() for at, cell in enumerate(row) if at != self._numbering]
        return 2 * sum(map(bool, cells)) < len(self.headers) - 1 and all(
            map(_NOTHING.fullmatch, cells)
        )

    @cached_property
    def _numbering(self) -> int | None:
        keys = enumerate(map(header_key, self.headers[:2]))
        return next((at for at, key in keys if key in NUMBERING_HEADERS), None)

    def _check_cell_lengths(self, lines: Sequence[int], rows: list[list[str]]) -> None:
        for line, row in zip(lines, rows, strict=True):
            if max(map(len, row), default=0) > limits.CELL_LENGTH:
                raise limits.long_cell(place(self.sheet.name, line))


def open_body(sheet: Sheet, known: Synonyms, header_line: int = 0) -> Body | None:
    """Find the sheet's header, unless its line is given. An empty sheet gives None."""
    lines: list[int] = []
    rows: list[list[str]] = []
    for block in sheet.blocks:
        for line, row in zip(*block, strict=True):
            if "".join(row).strip():
                lines.append(line)
                rows.append(row)
        if len(rows) >= HEADER_SEARCH_ROWS and lines[-1] >= header_line:
            break
    if not rows:
        return None
    top = rows[:HEADER_SEARCH_ROWS]
    limits.check_shape(0, max(map(len, top)))
    if "".join(top[0]).count("\0") > len("".join(top[0])) / 4:
        raise Refusal(_("The file is not plain text. Save it as .xlsx or as CSV UTF-8."))
    if header_line and header_line not in lines:
        raise Refusal(_("%s is empty, so it is no header.") % place(sheet.name, header_line))
    if header_line:
        headers = rows[index := lines.index(header_line)]
    else:
        index, headers = find_header(top, known)
    if flaw := sheet.flaws.get(lines[index]):
        raise Refusal(f"{place(sheet.name, lines[index])}: {flaw}")
    rest = chain([(lines[index + 1 :], rows[index + 1 :])], sheet.blocks)
    titles = [(lines[at], _summary(rows[at])) for at in range(index)]
    headers = [clean_name(header) or header.strip() for header in headers]
    return Body(sheet, headers, lines[index], "".join(rows[index]).strip(), rest, titles)


def _summary(row: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, map(str.strip, row))))
