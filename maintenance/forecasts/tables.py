import datetime as dt
from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Depot
from depots.toolkit.columns import (
    NO_WRAP,
    NUMERIC,
    ActionColumn,
    DayColumn,
    NameColumn,
    NumberColumn,
    ShareColumn,
    TypedColumn,
    clipped,
    count_link,
    link,
)
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from depots.toolkit.tags import percent
from maintenance.analysis.profiles import label
from maintenance.forecasts.rows import ForecastRows
from maintenance.forecasts.units import Units
from maintenance.forecasts.watch import RECENT_DAYS, Watched
from maintenance.forecasts.wording import interval_text
from maintenance.mining.forecasting.backtest import Window
from maintenance.records.selection import records_url

BAR_WIDTH = 120


def faults_url(depot: Depot, first: dt.date | None, last: dt.date, **names: Any) -> str:
    dates = {"from": first, "to": last} if first else {"to": last}
    return records_url(depot, {**names, "fault": True, **dates})


class ForecastTable(Table):
    expected = NumberColumn(_("Expected faults"), decimals=1)
    range = tables.Column(
        _("80% range"),
        accessor="low",
        orderable=False,
        exclude_from_export=True,
        attrs=NO_WRAP,
    )
    low = tables.Column(_("Low"), visible=False, orderable=False)
    high = tables.Column(_("High"), visible=False, orderable=False)
    hours = NumberColumn(_("Labour hours"), decimals=1)
    recent = NumberColumn()
    faults = NumberColumn(_("Faults so far"))
    contents = tables.Column(_("Usual repair contents"), orderable=False)

    def __init__(self, rows: ForecastRows) -> None:
        attributes = rows.result.units.attributes
        names = [(name, NameColumn(label(name), accessor=f"names__{name}")) for name in attributes]
        recent = NumberColumn(gettext("Last %d days") % rows.result.days)
        super().__init__(
            rows,
            extra_columns=[*names, ("recent", recent)],
            sequence=(*attributes, "..."),
            exclude=() if "hours" in rows.numbers else ("hours",),
            order_by="-expected",
            empty_text=gettext("No path with a fault matches these filters."),
        )

    def render_expected(self, value: float) -> str:
        return format_html("<strong>{}</strong>", f"{value:,.{1 if value >= 1 else 2}f}")

    def render_range(self, record: dict[str, Any]) -> str:
        def x(name: str) -> int:
            return 4 + round(min(record[name] / self.data.widest, 1) * (BAR_WIDTH - 8))

        return format_html(
            '<svg class="range" width="{}" height="14" aria-hidden="true">'
            '<path d="M{} 7H{}"/><circle cx="{}" cy="7" r="3.5"/></svg> {}',
            *(BAR_WIDTH, x("low"), x("high"), x("expected")),
            interval_text(record["low"], record["high"]),
        )

    def render_recent(self, value: int, record: dict[str, Any]) -> str:
        return self._link(value, record, self.data.recent_from)

    def render_faults(self, value: int, record: dict[str, Any]) -> str:
        return self._link(value, record, None)

    def render_contents(self, value: list[str]) -> str:
        return clipped(" · ".join(value)) if value else self.default

    def sheet(self, title: str) -> Sheet:
        """Straight from the rows: going through each cell's column takes seconds on a long list."""
        columns = [one for one in self.columns.iterall() if not one.column.exclude_from_export]
        rows = (row | row["names"] | {"contents": "; ".join(row["contents"])} for row in self.data)
        names = [column.name for column in columns]
        header = [column.header for column in columns]
        return Sheet(title, header, [[row[name] for name in names] for row in rows])

    def _link(self, count: int, record: dict[str, Any], first: dt.date | None) -> str:
        result = self.data.result
        return count_link(
            faults_url(result.units.depot, first, result.as_of, **record["ids"]), count
        )


class WatchTable(Table):
    rank = tables.Column(_("Rank"), attrs=NUMERIC)
    locomotive = tables.Column(_("Locomotive"), attrs={"td": {"class": "text-nowrap fw-semibold"}})
    expected = NumberColumn(_("Expected faults"), decimals=1)
    chance = ShareColumn(_("Chance of a fault"))
    component = TypedColumn(_("Likeliest component"))
    component_share = tables.Column(_("Its share"), visible=False)
    recent_faults = NumberColumn()
    last_fault = DayColumn(_("Last fault"))
    reason = tables.Column(_("Why"), orderable=False, attrs={"th": {"class": "reason"}})
    inspect = ActionColumn(_("Action"))

    def __init__(self, watched: list[Watched], depot: Depot) -> None:
        self.depot = depot
        super().__init__(
            watched,
            extra_columns=[("recent_faults", NumberColumn(gettext("Last %d days") % RECENT_DAYS))],
            order_by="rank",
        )

    def render_locomotive(self, record: Watched) -> str:
        url = reverse("dashboard:locomotive", args=[self.depot.pk, record.locomotive_id])
        return link(url, record.locomotive)

    def render_component(self, record: Watched) -> str:
        share = percent(record.component_share)
        return format_html('{} <span class="hint">({})</span>', record.component, share)

    def render_recent_faults(self, record: Watched) -> str:
        url = faults_url(
            self.depot, record.recent_from, record.as_of, locomotive=record.locomotive_id
        )
        return count_link(url, record.recent_faults)

    def render_last_fault(self, record: Watched) -> str:
        url = faults_url(self.depot, None, record.as_of, locomotive=record.locomotive_id)
        return link(url, record.last_fault)

    def render_inspect(self, record: Watched) -> str:
        query = {
            "kind": "inspection",
            "locomotive": record.locomotive,
            "component": record.component or "",
            "description": record.inspection_note,
        }
        return format_html(
            '<a class="btn btn-sm btn-outline-primary" href="{}?{}">{}'
            '<span class="visually-hidden"> {}</span></a>',
            reverse("planning:order_new", args=[self.depot.pk]),
            urlencode(query),
            gettext("Raise an inspection"),
            record.locomotive,
        )


class WindowTable(Table):
    first = DayColumn(_("From"))
    last = DayColumn(_("To"))
    all_faults = NumberColumn(_("Faults"), linkify=lambda record: record["url"])
    faults = NumberColumn(_("Of them, where there had been one before"))
    expected = NumberColumn(_("Forecast"))
    all_time_expected = NumberColumn(_("All-time counts"))
    deviance = NumberColumn(_("Forecast's error"))
    all_time_deviance = NumberColumn(_("All-time counts' error"))
    coverage = ShareColumn(_("Within range"))

    def __init__(self, windows: list[Window], units: Units) -> None:
        rows = []
        for window in windows:
            first, last = map(dt.date.fromordinal, (window.first, window.last))
            row = {name: getattr(window, name, None) for name in self.base_columns}
            row["all_faults"] = int(units.log.between(window.first, window.last).sum())
            url = faults_url(units.depot, first, last)
            rows.append(row | {"first": first, "last": last, "url": url})
        super().__init__(rows, order_by="-first")
