from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django_tables2.rows import BoundRows

from depots.toolkit.listing import NumberColumn
from maintenance.records.models import Record
from maintenance.records.selection import in_date_order, records_by_id

UNBROKEN = {"td": {"class": "text-nowrap"}}


def _by_name(field: str, **options: Any) -> tables.Column:
    return tables.Column(order_by=(f"{field}__key", "pk"), **options)


class RecordTable(tables.Table):
    date = tables.Column(
        linkify=lambda record: reverse("records:detail", args=[record.depot_id, record.pk]),
        attrs=UNBROKEN,
    )
    locomotive = _by_name(
        "locomotive",
        attrs=UNBROKEN,
        linkify=lambda record: reverse(
            "dashboard:locomotive", args=[record.depot_id, record.locomotive_id]
        ),
    )
    component = _by_name("component")
    team = _by_name("team")
    subgroup = _by_name("subgroup")
    content = _by_name("content")
    fault = tables.Column(order_by=("fault", "pk"))
    ticket = tables.Column(order_by=("ticket", "pk"), attrs=UNBROKEN)
    hours = NumberColumn(decimals=1, order_by=("hours", "pk"))

    class Meta:
        order_by = "-date"

    def __init__(self, records: QuerySet[Record], *, voided: bool) -> None:
        self.voided = voided
        super().__init__(records)

    def order_date(self, records: QuerySet[Record], is_descending: bool) -> tuple[QuerySet, bool]:
        return in_date_order(records, voided=self.voided, newest_first=is_descending), True

    @property
    def paginated_rows(self) -> BoundRows:
        ids = list(self.page.object_list.data.values_list("pk", flat=True))
        return BoundRows(records_by_id(ids), self)

    def render_content(self, record: Record) -> str:
        return Truncator(record.content).chars(80)

    def render_fault(self, value: bool) -> str:
        if value:
            return format_html('<span class="tag tag-bad">{}</span>', _("Fault"))
        return format_html('<span class="tag">{}</span>', _("No fault"))
