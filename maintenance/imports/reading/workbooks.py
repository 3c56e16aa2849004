"""Rows from .xlsx, .xls and .ods workbooks, as the text that a user would have typed."""

import datetime
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from xml.parsers import expat

from django.utils.translation import gettext as _
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from depots.errors import Refusal

from .. import limits
from .sheets import BLOCK_ROWS, Block, Progress, Sheet

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
EXACT_DIGITS = 15  # all that Excel keeps of a number

Range = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0

# A filled cell beyond column Z, and a row past 999.
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
_LOW_ROW = re.compile(rb'row r="(\d{4,})"[^<>/]*>')


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._ods_merges: dict[str, list[Range]] | None = None
        with _refusing_damage():
            if data.startswith(ZIP_SIGNATURE):
                self._inspect(zipfile.ZipFile(io.BytesIO(data)))
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = {s.name for s in sheets if s.visible != SheetVisibleEnum.Visible}

    def sheet(self, name: str, progress: Progress) -> Sheet:
        return Sheet(name, self._blocks(name, progress))

    def _inspect(self, archive: zipfile.ZipFile) -> None:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml":
                self._ods_merges = _ods_merges(archive)
            elif name.startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_xlsx_area(archive, name)

    def _blocks(self, name: str, progress: Progress) -> Iterator[Block]:
        with _refusing_damage():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods_merges is None)
        if sheet.start is None or sheet.end is None:
            return
        limits.check_shape(sheet.height, sheet.width)
        ranges = (
            sheet.merged_cell_ranges if self._ods_merges is None else self._ods_merges.get(name)
        )
        # iter_rows starts at the sheet's first row, but at its first used column.
        rows = _fill_merged(
            (
                [cell if type(cell) is str else _cell_text(cell) for cell in row]
                for row in sheet.iter_rows(preserve_errors=True)
            ),
            ranges or [],
            left=sheet.start[1],
        )
        line = 1
        while block := list(islice(rows, BLOCK_ROWS)):
            yield range(line, line + len(block)), block
            line += len(block)
            progress(line / (sheet.end[0] + 2))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise Refusal(_("The workbook has a password. Save a copy without one.")) from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ):
        raise Refusal(
            _("The file is damaged, or is not a workbook. Open it in Excel and save it as .xlsx.")
        ) from None


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < 10**EXACT_DIGITS:
            return str(int(cell))
        # A longer number shows its exponent, by which we later know that digits were lost.
        return f"{cell:.{EXACT_DIGITS}g}"
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.timedelta):
        minutes = round(cell.total_seconds() / 60)
        return f"{minutes // 60}:{minutes % 60:02}"
    return cell.value if isinstance(cell, CellError) else str(cell)


def _fill_merged(rows: Iterator[list[str]], ranges: list[Range], left: int) -> Iterator[list[str]]:
    """Repeat a merged cell in each row that it covers.

    Not across columns: a team merged over the subgroup's column is not a subgroup.
    """
    starting = defaultdict(list)
    for (top, column), (bottom, _right) in ranges:
        if bottom > top and column >= left:
            starting[top].append((column - left, bottom))
    running: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        if running:
            running = {at: merge for at, merge in running.items() if merge[0] >= number}
            for at, (_bottom, text) in running.items():
                row[at] = text
        for at, bottom in starting.get(number, ()):
            if at < len(row):
                running[at] = bottom, row[at]
        yield row


def _check_xlsx_area(archive: zipfile.ZipFile, name: str) -> None:
    """calamine reserves the whole rectangle, so one stray far cell could exhaust the memory."""
    rows, columns, tail = 999, 26, b""
    with archive.open(name) as member:
        while chunk := member.read(limits.MEGABYTE):
            text, tail = tail + chunk, chunk[-500:]
            rows = max([rows, *map(int, _LOW_ROW.findall(text))])
            columns = max([columns, *map(_column_number, set(_WIDE_CELL.findall(text)))])
    limits.check_shape(rows, 1)
    limits.check_shape(0, columns)
    limits.check_sheet_area(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods_merges(archive: zipfile.ZipFile) -> dict[str, list[Range]]:
    """Each sheet's merged ranges, which calamine does not report for OpenDocument."""
    merges: dict[str, list[Range]] = defaultdict(list)
    sheet, row, next_row, column, widest = "", 0, 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column, widest
        if tag == "table:table":
            sheet, next_row, widest = attributes.get("table:name", ""), 0, 0
        elif tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if height := int(attributes.get("table:number-rows-spanned", 0)):
                merges[sheet].append(((row, column), (row + height - 1, column)))
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, column)
                limits.check_sheet_area(next_row, widest)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return merges
