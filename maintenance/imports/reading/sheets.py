"""From a sheet's raw rows to columns: titles, empty rows and totals are set aside."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.names import clean_name

from .. import limits
from .headers import Synonyms, find_header
from .table import Column, place, quoted

# Small blocks die young, which spares the garbage collector most of its work.
BLOCK_ROWS = 500
HEADER_SEARCH_ROWS = 40

Block = tuple[Sequence[int], list[list[str]]]  # line numbers and rows
Progress = Callable[[float], None]

_TOTAL = (
    r"(?:本[页頁月年]|\d+月)?(?:[合总總小共累]\s*[计計]|共(?=\s*\d))"
    r"|(?:grand |sub-?)?totals?|summe|sum"
)
_SIGNATURE = r"(?:[制製填]表人?|[审審]核人?|[备備][注註]|[注註]|notes?|prepared by)\s*[:：]"
_MAY_BE_FOOTER = re.compile(f"{_TOTAL}|{_SIGNATURE}|```", re.IGNORECASE)
_AMOUNT = r"[-+\d\s.,%/共]*(?:[条條项項件次台]|records?|rows?)?"
_TOTAL_CELL = re.compile(rf"(?:{_TOTAL})?\s*[:：]?{_AMOUNT}", re.IGNORECASE)
_REMARK_CELL = re.compile(f"{_SIGNATURE}|```", re.IGNORECASE)


@dataclass
class Sheet:
    name: str
    blocks: Iterator[Block]
    decimal_mark: str = "."


@dataclass
class Body:
    """A sheet whose header has been found. `read` fills in the rest."""

    sheet: Sheet
    headers: list[str]
    blocks: Iterator[Block]
    left_out: list[tuple[int, str]]
    columns: list[Column] = field(default_factory=list)
    lines: list[Sequence[int]] = field(default_factory=list)
    overflow: dict[int, list[str]] = field(default_factory=dict)
    size: int = 0

    def read(self, rows_before: int) -> None:
        self.columns = [Column(header) for header in self.headers]
        repeated_header = "".join(self.headers)
        for lines, rows in self.blocks:
            texts = list(map(str.strip, map("".join, rows)))
            if max(map(len, texts), default=0) > limits.CELL_LENGTH:
                self._check_cell_lengths(lines, rows)
            if not all(texts) or repeated_header in texts or any(map(_MAY_BE_FOOTER.match, texts)):
                keep = list(map(self._is_data, lines, rows, texts))
                lines, rows = list(compress(lines, keep)), list(compress(rows, keep))
            if rows:
                limits.check_shape(rows_before + self.size + len(rows), len(self.headers))
                self._append(lines, rows)

    def notes(self) -> Iterator[str]:
        for line, text in self.left_out:
            yield _("%(place)s was left out as a title, header or total: %(text)s") % {
                "place": place(self.sheet.name, line),
                "text": quoted(text),
            }

    def _append(self, lines: Sequence[int], rows: list[list[str]]) -> None:
        width = len(self.headers)
        if set(map(len, rows)) != {width}:
            for at, row in enumerate(rows):
                if "".join(row[width:]).strip():
                    self.overflow[self.size + at] = row[width:]
                rows[at] = row[:width] + [""] * (width - len(row))
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=True):
            column.append(cells)
        self.lines.append(lines)
        self.size += len(rows)

    def _is_data(self, line: int, row: list[str], text: str) -> bool:
        if not text:
            return False
        if [cell.strip() for cell in row] == self.headers or (
            _MAY_BE_FOOTER.match(text) and self._is_footer(row)
        ):
            self.left_out.append((line, _summary(row)))
            return False
        return True

    def _is_footer(self, row: list[str]) -> bool:
        cells = list(filter(None, map(str.strip, row)))
        if _REMARK_CELL.match(cells[0]):
            return 2 * len(set(cells)) <= len(self.headers)
        # A full row that starts with the English word may be a case whose class is “total”.
        is_full = len(cells) >= sum(map(bool, self.headers)) and cells[0].isascii()
        return not is_full and all(map(_TOTAL_CELL.fullmatch, cells))

    def _check_cell_lengths(self, lines: Sequence[int], rows: list[list[str]]) -> None:
        for line, row in zip(lines, rows, strict=True):
            if max(map(len, row), default=0) > limits.CELL_LENGTH:
                raise limits.long_cell(place(self.sheet.name, line))


def open_body(sheet: Sheet, known: Synonyms) -> Body | None:
    """Find the sheet's header. An empty sheet gives None."""
    lines: list[int] = []
    rows: list[list[str]] = []
    for block in sheet.blocks:
        for line, row in zip(*block, strict=True):
            if "".join(row).strip():
                lines.append(line)
                rows.append(row)
        if len(rows) >= HEADER_SEARCH_ROWS:
            break
    if not rows:
        return None
    top = rows[:HEADER_SEARCH_ROWS]
    limits.check_shape(0, max(map(len, top)))
    if "".join(top[0]).count("\0") > len("".join(top[0])) / 4:
        raise Refusal(_("The file is not plain text. Save it as .xlsx or as CSV UTF-8."))
    index, headers = find_header(top, known)
    rest = chain([(lines[index + 1 :], rows[index + 1 :])], sheet.blocks)
    titles = [(lines[at], _summary(rows[at])) for at in range(index)]
    return Body(sheet, [clean_name(header) or header.strip() for header in headers], rest, titles)


def _summary(row: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, map(str.strip, row))))
