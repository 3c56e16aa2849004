from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_tables2.rows import BoundRows

from depots.toolkit.columns import NO_WRAP, DayColumn, NumberColumn, clipped, tag
from depots.toolkit.listing import Table, requested_format
from depots.toolkit.spreadsheets import Sheet
from maintenance.records.export import records_sheet
from maintenance.records.models import Record
from maintenance.records.selection import in_date_order, records_by_id


def _by_name(field: str, **options: Any) -> tables.Column:
    return tables.Column(order_by=(f"{field}__key", "pk"), **options)


class RecordTable(Table):
    date = DayColumn(
        linkify=lambda record: reverse("records:detail", args=[record.depot_id, record.pk]),
    )
    locomotive = _by_name(
        "locomotive",
        attrs=NO_WRAP,
        linkify=lambda record: reverse(
            "dashboard:locomotive", args=[record.depot_id, record.locomotive_id]
        ),
    )
    component = _by_name("component")
    team = _by_name("team")
    subgroup = _by_name("subgroup")
    content = _by_name("content", empty_values=())
    fault = tables.Column(order_by=("fault", "pk"))
    work_class = tables.Column(order_by=("work_class", "pk"), attrs=NO_WRAP)
    ticket = tables.Column(order_by=("ticket", "pk"), attrs=NO_WRAP)
    hours = NumberColumn(decimals=1, order_by=("hours", "pk"))

    class Meta:
        order_by = "-date"

    def __init__(self, records: QuerySet[Record], *, voided: bool, **options: Any) -> None:
        self.voided = voided
        super().__init__(records, **options)

    def order_date(self, records: QuerySet[Record], is_descending: bool) -> tuple[QuerySet, bool]:
        return in_date_order(records, voided=self.voided, newest_first=is_descending), True

    @property
    def paginated_rows(self) -> BoundRows:
        ids = list(self.page.object_list.data.values_list("pk", flat=True))
        return BoundRows(records_by_id(ids), self)

    def render_content(self, record: Record) -> str:
        return clipped(record.summary) if record.summary else self.default

    def render_fault(self, value: bool) -> str:
        return tag(_("Fault"), "bad") if value else tag(_("No fault"))

    def sheet(self, title: str) -> Sheet:
        as_text = requested_format(self.request, self.prefix) == "csv"
        return records_sheet(self.data.data, dates_as_text=as_text)._replace(title=title)
