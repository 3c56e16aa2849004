"""The kinds of column and cell that lists share. `render` is for the page, `value` for exports."""

from typing import Any

import django_tables2 as tables
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils import timezone
from django.utils.html import format_html

from depots.toolkit.tags import or_unassigned

NUMERIC = {"cell": {"class": "number"}}
NO_WRAP = {"td": {"class": "text-nowrap"}}


class TypedColumn(tables.Column):
    """Exports its value itself, whatever the page makes of it."""

    usual_options: dict[str, Any] = {}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **self.usual_options | options)

    def value(self, value: Any) -> Any:
        return value


class NumberColumn(TypedColumn):
    usual_options = {"attrs": NUMERIC, "initial_sort_descending": True}

    def __init__(self, *args: Any, decimals: int = 0, **options: Any) -> None:
        super().__init__(*args, **options)
        self.decimals = decimals

    def render(self, value: float) -> str:
        return f"{value:,.{self.decimals}f}"


class ShareColumn(NumberColumn):
    def render(self, value: float) -> str:
        text = f"{value:.{self.decimals}%}"
        if value < 1 and text.startswith("100"):
            return f">{1 - 0.01 / 10**self.decimals:.{self.decimals}%}"
        return text


class DayColumn(TypedColumn):
    usual_options = {"attrs": NO_WRAP}

    def render(self, value: Any) -> str:
        return value.isoformat()


class MomentColumn(TypedColumn):
    usual_options = {"attrs": NO_WRAP, "initial_sort_descending": True}

    def render(self, value: Any) -> str:
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"


class NameColumn(tables.Column):
    empty_values = ()

    def render(self, value: str | None) -> str:
        return or_unassigned(value)


class ActionColumn(TypedColumn):
    """Buttons, which are of no use on paper or in a file."""

    usual_options = {
        "orderable": False,
        "empty_values": (),
        "exclude_from_export": True,
        "attrs": {"cell": {"class": "d-print-none"}},
    }


def link(url: str, text: Any) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def count_link(url: str, count: int) -> str:
    return link(url, intcomma(count))


def tag(text: Any, tone: str = "") -> str:
    return format_html('<span class="tag{}">{}</span>', f" tag-{tone}" if tone else "", text)


def clipped(text: Any) -> str:
    """A long text takes two lines on the screen, and is whole on paper and in exports."""
    return format_html('<span class="clipped" title="{0}">{0}</span>', text)
