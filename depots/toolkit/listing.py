"""Lists that sort, page, print and export in the same way everywhere."""

from typing import Any

import django_tables2 as tables
from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.html import format_html

from depots.toolkit.spreadsheets import FORMATS, Sheet, download

PER_PAGE = 50
NUMERIC = {"cell": {"class": "number"}}


class NumberColumn(tables.Column):
    """Right-aligned, grouped on the page, a bare number in exports, and largest first."""

    def __init__(self, *args: Any, decimals: int = 0, **kwargs: Any) -> None:
        super().__init__(*args, **{"attrs": NUMERIC, "initial_sort_descending": True, **kwargs})
        self.decimals = decimals

    def render(self, value: float) -> str:
        return f"{value:,.{self.decimals}f}"

    def value(self, value: float) -> float:
        return value


def count_link(url: str, count: int) -> str:
    return format_html('<a href="{}">{}</a>', url, intcomma(count))


def requested_format(request: HttpRequest, prefix: str = "") -> str | None:
    file_format = request.GET.get(f"{prefix}export")
    return file_format if file_format in FORMATS else None


def arrange(request: HttpRequest, table: tables.Table, per_page: int = PER_PAGE) -> tables.Table:
    """Sort and page `table` as the URL says."""
    if order := request.GET.getlist(table.prefixed_order_by_field):
        table.order_by = order
    table.request = request
    table.paginate(per_page=per_page)
    table.page = table.paginator.get_page(request.GET.get(table.prefixed_page_field))
    return table


def export(request: HttpRequest, table: tables.Table, title: str) -> HttpResponseBase | None:
    """The whole arranged table as a download, if the URL asks for one."""
    file_format = requested_format(request, table.prefix)
    if file_format is None:
        return None
    header, *rows = table.as_values()
    return download(file_format, Sheet(title, header, rows))


def render_list(
    request: HttpRequest,
    template: str,
    table: tables.Table,
    title: str,
    context: dict[str, Any] | None = None,
    per_page: int = PER_PAGE,
) -> HttpResponseBase:
    """A page with one list, which its template shows with `{% render_table table %}`."""
    arrange(request, table, per_page)
    return export(request, table, title) or render(
        request, template, {"table": table, "title": title, **(context or {})}
    )
