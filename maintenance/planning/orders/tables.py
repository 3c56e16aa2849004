import datetime as dt
from typing import Any

import django_tables2 as tables
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now
from django.template.loader import render_to_string
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import NO_WRAP, ActionColumn, MomentColumn, NumberColumn, clipped, link
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.planning.orders.export import orders_sheet
from maintenance.planning.orders.models import Stay, WorkOrder


class OrderTable(Table):
    number = tables.Column(linkify=True, attrs=NO_WRAP, initial_sort_descending=True)
    locomotive = tables.Column(order_by=("locomotive__key", "number"), attrs=NO_WRAP)
    kind = tables.Column(order_by=("kind", "number"), attrs=NO_WRAP)
    subject = tables.Column(
        _("Work to do"),
        order_by=("level__key", "component__key", "number"),
        attrs={"td": {"class": "order-subject"}},
    )
    teams = tables.Column(_("Team"), empty_values=(), orderable=False)
    state = tables.Column(order_by=("state", "number"))
    raised_at = MomentColumn()
    planned_date = tables.Column(attrs=NO_WRAP)
    first_planned_date = tables.Column(_("First planned for"), attrs=NO_WRAP)
    started_on = tables.Column(attrs=NO_WRAP)
    finished_at = MomentColumn()
    rejections = NumberColumn()

    class Meta:
        order_by = "-number"
        attrs = {"class": "table small"}

    def __init__(self, orders: QuerySet[WorkOrder], view: str, *, open_only: bool) -> None:
        shown = {
            "plan": {"first_planned_date", "started_on"},
            "acceptance": {"finished_at", "rejections"},
        }.get(view, {"raised_at", "planned_date" if open_only else "finished_at"})
        optional = {"raised_at", "planned_date", "first_planned_date", "started_on"}
        related = ("locomotive", "component", "level", "tasks__team")
        super().__init__(
            orders.prefetch_related(*related),
            exclude=(optional | {"finished_at", "rejections"}) - shown,
        )

    def render_number(self, record: WorkOrder) -> str:
        return str(record)

    def render_subject(self, value: str) -> str:
        return clipped(value)

    def render_teams(self, record: WorkOrder) -> str:
        teams = dict.fromkeys(str(task.team) for task in record.tasks.all() if task.team)
        return clipped("; ".join(teams)) if teams else self.default

    def render_state(self, record: WorkOrder) -> str:
        return render_to_string("planning/orders/state.html", {"order": record})

    def sheet(self, title: str) -> Sheet:
        return orders_sheet(self.data.data.prefetch_related(None))


class StayTable(Table):
    locomotive = tables.Column(order_by=("locomotive__key", "came_in_at"), attrs=NO_WRAP)
    order = tables.Column(linkify=True, order_by="order__number")
    bay = tables.Column()
    came_in_at = MomentColumn()
    promised_at = MomentColumn()
    released_at = MomentColumn()
    hours = NumberColumn(_("Hours out of service"), decimals=1)
    within = NumberColumn(_("Of them, in this period"), accessor="hours", orderable=False)
    released_by = tables.Column(order_by=("released_by__name", "released_by__username"))
    change = ActionColumn(_("Action"))

    class Meta:
        order_by = "-came_in_at"
        empty_text = _("No locomotive was out of service in this period.")

    def __init__(
        self,
        stays: QuerySet[Stay],
        period: tuple[dt.datetime, dt.datetime] | None,
        *,
        may_change: bool,
    ):
        super().__init__(
            stays.select_related("locomotive", "released_by", "order__level", "order__component"),
            exclude=["within"] * (not period) + ["change"] * (not may_change),
        )
        self.period: Any = period

    def render_change(self, record: Stay) -> str:
        return link(record.get_absolute_url(), gettext("Correct"))

    def render_released_by(self, record: Stay) -> str:
        return record.released_for or str(record.released_by)

    def value_within(self, record: Stay) -> float:
        return record.hours_between(*self.period)

    def render_within(self, record: Stay) -> str:
        return f"{self.value_within(record):,.1f}"

    def render_order(self, value: WorkOrder) -> str:
        return clipped(f"{value} {value.subject}")

    def order_hours(self, stays: QuerySet[Stay], descending: bool) -> tuple[QuerySet[Stay], bool]:
        length = Coalesce("released_at", Now()) - F("came_in_at")
        return stays.order_by(length.desc() if descending else length.asc()), True
