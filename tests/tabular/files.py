"""Small files in each format, as other programs write them."""

import io
from datetime import date
from pathlib import Path

import openpyxl
import xlwt
from odf import opendocument, table, text

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def xlsx(sheets, merges=(), hidden=()):
    """`merges` holds (first row, last row, column) on the first sheet, from 0."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    for top, bottom, column in merges:
        book.worksheets[0].merge_cells(None, top + 1, column + 1, bottom + 1, column + 1)
    return saved(book)


def xls(sheets, merges=()):
    book = xlwt.Workbook()
    day = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if cell != "":
                    sheet.write(y, x, cell, *([day] if isinstance(cell, date) else []))
    for top, bottom, column in merges:
        book.get_sheet(0).merge(top, bottom, column, column)
    return saved(book)


def ods(sheets, merges=()):
    book = opendocument.OpenDocumentSpreadsheet()
    spans = {(top, column): bottom - top + 1 for top, bottom, column in merges}
    for name, rows in sheets.items():
        sheet = table.Table(name=name)
        for y, row in enumerate(rows):
            line = table.TableRow()
            for x, value in enumerate(row):
                if isinstance(value, date):
                    cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
                elif isinstance(value, int | float):
                    cell = table.TableCell(valuetype="float", value=value)
                elif isinstance(value, tuple):  # a number, and how it is shown
                    cell = table.TableCell(valuetype="float", value=value[0])
                    cell.addElement(text.P(text=value[1]))
                elif value:
                    cell = table.TableCell(valuetype="string")
                    cell.addElement(text.P(text=value))
                else:
                    cell = table.TableCell()
                if (y, x) in spans:
                    cell.setAttribute("numberrowsspanned", spans.pop((y, x)))
                line.addElement(cell)
            sheet.addElement(line)
        book.spreadsheet.addElement(sheet)
    return saved(book)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
