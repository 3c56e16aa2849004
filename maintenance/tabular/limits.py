"""How large a file may be. docs/importing.md states the same figures."""

from django.utils.translation import gettext as _

from depots.errors import Refusal

MEGABYTE = 2**20
# Together these keep an import within 2 GB of memory.
FILE_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 1000 * MEGABYTE
TEXT_BYTES = 400 * MEGABYTE  # of all cells, as Python holds them
WORKBOOK_MEMORY = 1300 * MEGABYTE
ROWS = 4_000_000
COLUMNS = 2000
CELLS = 100_000_000
DIFFERENT_TEXTS = 2_000_000
CELL_LENGTH = 32_767  # Excel's own limit
# calamine reserves a sheet's whole rectangle, so a larger one must be a tenth full.
SPARSE_AREA = 5_000_000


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


def check_sheet_area(rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(SPARSE_AREA, 10 * filled):
        raise Refusal(
            _(
                "A sheet spans %(rows)d rows and %(columns)d columns, but is nearly empty. "
                "Delete the stray cell far from the table, or copy the table to a new workbook."
            )
            % {"rows": rows, "columns": columns}
        )


def check_text_size(size: int) -> None:
    if size > TEXT_BYTES:
        raise Refusal(
            _("The file holds more than %(limit)d MB of text. Split it into smaller files.")
            % {"limit": TEXT_BYTES // MEGABYTE}
        )


def check_different_texts(count: int) -> None:
    if count > DIFFERENT_TEXTS:
        raise Refusal(
            _("The file has more than %(limit)s different values. Split it.")
            % {"limit": f"{DIFFERENT_TEXTS:,}"}
        )


def long_cell(place: str) -> Refusal:
    return Refusal(
        _("%(place)s: a cell has more than %(limit)s characters. Is a closing quote missing?")
        % {"place": place, "limit": f"{CELL_LENGTH:,}"}
    )
