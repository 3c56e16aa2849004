"""The due list's table, which the locomotive's page shares."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django.apps import apps
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_tables2.data import TableListData
from django_tables2.rows import BoundRow

from depots.access import Access
from depots.toolkit.listing import NUMERIC, NumberColumn
from maintenance.planning.fleet.status import DueItem
from maintenance.planning.fleet.wording import LIMITS, STATUSES, status_tag, what_is_missing
from maintenance.scheduling.due import Status

EMPTY = "—"
NO_WRAP = {"td": {"class": "text-nowrap"}}


class QuickSort(TableListData):
    """Sorts thousands of rows by plain keys, with empty cells last in either direction."""

    data: list[Any]

    def order_by(self, aliases: Any) -> None:
        for alias in reversed(aliases):
            key = self.table.sort_key(alias.bare)
            known = [row for row in self.data if key(row) is not None]
            empty = [row for row in self.data if key(row) is None]
            self.data = sorted(known, key=key, reverse=alias.is_descending) + empty


class QuickRow(BoundRow):
    """The library inspects a signature and resolves a path for each cell, at twice the cost."""

    def get_cell(self, name: str) -> Any:
        return self.table.cells[name](self.record)


def _number(label: Any, accessor: str, decimals: int = 0, **kwargs: Any) -> NumberColumn:
    return NumberColumn(verbose_name=label, accessor=accessor, decimals=decimals, **kwargs)


def _is_in_tolerance(item: DueItem) -> bool:
    return item.due.km_left is not None and item.due.km_left <= item.due.rule.tolerance_km


def _getter(column: Any) -> Callable[[DueItem], Any]:
    return attrgetter(column.accessor.replace("__", "."))


class DayColumn(tables.Column):
    def __init__(self, label: Any, accessor: str) -> None:
        super().__init__(verbose_name=label, accessor=accessor, attrs=NO_WRAP)

    def render(self, value: dt.date) -> str:
        return value.isoformat()


class DueTable(tables.Table):
    locomotive = tables.Column(verbose_name=_("Locomotive"), attrs=NO_WRAP)
    level = tables.Column(verbose_name=_("Repair level"), accessor="due__rule__level")
    status = tables.Column(verbose_name=_("Status"), accessor="due__status")
    km_left = _number(_("Km left"), "due__km_left", initial_sort_descending=False)
    days_left = _number(_("Days left"), "due__days_left", initial_sort_descending=False)
    expected = DayColumn(_("Expected"), "due__expected_date")
    binds = tables.Column(verbose_name=_("Limited by"), accessor="due__binds", attrs=NO_WRAP)
    x = _number("X", "priority__x", 2)
    y = tables.Column(
        verbose_name=_("Y (share used)"),
        accessor="priority__y",
        attrs=NUMERIC,
        initial_sort_descending=True,
    )
    z = _number("Z", "priority__z", 2)
    w = _number("W", "priority__w", 2, attrs={**NUMERIC, "td": {"class": "number fw-bold"}})
    action = tables.Column(
        verbose_name=_("Work order"), orderable=False, empty_values=(), attrs=NO_WRAP
    )

    def __init__(self, items: list[DueItem], access: Access, **kwargs: Any) -> None:
        super().__init__(QuickSort(items), **kwargs)
        self.access = access

    @cached_property
    def paginated_rows(self) -> list[QuickRow]:
        return [QuickRow(row.record, self) for row in super().paginated_rows]

    @cached_property
    def cells(self) -> dict[str, Callable[[DueItem], Any]]:
        """A column's `render_` method takes the item; without one, its column takes the value."""

        def of_value(column: Any) -> Callable[[DueItem], Any]:
            value_of, render = _getter(column), column.column.render
            return lambda item: EMPTY if (value := value_of(item)) is None else render(value)

        return {
            column.name: getattr(self, f"render_{column.name}", None) or of_value(column)
            for column in self.columns
        }

    def sort_key(self, name: str) -> Callable[[DueItem], Any]:
        special: dict[str, Callable[[DueItem], Any]] = {
            "locomotive": attrgetter("locomotive.key"),
            "level": attrgetter("rule.rank"),
            "status": DueItem.urgency,
        }
        return special.get(name) or _getter(self.columns[name])

    def _url(self, name: str, *args: Any) -> str:
        return reverse(name, args=[self.access.depot.pk, *args])

    def render_locomotive(self, record: DueItem) -> str:
        locomotive = record.locomotive
        url = self._url("dashboard:locomotive", locomotive.pk)
        return format_html('<a href="{}">{}</a>', url, locomotive)

    def render_status(self, record: DueItem) -> str:
        standing, tag = record.standing, status_tag(record.due.status)
        if record.due.status == Status.UNKNOWN:
            remark = what_is_missing(record.due)
        elif standing.stale and standing.mileage and record.rule.km:
            remark = gettext("Stale: km read on %s") % standing.mileage.day
        elif standing.mileage and standing.mileage.assumed and record.rule.km:
            remark = gettext("At its model's usual km a day")
        elif record.due.status == Status.SOON and _is_in_tolerance(record):
            remark = gettext("In km tolerance")
        else:
            return tag
        url = self._url("planning:logbook", record.locomotive.pk)
        return format_html('{} <a class="remark" href="{}">{}</a>', tag, url, remark)

    def render_binds(self, record: DueItem) -> str:
        return LIMITS.get(record.due.binds, EMPTY)

    def render_y(self, record: DueItem) -> str:
        if (value := record.priority.y) is None:
            return EMPTY
        return format_html(
            '<progress class="used used-{}" value="{}" aria-hidden="true"></progress> {}',
            record.due.status,
            f"{min(value, 1):.3f}",
            f"{value:.2f}",
        )

    def render_action(self, record: DueItem) -> str:
        if order := self._covering_order(record):
            return format_html('<a href="{}">{}</a>', order.get_absolute_url(), order)
        if not self.access.is_dispatcher:
            return ""
        query = urlencode({"locomotive": record.locomotive.name, "level": record.due.rule.level})
        url = f"{self._schedule_url}?{query}"
        return format_html('<a class="d-print-none" href="{}">{}</a>', url, _("Schedule"))

    @cached_property
    def _schedule_url(self) -> str:
        return self._url("planning:order_schedule")

    def _covering_order(self, item: DueItem) -> Any:
        """The open scheduled repair that will reset this level, if there is one."""
        orders = self._open_repairs.get(item.locomotive.pk, [])
        return next((order for order in orders if item.is_reset_by(order.level_id)), None)

    @cached_property
    def _open_repairs(self) -> dict[int, list[Any]]:
        # Work orders import this package, so their model is looked up rather than imported.
        orders: Any = apps.get_model("planning", "WorkOrder").objects
        shown = {row.record.locomotive.pk for row in self.paginated_rows}
        found = defaultdict(list)
        for order in (
            orders.open().scheduled().filter(locomotive__in=shown).order_by("planned_date")
        ):
            found[order.locomotive_id].append(order)
        return found

    def as_values(self, exclude_columns: Any = None) -> Iterator[list[Any]]:
        """The export has the limits themselves too, and skips the page's markup."""
        yield [
            *(_("Locomotive"), _("Model"), _("Repair level"), _("Status"), _("Last repair")),
            *(_("Due at km"), _("Time limit"), _("Km left"), _("Days left"), _("Expected")),
            *(_("Limited by"), "X", "Y", "Z", "W", _("Lifetime km"), _("Read on"), _("Stale")),
        ]
        words = {key: str(label) for key, label in (STATUSES | LIMITS).items()}
        for standing, rule, due, priority in self.data.data:
            run = standing.mileage
            yield [
                *(standing.locomotive.name, rule.model.name, due.rule.level, words[due.status]),
                *(due.last_repaired, due.due_km, due.due_date, due.km_left),
                *(due.days_left, due.expected_date, words.get(due.binds)),
                *(factor and round(factor, 4) for factor in priority),
                *(run and run.km, run and run.day, gettext("Stale") if standing.stale else ""),
            ]


class LimitTable(DueTable):
    """One locomotive's levels, with the limits themselves."""

    last_repair = DayColumn(_("Last repair"), "due__last_repaired")
    due_km = _number(_("Due at km"), "due__due_km")
    due_date = DayColumn(_("Time limit"), "due__due_date")

    class Meta:
        exclude = ("locomotive", "x", "z")
        sequence = ("level", "status", "last_repair", "due_km", "km_left", "due_date", "...")
