from typing import Any

import django_tables2 as tables
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots import mileage
from depots.models import Locomotive
from depots.toolkit.columns import NUMERIC, DayColumn, NumberColumn, link, tag
from depots.toolkit.listing import Table


class ReadingTable(Table):
    """Each date opens the form that corrects its row."""

    per_page = 20
    url_name = "planning:reading"

    date = DayColumn(_("Date"))
    km = NumberColumn(verbose_name=_("Meter km"))
    run_km = NumberColumn(verbose_name=_("Km run that day"))
    lifetime = tables.Column(
        verbose_name=_("Lifetime km"), accessor="km", orderable=False, attrs=NUMERIC
    )
    entered_by = tables.Column(verbose_name=_("Entered by"), orderable=False)

    def __init__(self, rows: Any, locomotive: Locomotive, may_edit: bool, **kwargs: Any) -> None:
        super().__init__(rows.select_related("entered_by"), order_by="-date", **kwargs)
        self.may_edit = may_edit
        self.url = reverse(self.url_name, args=[locomotive.depot_id, locomotive.pk])
        self.meter = mileage.odometers(locomotive.depot)[locomotive.pk]

    def render_date(self, record: Any) -> str:
        if not self.may_edit:
            return record.date.isoformat()
        return link(f"{self.url}?entry={record.pk}", record.date)

    def render_lifetime(self, record: Any) -> str:
        return f"{self.value_lifetime(record):,}"

    def value_lifetime(self, record: Any) -> int:
        return self.meter.lifetime(record.date, record.km)


class RepairTable(ReadingTable):
    url_name = "planning:past_repair"

    level = tables.Column(verbose_name=_("Repair level"), order_by="level__key")

    class Meta:
        sequence = ("date", "level", "...")
        exclude = ("run_km",)


class RuleTable(Table):
    model = tables.Column(order_by=("model__key", "rank"))
    level = tables.Column(
        order_by=("level__key", "model__key"),
        linkify=lambda record: reverse("planning:rule", args=[record.depot_id, record.pk]),
    )
    rank = NumberColumn()
    km = NumberColumn()
    tolerance_percent = NumberColumn(decimals=1)
    days = NumberColumn()
    months = NumberColumn()
    pause_days = NumberColumn()
    shop_days = NumberColumn()
    lines = NumberColumn(verbose_name=_("Checklist items"))
    hours = NumberColumn(verbose_name=_("Labour hours"), decimals=1)
    is_example = tables.Column(verbose_name=_("Remark"))

    class Meta:
        order_by = "model"

    def render_is_example(self, value: bool) -> str:
        return tag(_("Example"), "warn") if value else ""
