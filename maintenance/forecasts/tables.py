import datetime as dt
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Depot
from depots.toolkit.listing import NUMERIC, NumberColumn, count_link
from depots.toolkit.tags import or_unassigned, percent
from maintenance.analysis.profiles import label
from maintenance.forecasts.rows import ForecastRows
from maintenance.forecasts.watch import RECENT_DAYS, Watched
from maintenance.forecasts.wording import interval_text
from maintenance.mining.forecasting.backtest import Window
from maintenance.records.selection import records_url

BAR_WIDTH = 120


def faults_url(depot: Depot, first: dt.date | None, last: dt.date, **names: Any) -> str:
    dates = {"from": first, "to": last} if first else {"to": last}
    return records_url(depot, {**names, "fault": True, **dates})


def _bare(table: tables.Table, value: Any) -> Any:
    """What an export shows, where the page shows markup."""
    return value


class NameColumn(tables.Column):
    empty_values = ()

    def render(self, value: str | None) -> str:
        return or_unassigned(value)


class ShareColumn(NumberColumn):
    def render(self, value: float) -> str:
        return ">99%" if 0.995 <= value < 1 else percent(value)


class ForecastTable(tables.Table):
    expected = NumberColumn(_("Expected faults"), decimals=1)
    range = tables.Column(
        _("80% range"),
        accessor="low",
        orderable=False,
        exclude_from_export=True,
        attrs={"td": {"class": "text-nowrap"}},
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
        return " · ".join(Truncator(text).chars(30) for text in value) or self.default

    def as_values(self, exclude_columns: Any = None) -> Iterator[list[Any]]:
        """Straight from the rows: going through each cell's column takes seconds on a long list."""
        columns = [one for one in self.columns.iterall() if not one.column.exclude_from_export]
        yield [str(column.header) for column in columns]
        names = [column.name for column in columns]
        for row in self.data:
            cells = row | row["names"] | {"contents": "; ".join(row["contents"])}
            yield [cells[name] for name in names]

    def _link(self, count: int, record: dict[str, Any], first: dt.date | None) -> str:
        result = self.data.result
        return count_link(
            faults_url(result.units.depot, first, result.as_of, **record["ids"]), count
        )


class WatchTable(tables.Table):
    rank = tables.Column(_("Rank"), attrs=NUMERIC)
    locomotive = tables.Column(_("Locomotive"), attrs={"td": {"class": "text-nowrap fw-semibold"}})
    expected = NumberColumn(_("Expected faults"), decimals=1)
    chance = ShareColumn(_("Chance of a fault"))
    component = tables.Column(_("Likeliest component"))
    component_share = tables.Column(_("Its share"), visible=False)
    recent_faults = NumberColumn()
    last_fault = tables.Column(_("Last fault"), attrs={"td": {"class": "text-nowrap"}})
    reason = tables.Column(_("Why"), orderable=False, attrs={"th": {"class": "reason"}})
    inspect = tables.Column(
        _("Action"),
        accessor="locomotive_id",
        orderable=False,
        exclude_from_export=True,
        attrs={"cell": {"class": "d-print-none"}},
    )

    value_locomotive = value_component = value_recent_faults = value_last_fault = _bare

    def __init__(self, watched: list[Watched], depot: Depot) -> None:
        self.depot = depot
        super().__init__(
            watched,
            extra_columns=[("recent_faults", NumberColumn(gettext("Last %d days") % RECENT_DAYS))],
            order_by="rank",
        )

    def render_locomotive(self, record: Watched) -> str:
        url = reverse("dashboard:locomotive", args=[self.depot.pk, record.locomotive_id])
        return format_html('<a href="{}">{}</a>', url, record.locomotive)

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
        return format_html('<a href="{}">{}</a>', url, record.last_fault)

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


class DayColumn(tables.Column):
    def render(self, value: int) -> dt.date:
        return dt.date.fromordinal(value)


class WindowTable(tables.Table):
    first = DayColumn(_("From"))
    last = DayColumn(_("To"))
    faults = NumberColumn(_("Faults"))
    expected = NumberColumn(_("Forecast"))
    all_time_expected = NumberColumn(_("All-time counts"))
    deviance = NumberColumn(_("Forecast's error"))
    all_time_deviance = NumberColumn(_("All-time counts' error"))
    coverage = ShareColumn(_("Within range"))

    value_faults = _bare

    def __init__(self, windows: list[Window], depot: Depot) -> None:
        self.depot = depot
        super().__init__(windows, order_by="-first")

    def render_faults(self, record: Window) -> str:
        first, last = map(dt.date.fromordinal, (record.first, record.last))
        return count_link(faults_url(self.depot, first, last), record.faults)
