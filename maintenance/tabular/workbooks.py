"""Rows from .xlsx, .xls and .ods workbooks, as the text that a user would have typed."""

import datetime
import io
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

from . import limits
from .sheets import BLOCK_ROWS, Block, Progress, Sheet
from .workbook_xml import Extras, Range, inspect_ods, inspect_xlsx

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
EXACT_DIGITS = 15  # all that Excel keeps of a number


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._is_ods = False
        self._extras: dict[str, Extras] = {}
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
        self._is_ods = "content.xml" in archive.namelist()
        self._extras = (inspect_ods if self._is_ods else inspect_xlsx)(archive)

    def _blocks(self, name: str, progress: Progress) -> Iterator[Block]:
        with _refusing_damage():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
        if sheet.start is None or sheet.end is None:
            return
        limits.check_shape(sheet.height, sheet.width)
        extras = self._extras.get(name, Extras())
        ranges = extras.merges if self._is_ods else sheet.merged_cell_ranges or []
        # iter_rows starts at the sheet's first row, but at its first used column.
        left = sheet.start[1]
        texts = (
            [cell if type(cell) is str else _cell_text(cell) for cell in row]
            for row in sheet.iter_rows(preserve_errors=True)
        )
        rows = _fill_merged(_restore_zeros(texts, extras, left), ranges, left)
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
        KeyError,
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


def _restore_zeros(rows: Iterator[list[str]], extras: Extras, left: int) -> Iterator[list[str]]:
    """The number 123 in the format 0000 is what its user knows as locomotive 0123."""
    for number, row in enumerate(rows):
        for column, digits in extras.padding.get(number, ()):
            if 0 <= column - left < len(row) and row[column - left].isdigit():
                row[column - left] = row[column - left].zfill(digits)
        yield row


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
