"""Run as a script: reads a workbook with calamine, and writes its cells as text.

calamine aborts the whole process when it runs out of memory, which a small file can bring about.
So it runs apart from the server. Messages are pickles on stdin and stdout, and this imports
nothing of Roundhouse, so that it starts quickly.
"""

import datetime as dt
import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import python_calamine as calamine

EXACT_DIGITS = 15  # all that Excel keeps of a number
LONGEST_TIME = dt.timedelta(36_500)


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < 10**EXACT_DIGITS:
            return str(int(cell))
        # A longer number shows its exponent, by which we later know that digits were lost.
        return f"{cell:.{EXACT_DIGITS}g}"
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, dt.timedelta):
        minutes = round(cell.total_seconds() / 60)
        return (
            f"{minutes // 60}:{minutes % 60:02}" if 0 <= cell.days < LONGEST_TIME.days else "#NUM!"
        )
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def rows_of(sheet: Any) -> Iterator[list[str] | None]:
    """None for a row with a number too large for its date or time format."""
    rows = sheet.iter_rows(preserve_errors=True)
    while True:
        try:
            yield [cell if type(cell) is str else cell_text(cell) for cell in next(rows)]
        except OverflowError:
            yield None
        except StopIteration:
            return


def send(message: Any) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def main(most_bytes: int, block_rows: int) -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(pickle.load(sys.stdin.buffer)))
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    send({each.name: each.visible == calamine.SheetVisibleEnum.Visible for each in sheets})
    while True:
        name, with_merges = pickle.load(sys.stdin.buffer)
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merges)
        send((sheet.start, sheet.end, sheet.merged_cell_ranges if with_merges else None))
        rows = rows_of(sheet) if sheet.start else iter(())
        while block := list(islice(rows, block_rows)):
            send(block)
        send([])
        del sheet, rows


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except calamine.PasswordError:
        send("password")
    except Exception as error:
        send("memory" if isinstance(error, MemoryError) else "damage")
