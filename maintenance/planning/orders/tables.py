from typing import Any

import django_tables2 as tables
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now
from django.template.loader import render_to_string
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.toolkit.listing import NumberColumn
from maintenance.planning.orders.models import Stay, WorkOrder

ONE_LINE = {"td": {"class": "text-nowrap"}}


def _moment() -> tables.Column:
    return tables.DateTimeColumn(format="Y-m-d H:i", attrs=ONE_LINE)


class OrderTable(tables.Table):
    number = tables.Column(linkify=True, attrs=ONE_LINE, initial_sort_descending=True)
    locomotive = tables.Column(order_by=("locomotive__key", "number"), attrs=ONE_LINE)
    kind = tables.Column(order_by=("kind", "number"), attrs=ONE_LINE)
    subject = tables.Column(
        _("Work to do"),
        order_by=("level__key", "component__key", "number"),
        attrs={"td": {"class": "order-subject"}},
    )
    teams = tables.Column(_("Team"), empty_values=(), orderable=False)
    state = tables.Column(order_by=("state", "number"))
    raised_at = tables.DateTimeColumn(format="Y-m-d", attrs=ONE_LINE)
    planned_date = tables.Column(attrs=ONE_LINE)
    first_planned_date = tables.Column(_("First planned for"), attrs=ONE_LINE)
    started_on = tables.Column(attrs=ONE_LINE)
    finished_at = _moment()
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
        return Truncator(value).chars(80)

    def render_teams(self, record: WorkOrder) -> str:
        teams = dict.fromkeys(str(task.team) for task in record.tasks.all() if task.team)
        return gettext("%d teams") % len(teams) if len(teams) > 1 else next(iter(teams), "—")

    def render_state(self, record: WorkOrder) -> str:
        return render_to_string("planning/orders/state.html", {"order": record})


class StayTable(tables.Table):
    locomotive = tables.Column(order_by=("locomotive__key", "came_in_at"), attrs=ONE_LINE)
    order = tables.Column(linkify=True, order_by="order__number")
    came_in_at = _moment()
    released_at = _moment()
    hours = NumberColumn(_("Hours out of service"), decimals=1)
    released_by = tables.Column(order_by=("released_by__name", "released_by__username"))

    class Meta:
        order_by = "-came_in_at"
        empty_text = _("No locomotive was out of service in this period.")

    def __init__(self, stays: QuerySet[Stay]) -> None:
        super().__init__(
            stays.select_related("locomotive", "released_by", "order__level", "order__component")
        )

    def render_order(self, value: WorkOrder) -> str:
        return f"{value} {Truncator(value.subject).chars(60)}"

    def value_came_in_at(self, value: Any) -> Any:
        return value

    value_released_at = value_came_in_at

    def order_hours(self, stays: QuerySet[Stay], descending: bool) -> tuple[QuerySet[Stay], bool]:
        length = Coalesce("released_at", Now()) - F("came_in_at")
        return stays.order_by(length.desc() if descending else length.asc()), True
