"""Locomotive-days: the time that a depot's locomotives spent in service or in reserve."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from django.db.models import OuterRef, Subquery

from depots.models import Depot, Locomotive, Reading, StateChange
from depots.states import PRESENT, timelines
from depots.toolkit.cache import until_anything_changes
from maintenance.records.models import Record

# A locomotive's id, and when it came into the shop and went out.
Absence = tuple[int, dt.datetime, dt.datetime]


class ServiceDays:
    """A locomotive counts from its first record, reading or state, and not before."""

    def __init__(self, depot: Depot) -> None:
        self._zone, spells = depot.zone, timelines(depot)
        self._rows: dict[int, list[int]] = defaultdict(list)
        rows: list[tuple[int, int, int, int]] = []
        for key, *days in _first_days(depot):
            known = min(filter(None, days), default=dt.date.max).toordinal()
            for spell in spells[key]:
                if spell.state in PRESENT:
                    self._rows[key].append(len(rows))
                    rows.append((key, known, spell.since.toordinal(), spell.until.toordinal()))
        self._key, self._known, self._since, self._until = np.array(rows, int).reshape(-1, 4).T

    def within(self, first: dt.date, last: dt.date) -> tuple[int, int]:
        """How many locomotives had any such day in the range, and their days in all."""
        since = np.maximum(np.maximum(self._since, self._known), first.toordinal())
        days = (np.minimum(self._until, last.toordinal() + 1) - since).clip(0)
        return len(np.unique(self._key[days > 0])), int(days.sum())

    def availability(
        self, start: dt.datetime, end: dt.datetime, in_shop: Iterable[Absence]
    ) -> float | None:
        """The share of that time which was not spent in the shop. None if there was none."""
        first, last = self._ordinal(start), self._ordinal(end)

        @cache
        def second(day: int) -> float:
            if not first < day <= last:
                return (start if day <= first else end).timestamp()
            midnight = dt.datetime.combine(dt.date.fromordinal(day), dt.time.min, self._zone)
            return midnight.timestamp()

        known, lost = self._known.copy(), 0.0
        for key, came_in, went_out in in_shop:
            for row in self._rows.get(key, ()):
                # Its first record may be written only when this very work is done.
                known[row] = min(known[row], self._ordinal(came_in))
                since = max(came_in.timestamp(), second(self._since[row]))
                lost += max(min(went_out.timestamp(), second(self._until[row])) - since, 0)
        spans = zip(np.maximum(self._since, known).tolist(), self._until.tolist(), strict=True)
        total = sum(second(until) - second(since) for since, until in spans if since < until)
        return 1 - lost / total if start < end and total > 0 else None

    def _ordinal(self, moment: dt.datetime) -> int:
        return moment.astimezone(self._zone).toordinal()


def service_days(depot: Depot) -> ServiceDays:
    # Read again, since the caller's copy may be from before its own last write.
    depot = Depot.objects.get(pk=depot.pk)
    return until_anything_changes(depot, "service days", lambda: ServiceDays(depot))


def _first_days(depot: Depot) -> Iterable[Any]:
    sources: list[Any] = [Record.objects.filter(depot=depot), Reading.objects, StateChange.objects]
    firsts = [
        Subquery(rows.filter(locomotive=OuterRef("pk")).order_by("date").values("date")[:1])
        for rows in sources
    ]
    return Locomotive.objects.of(depot).order_by().values_list("pk", *firsts)
