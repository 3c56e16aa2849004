"""A depot's faults, grouped into the units that are forecast: paths, teams or locomotives."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from depots.models import Depot, Locomotive
from maintenance.analysis.profiles import active_factors
from maintenance.mining.forecasting.history import FaultLog, Visits
from maintenance.mining.grouping import Floats, Ints, group_rows, one_row_per_group, renumber
from maintenance.records.counts import names_of
from maintenance.records.snapshot import NO_HOURS, Snapshot, snapshot_of

Key = tuple[int | None, ...]

GROUPINGS = ("path", "team", "locomotive")
CONTENT_HALF_LIFE = 180  # days


def attributes_of(depot: Depot, by: str) -> tuple[str, ...]:
    """The keys of `DIMENSIONS` that make up one of `GROUPINGS`."""
    return tuple(active_factors(depot).attributes) if by == "path" else (by,)


@dataclass(frozen=True)
class Units:
    depot: Depot
    snapshot: Snapshot
    attributes: tuple[str, ...]
    ids: Ints  # (units, attributes), with 0 for unassigned
    log: FaultLog  # its faults are those of `snapshot.of_faults`, in the same order

    def keys(self, units: Ints) -> list[Key]:
        return [tuple(pk or None for pk in row) for row in self.ids[units].tolist()]

    def names(self, units: Ints) -> list[dict[str, str | None]]:
        """Each unit's name under each attribute, or None for unassigned."""
        known = [
            names_of(attribute, self.ids[units, column].tolist())
            for column, attribute in enumerate(self.attributes)
        ]
        return [
            {a: names.get(pk) for a, names, pk in zip(self.attributes, known, row, strict=True)}
            for row in self.ids[units].tolist()
        ]

    def latest_day(self, until: dt.date | None = None) -> dt.date:
        """The last day with a record. Days after it may be unrecorded rather than faultless."""
        until, days = until or self.depot.today(), self.snapshot.columns["day"]
        known = np.searchsorted(days, np.int32(until.toordinal()), side="right")
        return dt.date.fromordinal(days[known - 1]) if known else until

    def faults_until(self, as_of: dt.date) -> slice:
        return slice(np.searchsorted(self.log.day, as_of.toordinal(), side="right"))

    def hours_per_fault(self, as_of: dt.date) -> Floats | None:
        """Each unit's mean labour hours, or None if no fault has any.

        A fault without hours counts as its team's mean, or failing that the depot's.
        """
        key = ("hours", self.attributes, as_of)
        return self.snapshot.results.remember(key, lambda: self._hours_per_fault(as_of))

    def _hours_per_fault(self, as_of: dt.date) -> Floats | None:
        known = self.faults_until(as_of)
        centihours = self.snapshot.of_faults("centihours")[known]
        timed = np.flatnonzero(centihours != NO_HOURS)
        if not len(timed):
            return None
        hours, team = centihours / 100, self.snapshot.of_faults("team")[known]
        if len(timed) < len(hours):
            teams = team.max() + 1
            counts = np.bincount(team[timed], minlength=teams)
            means = np.bincount(team[timed], hours[timed], teams) / np.maximum(counts, 1)
            means[counts == 0] = hours[timed].mean()
            hours = np.where(centihours == NO_HOURS, means[team], hours)
        unit, size = self.log.unit[known], self.log.units
        return np.bincount(unit, hours, size) / np.maximum(np.bincount(unit, minlength=size), 1)

    def tally(self, name: str, units: Ints, as_of: dt.date) -> tuple[Ints, Ints, Floats]:
        """(unit, id under `name`, faults faded by age) for `units`, each unit's heaviest first."""
        known = self.faults_until(as_of)
        wanted = np.zeros(self.log.units, bool)
        wanted[units] = True
        rows = np.flatnonzero(wanted[self.log.unit[known]])
        values = self.snapshot.of_faults(name)[rows]
        width = int(values.max(initial=0)) + 1
        pairs, pair = renumber(self.log.unit[rows] * width + values, self.log.units * width)
        weights = np.bincount(pair, fading(as_of.toordinal() - self.log.day[rows]))
        order = np.lexsort((-weights, pairs // width))
        return pairs[order] // width, pairs[order] % width, weights[order].astype(float)

    def usual_contents(self, units: Ints, as_of: dt.date, most: int = 3) -> list[list[str]]:
        """Each unit's commonest repair contents, recent ones counting for more."""
        unit, content, _ = self.tally("content", units, as_of)
        unit, content = unit[content > 0], content[content > 0]
        leading = np.arange(len(unit)) - np.searchsorted(unit, unit) < most
        names = names_of("content", content[leading].tolist())
        found: dict[int, list[str]] = {number: [] for number in units.tolist()}
        for number, pk in zip(unit[leading].tolist(), content[leading].tolist(), strict=True):
            found[number].append(names.get(pk, ""))
        return [found[number] for number in units.tolist()]


def fading(ages: Ints) -> Floats:
    return np.exp2(-ages / CONTENT_HALF_LIFE)


def units_of(depot: Depot, attributes: Sequence[str]) -> Units:
    snapshot, attributes = snapshot_of(depot), tuple(attributes)
    ids, log = snapshot.results.remember(
        ("units", attributes), lambda: _group(depot, snapshot, attributes)
    )
    return Units(depot, snapshot, attributes, ids, log)


def _group(depot: Depot, snapshot: Snapshot, attributes: tuple[str, ...]) -> tuple[Ints, FaultLog]:
    every: dict[str, Any] = snapshot.columns
    day = snapshot.of_faults("day").astype(np.int64)
    start = int(every["day"][0]) if len(snapshot) else 0
    if attributes == ("locomotive",):
        # Numbered by id, because one that has only routine records so far has visits too.
        size = int(every["locomotive"].max(initial=0)) + 1
        visits = Visits(
            every["locomotive"],
            every["day"],
            every["fault"] == 1,
            every["team"],
            every["component"],
            every["content"],
        )
        unit = snapshot.of_faults("locomotive").astype(np.int64)
        return np.arange(size)[:, None], FaultLog(unit, day, size, start, visits)
    columns = [
        _models(depot, snapshot) if name == "model" else snapshot.of_faults(name)
        for name in attributes
    ]
    groups, size = group_rows(columns, len(day))
    members = one_row_per_group(groups, size)
    ids = np.array([column[members] for column in columns], int).reshape(len(columns), size).T
    return ids, FaultLog(groups, day, size, start)


def _models(depot: Depot, snapshot: Snapshot) -> Ints:
    locomotives = snapshot.of_faults("locomotive")
    model_of = np.zeros(locomotives.max(initial=0) + 1, int)
    fleet = Locomotive.objects.filter(depot=depot, pk__lt=len(model_of)).exclude(model=None)
    for pk, model in fleet.values_list("pk", "model"):
        model_of[pk] = model
    return model_of[locomotives]
