"""From a sheet's raw rows to columns: titles, empty rows and totals are set aside."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.names import clean_name

from . import limits
from .footers import is_footer, may_have_footer
from .headers import Synonyms, find_header
from .table import Column, place, quoted

# Small blocks die young, which spares the garbage collector most of its work.
BLOCK_ROWS = 500
HEADER_SEARCH_ROWS = 40

Block = tuple[Sequence[int], list[list[str]]]  # line numbers and rows
Progress = Callable[[float], None]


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
    header_text: str  # the header row's cells joined, to know it again on a later printed page
    blocks: Iterator[Block]
    left_out: list[tuple[int, str]]
    columns: list[Column] = field(default_factory=list)
    lines: list[Sequence[int]] = field(default_factory=list)
    overflow: dict[int, list[str]] = field(default_factory=dict)
    size: int = 0

    @cached_property
    def width(self) -> int:
        return sum(map(bool, self.headers))

    def read(self, rows_before: int) -> None:
        self.columns = [Column(header) for header in self.headers]
        for lines, rows in self.blocks:
            texts = list(map(str.strip, map("".join, rows)))
            if max(map(len, texts), default=0) > limits.CELL_LENGTH:
                self._check_cell_lengths(lines, rows)
            if not all(texts) or self.header_text in texts or may_have_footer(texts):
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
        if text == self.header_text or (may_have_footer([text]) and is_footer(row, self.width)):
            self.left_out.append((line, _summary(row)))
            return False
        return True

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
    headers = [clean_name(header) or header.strip() for header in headers]
    return Body(sheet, headers, "".join(rows[index]).strip(), rest, titles)


def _summary(row: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, map(str.strip, row))))
