"""How large a file may be. docs/importing.md states the same figures."""

from django.utils.translation import gettext as _

from depots.errors import Refusal

MEGABYTE = 2**20
FILE_BYTES = 500 * MEGABYTE
UNPACKED_BYTES = 2000 * MEGABYTE
ROWS = 5_000_000
COLUMNS = 2000
CELLS = 100_000_000
SHEET_CELLS = 50_000_000
CELL_LENGTH = 32_767  # Excel's own limit


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise Refusal(
            _("The file is larger than %(limit)d MB. Split it into smaller files.")
            % {"limit": FILE_BYTES // MEGABYTE}
        )


def check_unpacked_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise Refusal(
            _("The workbook unpacks to more than %(limit)d MB. Split it, or save it as CSV.")
            % {"limit": UNPACKED_BYTES // MEGABYTE}
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > ROWS:
        message, limit = _("The file has more than %(limit)s rows. Split it."), ROWS
    elif columns > COLUMNS:
        message, limit = _("The file has more than %(limit)s columns."), COLUMNS
    elif rows * columns > CELLS:
        message, limit = _("The file has more than %(limit)s cells. Split it."), CELLS
    else:
        return
    raise Refusal(message % {"limit": f"{limit:,}"})


def check_sheet_area(rows: int, columns: int) -> None:
    if rows * columns > SHEET_CELLS:
        raise Refusal(
            _(
                "A sheet spans %(rows)d rows and %(columns)d columns, more than %(limit)s cells. "
                "Delete any stray cell far from the table, or save the sheet as CSV."
            )
            % {"rows": rows, "columns": columns, "limit": f"{SHEET_CELLS:,}"}
        )


def long_cell(place: str) -> Refusal:
    return Refusal(
        _("%(place)s: a cell has more than %(limit)s characters. Is a closing quote missing?")
        % {"place": place, "limit": f"{CELL_LENGTH:,}"}
    )
