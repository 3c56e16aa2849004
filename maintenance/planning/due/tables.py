"""The due list's table, which the locomotive's page shares."""

from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import ServiceState
from depots.toolkit.columns import NO_WRAP, NUMERIC, DayColumn, NumberColumn, link
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.planning.due.covering import CoveringOrders
from maintenance.planning.fleet.status import DueItem
from maintenance.planning.fleet.wording import (
    LIMITS,
    STATE,
    STATUSES,
    state_tag,
    status_tag,
    what_is_missing,
)
from maintenance.scheduling.due import Status


def _number(label: Any, accessor: str, decimals: int = 0, **kwargs: Any) -> NumberColumn:
    return NumberColumn(verbose_name=label, accessor=accessor, decimals=decimals, **kwargs)


def _remark(item: DueItem) -> str:
    """Whatever makes its status less certain, or more pressing, than it looks."""
    due, run = item.due, item.standing.mileage
    if due.status == Status.UNKNOWN:
        return what_is_missing(due)
    remarks = []
    if due.days_paused:
        remarks.append(gettext("Days added for storage: %d") % due.days_paused)
    if run and item.rule.km and item.standing.stale:
        remarks.append(gettext("Stale: km read on %s") % run.day)
    if run and item.rule.km and run.assumed:
        remarks.append(gettext("At its model's usual km a day"))
    if (
        due.status == Status.SOON
        and due.km_left is not None
        and due.km_left <= due.rule.tolerance_km
    ):
        remarks.append(gettext("In km tolerance"))
    return " · ".join(remarks)


class DueTable(Table):
    locomotive = tables.Column(
        verbose_name=_("Locomotive"), order_by="locomotive__key", attrs=NO_WRAP
    )
    level = tables.Column(
        verbose_name=_("Repair level"), accessor="due__rule__level", order_by="rule__rank"
    )
    status = tables.Column(verbose_name=_("Status"), accessor="due__status", order_by="urgency")
    km_left = _number(_("Km left"), "due__km_left", initial_sort_descending=False)
    days_left = _number(_("Days left"), "due__days_left", initial_sort_descending=False)
    expected = DayColumn(_("Expected"), accessor="due__expected_date")
    binds = tables.Column(verbose_name=_("Limited by"), accessor="due__binds", attrs=NO_WRAP)
    x = _number("X", "priority__x", 2)
    y = _number(_("Y (share used)"), "priority__y")
    z = _number("Z", "priority__z", 2)
    w = _number("W", "priority__w", 2, attrs={**NUMERIC, "td": {"class": "number fw-bold"}})
    action = tables.Column(
        verbose_name=_("Work order"), orderable=False, empty_values=(), attrs=NO_WRAP
    )

    def __init__(self, items: list[DueItem], access: Access, **kwargs: Any) -> None:
        super().__init__(items, **kwargs)
        self.access, self.orders = access, CoveringOrders(access.depot)

    def _url(self, name: str, *args: Any) -> str:
        return reverse(name, args=[self.access.depot.pk, *args])

    def render_locomotive(self, record: DueItem) -> str:
        locomotive = record.locomotive
        url = self._url("dashboard:locomotive", locomotive.pk)
        if record.standing.state == ServiceState.IN_SERVICE:
            return link(url, locomotive)
        return format_html("{} {}", link(url, locomotive), state_tag(record.standing.state))

    def render_status(self, record: DueItem) -> str:
        status, remark = status_tag(record.due.status), _remark(record)
        if not remark:
            return status
        url = self._url("planning:logbook", record.locomotive.pk)
        return format_html('{} <a class="remark" href="{}">{}</a>', status, url, remark)

    def render_binds(self, value: str) -> str:
        return LIMITS[value]

    def render_y(self, record: DueItem, value: float) -> str:
        return format_html(
            '<progress class="used used-{}" value="{}" aria-hidden="true"></progress> {}',
            record.due.status,
            f"{min(value, 1):.3f}",
            f"{value:.2f}",
        )

    def render_action(self, record: DueItem) -> str:
        if order := self.orders.of(record):
            return link(order.get_absolute_url(), order)
        if not self.access.is_dispatcher or not record.standing.is_present:
            return ""
        query = urlencode({"locomotive": record.locomotive.name, "level": record.due.rule.level})
        url = f"{self._url('planning:order_schedule')}?{query}"
        return format_html('<a class="d-print-none" href="{}">{}</a>', url, _("Schedule"))

    def sheet(self, title: str) -> Sheet:
        """The export has the limits themselves too."""
        header = [
            *(_("Locomotive"), _("Model"), _("Repair level"), _("Status"), _("Last repair")),
            *(_("Due at km"), _("Time limit"), _("Km left"), _("Days left"), _("Expected")),
            *(_("Limited by"), "X", _("Y (share used)"), "Z", "W", _("Lifetime km"), _("Read on")),
            *(_("Stale"), _("Remark"), _("Work order"), STATE),
        ]
        words: dict[Any, str] = {key: str(label) for key, label in (STATUSES | LIMITS).items()}
        words |= {key: str(label) for key, label in ServiceState.choices}
        rows = []
        for item in self.data:
            standing, rule, due, priority = item
            run, order = standing.mileage, self.orders.of(item)
            row = [standing.locomotive.name, rule.model.name, due.rule.level, words[due.status]]
            row += [due.last_repaired, due.due_km, due.due_date, due.km_left, due.days_left]
            row += [due.expected_date, words.get(due.binds), *priority]
            row += [run and run.km, run and run.day, gettext("Stale") if standing.stale else ""]
            rows.append([*row, _remark(item), order, words[standing.state]])
        return Sheet(title, header, rows)


class LimitTable(DueTable):
    """One locomotive's levels, with the limits themselves."""

    last_repair = DayColumn(_("Last repair"), accessor="due__last_repaired")
    due_km = _number(_("Due at km"), "due__due_km")
    due_date = DayColumn(_("Time limit"), accessor="due__due_date")

    class Meta:
        exclude = ("locomotive", "x", "z")
        sequence = ("level", "status", "last_repair", "due_km", "km_left", "due_date", "...")
