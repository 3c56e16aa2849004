"""Rows from CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

from django.utils.translation import gettext as _

from . import limits
from .decoding import Text
from .sheets import BLOCK_ROWS, Block, Sheet
from .table import place

DELIMITERS = ",\t;"
_DIGITS = re.compile(r"\d+")


def text_sheet(text: Text) -> Sheet:
    declared = re.match(r'"?sep=([^\r\n"])"?[\r\n]', text.start)
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda m: _fit(text.start, m))
    if text.encoding != "utf_16" and b'"' not in text.data:
        limits.check_shape(text.data.count(b"\n") - 1, 1)
    blocks = _Splitter(text, delimiter).blocks(skip_first=bool(declared))
    return Sheet("", blocks, _decimal_mark(text.start, delimiter), is_text=True, flaws=text.flaws)


class _Splitter:
    """Programs that write CSV by joining cells leave quotes where the standard allows none."""

    def __init__(self, text: Text, delimiter: str) -> None:
        self.source, self.flaws, self.delimiter = text.blocks(), text.flaws, delimiter
        self.width = _fit(text.start, delimiter)[1]
        mark = re.escape(delimiter)
        self.cell = re.compile(
            rf' *"((?:[^"]|"")*+)" *(?:{mark}|$)|( *"[^"]*+"[^{mark}]*|[^{mark}]*)(?:{mark}|$)'
        )

    def blocks(self, *, skip_first: bool) -> Iterator[Block]:
        first = 1
        for lines in self.source:
            if skip_first and first == 1:
                lines[0] = "\n"
            rows = []
            with suppress(csv.Error):
                rows = list(self._reader(lines))
            if len(rows) == len(lines):
                yield range(first, first + len(rows)), rows
            else:
                yield from self._one_by_one(lines, first)
            first += len(lines)

    def _reader(self, lines: Iterator[str] | list[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _one_by_one(self, lines: list[str], first: int) -> Iterator[Block]:
        """`lines` grows by whole blocks where a quoted cell runs past its end."""
        numbers, rows, at, end = [], [], 0, 0

        def following() -> Iterator[str]:
            nonlocal end
            for place_in_block in count(at):
                if place_in_block == len(lines):
                    lines.extend(next(self.source, ()))
                    if place_in_block == len(lines):
                        return
                end = place_in_block + 1
                yield lines[place_in_block]

        while at < len(lines):
            row = None
            with suppress(csv.Error):
                row = next(self._reader(following()))
            if row is None or (end > at + 1 and self._are_rows(lines[at], lines[at + 1])):
                row, end = self._as_written(lines[at], first + at), at + 1
            for flawed in self.flaws.keys() & range(first + at + 1, first + end):
                self.flaws[first + at] = self.flaws[flawed]
            numbers.append(first + at)
            rows.append(row)
            at = end
            if len(rows) == BLOCK_ROWS or at == len(lines):
                yield numbers, rows
                numbers, rows = [], []

    def _are_rows(self, line: str, following: str) -> bool:
        """Whether a quote that seems to open a cell of several lines only met another stray one."""
        ours, theirs = (each.replace('"', "").split(self.delimiter) for each in (line, following))
        shapes = zip(*([_DIGITS.sub("9", c) for c in row] for row in (ours, theirs)), strict=False)
        return len(ours) == len(theirs) == self.width and any(
            a == b and "9" in a for a, b in shapes
        )

    def _as_written(self, line: str, number: int) -> list[str]:
        """One line's cells, with any stray quotes kept as text."""
        if len(line) > csv.field_size_limit():
            raise limits.long_cell(place("", number))
        line = line.rstrip("\r\n")
        found = [match for match in self.cell.finditer(line) if match[0]]
        cells = [match[2] if match[1] is None else match[1].replace('""', '"') for match in found]
        cells += [""] * line.endswith(self.delimiter)
        opened = (m[2] and m[2].lstrip().startswith('"') and m[2].count('"') == 1 for m in found)
        if any(opened) or len(cells) < self.width:
            self.flaws[number] = _("A quote is not closed.")
        return cells


def _sample_rows(sample: str, delimiter: str) -> list[list[str]]:
    lines = islice(io.StringIO(sample, newline=""), 200)
    # Line by line, so that one stray quote does not hide the rest.
    return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows the delimiter splits to one width. Titles defeat csv.Sniffer."""
    widths = Counter(len(row) for row in _sample_rows(sample, delimiter) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _decimal_mark(sample: str, delimiter: str) -> str:
    cells = [cell.strip() for row in _sample_rows(sample, delimiter) for cell in row]
    shown = {
        mark
        for mark in ".,"
        if any(re.fullmatch(rf"-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))", c) for c in cells)
    }
    if len(shown) == 1:
        return shown.pop()
    # Excel writes semicolons where the comma is the decimal mark, but other programs do too.
    return "" if delimiter == ";" else "."
