"""Lifetime km of any locomotive on any day, on a straight line between its readings."""

import datetime as dt
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from depots import mileage
from depots.models import Depot, Locomotive, Reading, ServiceState
from depots.states import timelines
from maintenance.mining.grouping import Floats, Ints
from maintenance.mining.ordinals import moments
from maintenance.planning.fleet.models import CompletedRepair
from maintenance.records.columns import read_columns


class Distances:
    """Nothing is assumed before a locomotive's first reading or after its last.

    `away` has the times that one spent in another depot before it came here, as its id, the day
    before and the last day. The km of those days came with it, but were not run for this depot.
    """

    def __init__(
        self,
        locomotive: Ints,
        day: Ints,
        km: Ints,
        size: int,
        away: Iterable[tuple[int, int, int]] = (),
    ) -> None:
        self._moments, rows = np.unique(moments(locomotive, day), return_index=True)
        self._km = km[rows].astype(float)
        # By locomotive id. One without readings has a first day after its last.
        self.first, self.last = np.full(size, dt.date.max.toordinal()), np.zeros(size, int)
        np.minimum.at(self.first, locomotive, day)
        np.maximum.at(self.last, locomotive, day)
        self._gaps = []
        for key, before, until in away:
            if before > self.first[key]:
                self._gaps.append((key, before, until))
            else:
                self.first[key] = max(self.first[key], until)
        self.locomotives = np.flatnonzero(self.first < self.last)

    def km_on(self, locomotives: Ints, days: ArrayLike) -> Floats:
        """At the end of each day, for locomotives among `self.locomotives`."""
        if not len(locomotives):
            return np.zeros(0)
        known = np.clip(days, self.first[locomotives], self.last[locomotives])
        km = self._between_readings(locomotives, known)
        for key, before, until in self._gaps:
            own = locomotives == key
            km[own] -= self._between_readings(key, known[own].clip(before, until))
            km[own] += self._between_readings(key, before)
        return km

    def _between_readings(self, locomotives: ArrayLike, days: ArrayLike) -> Floats:
        return np.interp(moments(locomotives, days), self._moments, self._km)

    def run(self, first: dt.date, last: dt.date) -> Floats:
        """Km from the start of `first` to the end of `last`, for each of `self.locomotives`."""
        before, after = (
            self.km_on(self.locomotives, day) for day in (first.toordinal() - 1, last.toordinal())
        )
        return after - before

    def covers(self, locomotives: Ints, days: Ints) -> np.ndarray:
        """Whether the km run on each of those days are known."""
        return (self.first[locomotives] < days) & (days <= self.last[locomotives])


def distances_of(depot: Depot, first: dt.date, last: dt.date) -> Distances:
    """Good from `first` to `last`. The km of completed repairs count as readings."""
    fleet = Locomotive.objects.filter(depot=depot).order_by()
    ids = list(fleet.values_list("pk", flat=True))
    readings = Reading.objects.filter(locomotive__in=fleet, date__range=(first, last))
    read = read_columns(readings, locomotive="locomotive", km="km")
    within = read["locomotive"], read["day"], read["km"]
    meters = mileage.odometers(depot)
    others = [(pk, day.toordinal(), km) for pk, day, km in _other_points(depot, ids, first, last)]
    others += [
        (pk, swap.day.toordinal(), swap.new_km) for pk in meters for swap in meters[pk].swaps
    ]
    locomotive, day, km = np.concatenate([within, np.array(others, np.int64).reshape(-1, 3).T], 1)
    for row in np.flatnonzero(np.isin(locomotive, list(meters))):
        km[row] = meters[locomotive[row]].lifetime(dt.date.fromordinal(day[row]), km[row])
    away = [
        (pk, spell.since.toordinal() - 1, spell.until.toordinal() - 1)
        for pk, spells in timelines(depot).items()
        for spell in spells[:-1]
        if spell.state == ServiceState.LEFT and pk in ids
    ]
    return Distances(locomotive, day, km, max(ids, default=0) + 1, away)


def _other_points(
    depot: Depot, ids: list[int], first: dt.date, last: dt.date
) -> Iterator[tuple[int, dt.date, int]]:
    one_day = dt.timedelta(1)
    for day, later in ((first - one_day, False), (last + one_day, True)):
        for pk, reading in mileage.nearest_readings(dict.fromkeys(ids, day), later=later).items():
            yield pk, *reading
    repairs = CompletedRepair.objects.filter(locomotive__depot=depot, km__isnull=False)
    yield from repairs.values_list("locomotive", "date", "km")  # type: ignore[misc]
