"""An empty workbook to fill in. Its formats keep Excel from spoiling numbers and dates."""

import io
from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from depots.toolkit.dates import EARLIEST_DATE
from depots.toolkit.spreadsheets import ROWS_PER_SHEET, sheet_name

from .kinds import Field

FORMATS = {"text": "@", "date": "yyyy-mm-dd"}


def template_workbook(title: str, fields: Iterable[Field]) -> io.BytesIO:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(sheet_name(title))
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True, "bottom": 1})
        for column, field in enumerate(fields):
            cell_format = book.add_format({"num_format": FORMATS.get(field.holds, "General")})
            sheet.set_column(column, column, 18, cell_format)
            sheet.write_string(0, column, f"{field.label}{'*' * field.required}", bold)
            if rule := _validation(field):
                sheet.data_validation(1, column, ROWS_PER_SHEET, column, rule)
    file.seek(0)
    return file


def _validation(field: Field) -> dict[str, Any] | None:
    if field.words:
        return {"validate": "list", "source": list(map(str, field.words))}
    if field.holds == "date":
        hint = _("For example 2026-09-01.")
        return {"validate": "date", "criteria": ">=", "value": EARLIEST_DATE, "input_message": hint}
    return None
