"""An empty workbook to fill in. Its formats keep Excel from spoiling numbers and dates."""

import io

from django.utils.translation import gettext as _

from depots.toolkit.dates import EARLIEST_DATE
from depots.toolkit.spreadsheets import ROWS_PER_SHEET
from maintenance.records.models import MAX_HOURS, Form

from .fields import FIELDS, label


def template_workbook() -> io.BytesIO:
    import xlsxwriter

    rules = {
        "date": {
            "validate": "date",
            "criteria": ">=",
            "value": EARLIEST_DATE,
            "input_message": _("Required. For example 2026-09-01."),
        },
        "locomotive": {"validate": "any", "input_message": _("Required. For example DF4B-1001.")},
        "fault": {"validate": "list", "source": [_("Fault"), _("No fault")]},
        "form": {"validate": "list", "source": Form.labels},
        "hours": {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": MAX_HOURS},
    }
    formats = {"date": "yyyy-mm-dd", "hours": "General"}
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(_("Records"))
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True, "bottom": 1})
        for column, name in enumerate(FIELDS):
            cell_format = book.add_format({"num_format": formats.get(name, "@")})
            sheet.set_column(column, column, 36 if name == "content" else 16, cell_format)
            required = "*" if name in ("date", "locomotive", "fault") else ""
            sheet.write_string(0, column, label(name) + required, bold)
            if name in rules:
                sheet.data_validation(1, column, ROWS_PER_SHEET, column, rules[name])
    file.seek(0)
    return file
