"""Downloads for Excel: CSV that streams, and workbooks. Text stays text in both."""

import csv
import datetime as dt
import io
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.http import content_disposition_header

FORMATS = ("xlsx", "csv")
ROWS_PER_SHEET = 1_048_575  # Excel's limit, less the header
_CSV_CHUNK_ROWS = 5000

# Excel runs a CSV cell that starts with one of these, so an apostrophe goes in front. Text that
# already looks guarded gets one more, which makes `unguard` exact.
_FORMULA_STARTS = frozenset("=+-@\t\r'")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Sheet(NamedTuple):
    title: str
    header: Sequence[Any]
    rows: Iterable[Sequence[Any]]


def guard(text: str) -> str:
    return f"'{text}" if text[:1] in _FORMULA_STARTS and _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard` on a cell read from a CSV file."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def download(file_format: str, sheet: Sheet) -> HttpResponseBase:
    """One table as "csv" or "xlsx", named after its title."""
    if file_format == "xlsx":
        return workbook_download(sheet.title, [sheet])
    disposition = content_disposition_header(True, _file_name(sheet.title, "csv"))
    return StreamingHttpResponse(
        csv_chunks(sheet),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def workbook_download(title: str, sheets: Iterable[Sheet]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write_workbook(file, sheets)
    file.seek(0)
    return FileResponse(
        file,
        as_attachment=True,
        filename=_file_name(title, "xlsx"),
        content_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    )


def csv_chunks(sheet: Sheet) -> Iterator[bytes]:
    zone = timezone.get_current_timezone()  # the rows are read after the view has returned

    def chunks() -> Iterator[bytes]:
        # Without the byte order mark, Chinese Excel reads UTF-8 as GBK.
        yield "\ufeff".encode()
        rows = chain([sheet.header], sheet.rows)
        while chunk := list(islice(rows, _CSV_CHUNK_ROWS)):
            text = io.StringIO()
            csv.writer(text).writerows(
                # Most cells are empty or harmless text, and go through without a call.
                [
                    cell
                    if cell is None or (type(cell) is str and cell[:1] not in _FORMULA_STARTS)
                    else _csv_value(cell, zone)
                    for cell in row
                ]
                for row in chunk
            )
            yield text.getvalue().encode()

    return chunks()


def write_workbook(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    import xlsxwriter

    zone = timezone.get_current_timezone()
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        minute = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})

        def add_page(title: str, header: Sequence[Any]) -> Any:
            page = book.add_worksheet(title)
            page.freeze_panes(1, 0)
            page.set_column(0, max(len(header) - 1, 0), 18)
            for column, label in enumerate(header):
                page.write_string(0, column, str(label), bold)
            return page

        for sheet in sheets:
            title = sheet_name(sheet.title)
            page = add_page(title, sheet.header)
            for number, row in enumerate(sheet.rows):
                pages_filled, line = divmod(number, ROWS_PER_SHEET)
                if pages_filled and not line:
                    page = add_page(f"{title} {pages_filled + 1}", sheet.header)
                for column, cell in enumerate(row):
                    cell = _plain(cell, zone)
                    if isinstance(cell, str):
                        # `write` would turn "=..." and "{=...}" into formulas.
                        if cell:
                            page.write_string(line + 1, column, cell)
                    elif isinstance(cell, dt.date):
                        shown = minute if isinstance(cell, dt.datetime) else day
                        page.write_datetime(line + 1, column, cell, shown)
                    elif cell is not None:
                        page.write(line + 1, column, cell)


def sheet_name(title: Any) -> str:
    """As Excel allows it, with room for a number after it."""
    return re.sub(r"[\[\]:*?/\\']", " ", str(title))[:27].strip() or "1"


def _plain(cell: Any, zone: dt.tzinfo) -> Any:
    """A cell as None, a finite number, a date, a local time or text."""
    if cell is None or type(cell) is str:
        return cell
    if isinstance(cell, dt.datetime):
        return (cell.astimezone(zone) if cell.tzinfo else cell).replace(tzinfo=None, microsecond=0)
    if isinstance(cell, dt.date):
        return cell
    if isinstance(cell, str | Promise) or not hasattr(cell, "__float__"):
        return str(cell)
    if isinstance(cell, int):
        return cell
    return float(cell) if math.isfinite(cell) else str(cell)


def _csv_value(cell: Any, zone: dt.tzinfo) -> Any:
    value = _plain(cell, zone)
    return guard(value) if isinstance(value, str) else value


def _file_name(title: str, suffix: str) -> str:
    stem = " ".join(re.sub(r'[\x00-\x1f\\/:*?"<>|]', " ", str(title)).split())[:80]
    return f"{stem} {timezone.localdate()}.{suffix}"
