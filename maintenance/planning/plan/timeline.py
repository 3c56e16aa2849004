"""Lays a plan out for its picture. Positions are percentages of the width, as SVG takes them."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from depots.models import Locomotive
from maintenance.planning.plan.capacity import each_day
from maintenance.planning.plan.load import BAYS, Load, resource_name
from maintenance.planning.plan.models import PlannedRepair, Shortfall

LOAD_HEIGHT = 22  # pixels for a resource in full use
EVERY_DAY_NUMBERED = 45  # days; a longer timeline has room for Mondays only


class Span(NamedTuple):
    x: str
    width: str


class Day(NamedTuple):
    date: dt.date
    span: Span
    middle: str
    working: bool
    numbered: bool
    starts_month: bool


class Column(NamedTuple):
    day: Day
    used: float
    y: int
    height: int
    over: bool


class LoadRow(NamedTuple):
    resource: str
    name: str
    available: float | None
    reserve_height: int
    columns: list[Column]


class Bar(NamedTuple):
    repair: PlannedRepair
    span: Span
    label_x: str
    label_before: bool
    slack: Span | None  # from coming in to the limit, or from the limit to coming in
    limit_x: str | None


@dataclass
class Row:
    locomotive: Locomotive
    bars: list[Bar] = field(default_factory=list)
    unplaced: list[tuple[Shortfall, Span]] = field(default_factory=list)


class Timeline:
    def __init__(self, first: dt.date, last: dt.date, load: Load) -> None:
        self.first, self.last, self.load = first, last, load
        dates = each_day(first, last)
        self.length = len(dates)
        self.days = [
            Day(
                date,
                self._span(date, date),
                self._at(date, 0.5),
                load.shop.calendar.works_on(date),
                self.length <= EVERY_DAY_NUMBERED or date.weekday() == 0,
                (date.day == 1 and (last - date).days > 3) or (date == first and date.day < 24),
            )
            for date in dates
        ]

    def load_rows(self, team_names: Mapping[str, str]) -> list[LoadRow]:
        shop = self.load.shop
        unlimited = [
            team
            for team in team_names
            if team not in shop.team_hours
            and any(self.load.used(team, day.date) for day in self.days)
        ]
        return [
            self._load_row(resource, resource_name(resource, team_names))
            for resource in [BAYS, *shop.team_hours, *unlimited]
        ]

    def rows(self, repairs: Iterable[PlannedRepair], shortfalls: Iterable[Shortfall]) -> list[Row]:
        """A row for each locomotive: those that do not fit at all, then in order of coming in."""
        rows: dict[int, Row] = {}
        for each in shortfalls:
            if each.start is None and each.limit <= self.last:
                row = rows.setdefault(each.locomotive_id, Row(each.locomotive))
                row.unplaced.append((each, self._span(each.limit, self.last)))
        for repair in repairs:
            row = rows.setdefault(repair.locomotive_id, Row(repair.locomotive))
            row.bars.append(self._bar(repair))
        return list(rows.values())

    def _load_row(self, resource: str, name: str) -> LoadRow:
        load, available = self.load, self.load.available(resource)
        used = [load.used(resource, day.date) for day in self.days]
        full = load.shop.team_hours.get(resource, available) or max(used) or 1
        columns = []
        for day, amount in zip(self.days, used, strict=True):
            if amount:
                height = max(round(LOAD_HEIGHT * min(amount / full, 1)), 1)
                over = load.is_over(resource, day.date)
                columns.append(Column(day, amount, LOAD_HEIGHT - height, height, over))
        reserve = 0 if available is None else round(LOAD_HEIGHT * (1 - available / full))
        return LoadRow(resource, name, available, reserve, columns)

    def _bar(self, repair: PlannedRepair) -> Bar:
        slack = limit_x = None
        if limit := repair.limit:
            if repair.days_late:
                slack = self._span(limit + dt.timedelta(1), repair.start - dt.timedelta(1))
            elif limit > repair.end:
                slack = self._span(repair.end + dt.timedelta(1), limit)
            if self.first <= limit <= self.last:
                limit_x = self._at(limit, 1)
        # The label goes on the side that the limit's tick leaves free, if there is room.
        room_before = (repair.start - self.first).days / self.length > 0.08
        room_after = (self.last - repair.end).days / self.length > 0.08
        before = room_before and not (repair.days_late and room_after)
        after = repair.end
        if limit and (limit - repair.end).days / self.length < 0.04:
            after = max(after, limit)
        label_x = self._at(repair.start) if before else self._at(after, 1)
        return Bar(repair, self._span(repair.start, repair.end), label_x, before, slack, limit_x)

    def _share(self, date: dt.date, within: float = 0) -> float:
        return min(max(((date - self.first).days + within) / self.length, 0), 1)

    def _at(self, date: dt.date, within: float = 0) -> str:
        return f"{self._share(date, within):.2%}"

    def _span(self, first: dt.date, last: dt.date) -> Span:
        return Span(self._at(first), f"{max(self._share(last, 1) - self._share(first), 0):.2%}")
