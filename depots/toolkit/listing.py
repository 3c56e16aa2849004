"""Lists that sort, page, print and export in the same way everywhere, from one set of rows."""

import datetime as dt
from collections.abc import Iterator
from html import unescape
from typing import Any

import django_tables2 as tables
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django_tables2.data import TableListData
from django_tables2.utils import Accessor

from depots.toolkit.columns import TypedColumn
from depots.toolkit.spreadsheets import FORMATS, Sheet, download

# Print asks for this parameter, since a page of a list would pass for all of it on paper.
ALL_ROWS = "all_rows"
MOST_PRINTED = 5000


class SortedRows(TableListData):
    """Sorts by plain keys, with empty cells last in either direction."""

    data: list[Any]

    def order_by(self, aliases: Any) -> None:
        for alias in reversed(aliases):
            for field in reversed(self.table.columns[alias.bare].order_by):
                keyed = [(Accessor(field.bare).resolve(row, quiet=True), row) for row in self.data]
                known = [pair for pair in keyed if pair[0] is not None]
                known.sort(key=lambda pair: _sortable(pair[0]), reverse=field.is_descending)
                self.data = [row for _key, row in known] + [r for key, r in keyed if key is None]


def _sortable(key: Any) -> Any:
    return key if isinstance(key, int | float | tuple | dt.date) else str(key)


class Table(tables.Table):
    per_page = 50
    title: Any = ""  # of its export, where the page's own will not do
    too_long_to_print = 0  # the limit, if all rows were asked for and they exceed it

    def __init__(self, data: Any, *args: Any, **options: Any) -> None:
        super().__init__(SortedRows(data) if isinstance(data, list) else data, *args, **options)
        for bound in self.columns.iterall():
            if isinstance(bound.column, TypedColumn) and not hasattr(self, f"value_{bound.name}"):
                bound.value = bound.column.value

    def sheet(self, title: str) -> Sheet:
        """All its rows, in its order. A list with more to tell than its screen overrides this."""
        columns = [each for each in self.columns.iterall() if not each.column.exclude_from_export]

        def cells(row: Any) -> Iterator[Any]:
            for bound in columns:
                cell = row.get_cell_value(bound.name)
                if isinstance(cell, SafeString):
                    cell = unescape(strip_tags(cell)).strip()
                yield bound.column.default if cell is None else cell

        rows = [list(cells(row)) for row in self.rows]
        return Sheet(title, [each.header for each in columns], rows)

    def arrange(self, request: HttpRequest) -> None:
        """Sort and page it as the URL says."""
        self.request: Any = request
        if order := request.GET.getlist(self.prefixed_order_by_field):
            self.order_by = order
        self.paginate(per_page=self.per_page)
        if ALL_ROWS in request.GET:
            if self.paginator.count > MOST_PRINTED:
                self.too_long_to_print = MOST_PRINTED
            else:
                self.paginate(per_page=MOST_PRINTED)
        self.page = self.paginator.get_page(request.GET.get(self.prefixed_page_field))


def requested_format(request: HttpRequest, prefix: str = "") -> str | None:
    file_format = request.GET.get(f"{prefix}export")
    return file_format if file_format in FORMATS else None


def render_lists(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponseBase:
    """The page with each `Table` of its context arranged, or the export that the URL asks for."""
    for table in context.values():
        if isinstance(table, Table):
            table.arrange(request)
            file_format = requested_format(request, table.prefix)
            # A refused filter shows its error, where an empty file would pass for the answer.
            if file_format and not getattr(context.get("form"), "errors", None):
                return download(file_format, table.sheet(str(table.title or context["title"])))
    return render(request, template, context)
