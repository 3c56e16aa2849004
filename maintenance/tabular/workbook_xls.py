"""What calamine does not tell about an .xls workbook."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any

from .extras import Extras, is_identifier_format


def inspect_xls(data: bytes) -> Callable[[str], Extras]:
    import xlrd

    @cache
    def book() -> Any:
        options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
        return xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)

    def extras_of(name: str) -> Extras:
        try:
            sheet = book().sheet_by_name(name)
        except Exception as error:  # xlrd meets damage with errors of every kind
            raise ValueError from error
        codes = [
            getattr(book().format_map.get(f.format_key), "format_str", "") for f in book().xf_list
        ]
        named = {
            style: code for style, code in enumerate(codes) if is_identifier_format(code or "")
        }
        extras = Extras(hidden_rows=[row for row, info in sheet.rowinfo_map.items() if info.hidden])
        for row in range(sheet.nrows) if named else ():
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in named:
                    extras.formats[column, named[cell.xf_index]].append(row)
        book().unload_sheet(name)
        return extras

    return extras_of
