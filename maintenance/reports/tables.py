from typing import Any

import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import NO_WRAP, NameColumn, NumberColumn, ShareColumn, count_link, link
from depots.toolkit.listing import Table
from maintenance.reports import measures
from maintenance.reports.measures import Measure
from maintenance.reports.report import ComponentShare, ModelRates, Report

ROWS_PER_PAGE = 15
TRENDS = {1: _("Wears out"), 0: _("No clear trend"), -1: _("Fails early")}


class _MeasureColumn(NumberColumn):
    def __init__(self, measure: Measure) -> None:
        super().__init__(measure.title)
        self.key = measure.key

    def render(self, record: dict[str, Any]) -> str:  # type: ignore[override]
        cell = record["cells"][self.key]
        return link(cell.url, cell.shown) if cell.url else cell.shown


class MonthTable(Table):
    title, per_page = _("By month"), ROWS_PER_PAGE

    month = tables.Column(_("Month"), attrs=NO_WRAP)

    class Meta:
        attrs = {"class": "table measures"}

    def __init__(self, report: Report, shown: list[Measure]) -> None:
        rows = []
        for span in report.months:
            cells = {measure.key: measure.of(span) for measure in shown}
            month = f"{span.first:%Y-%m}"
            if not span.is_whole_month:
                month += f" ({span.first.day}–{span.last.day})"
            rows.append({"month": month, "cells": cells} | {k: c.value for k, c in cells.items()})
        columns = [(measure.key, _MeasureColumn(measure)) for measure in shown]
        super().__init__(rows, extra_columns=columns, order_by="-month", prefix="months-")


class ModelTable(Table):
    title, per_page = _("By model"), ROWS_PER_PAGE

    name = NameColumn(_("Model"))
    locomotives = NumberColumn(_("Locomotives"))
    faults = NumberColumn(measures.FAULTS.title, accessor="faults__total")
    unplanned = NumberColumn(measures.UNPLANNED.title, accessor="unplanned__total")
    km = NumberColumn(measures.KM.title, accessor="faults__km")
    fault_rate = NumberColumn(measures.FAULT_RATE.title, accessor="faults__rate", decimals=2)
    unplanned_rate = NumberColumn(
        measures.UNPLANNED_RATE.title, accessor="unplanned__rate", decimals=2
    )

    class Meta:
        prefix = "models-"
        order_by = "-fault_rate"

    def render_faults(self, record: ModelRates) -> str:
        return count_link(record.faults.url, record.faults.total)

    def render_unplanned(self, record: ModelRates) -> str:
        return count_link(record.unplanned.url, record.unplanned.total)


class ComponentTable(Table):
    title, per_page = _("By component"), ROWS_PER_PAGE

    rank = NumberColumn(_("Rank"), initial_sort_descending=False)
    name = NameColumn(_("Component"))
    faults = NumberColumn(_("Faults"))
    share = ShareColumn(_("Share of faults"), decimals=1)
    cumulative = ShareColumn(_("Running share"), decimals=1)

    def __init__(self, report: Report) -> None:
        super().__init__(report.components, prefix="components-")
        self.report = report

    def render_faults(self, record: ComponentShare) -> str:
        return count_link(self.report.faults_url(component=record.pk), record.faults)


class LifeTable(Table):
    """Its rows are those of `views.life_rows`."""

    title, per_page = _("Component lives"), ROWS_PER_PAGE

    name = tables.Column(_("Component"), linkify=lambda record: record["url"])
    b10 = NumberColumn(_("B10 life"), initial_sort_descending=False)
    b10_low = NumberColumn(_("B10, at least"))
    b10_high = NumberColumn(_("B10, at most"))
    shape = NumberColumn(_("Shape β"), decimals=2)
    scale = NumberColumn(_("Scale η"))
    trend = tables.Column(_("Pattern"), initial_sort_descending=True)
    faults = NumberColumn(_("Faults"), linkify=lambda record: record["faults_url"])
    failures = NumberColumn(_("Lives that ended"))
    running = NumberColumn(_("Still running"))
    unit = tables.Column(_("Unit"), orderable=False)

    def render_trend(self, value: int) -> str:
        return str(TRENDS[value])
