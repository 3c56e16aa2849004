"""How long each component lasts, from the spans between its faults on each locomotive.

A repair is taken to renew the part. The span from a locomotive's last fault on it to the end of
the log is a unit still running. The span before the first fault starts at an unknown age, and
counting it as new hides wear-out. So it is left out where enough lives have a known start.
"""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from depots.models import Depot, Locomotive
from depots.toolkit.cache import until_anything_changes
from maintenance.mining.grouping import Floats, Ints
from maintenance.mining.life import TooFewFailures, Weibull, fit_weibull
from maintenance.mining.ordinals import moments
from maintenance.records.counts import names_of
from maintenance.records.snapshot import Snapshot, snapshot_of
from maintenance.reports.distances import distances_of

FEWEST_FAILURES = 5
ENOUGH_KNOWN_LIVES = 30
# A mixed fleet alone moves the shape a little from 1.
TELLING_SHAPE = 1.25
# A locomotive with no record for this long is taken to have left at its last one.
GONE_AFTER_DAYS = 365


@dataclass(frozen=True)
class ComponentLife:
    pk: int
    name: str
    lives: Floats
    failed: np.ndarray
    from_first_record: bool  # whether the spans of unknown starting age are counted
    fit: Weibull

    @property
    def trend(self) -> int:
        """1 for wear-out, -1 for early failures, and 0 if the shape is near 1 or may be 1."""
        shape, (low, high) = self.fit.shape, self.fit.shape_bounds()
        if low > 1 and shape >= TELLING_SHAPE:
            return 1
        return -1 if high < 1 and shape <= 1 / TELLING_SHAPE else 0


class _Clock:
    """The days between which each locomotive was observed, and its age on them in km or days."""

    def __init__(self, depot: Depot, snapshot: Snapshot, in_km: bool, model: int | None) -> None:
        locomotive, day = snapshot.columns["locomotive"], snapshot.columns["day"]
        fleet = np.array(
            [
                (pk, its_model or 0, active)
                for pk, its_model, active in Locomotive.objects.filter(depot=depot).values_list(
                    "pk", "model", "is_active"
                )
            ]
        )
        self.distances = None
        if in_km:
            self.distances = distances_of(depot, dt.date.fromordinal(day[0]), depot.today())
            size = len(self.distances.first)
            self.first, self.last = np.maximum(self.distances.first, day[0]), self.distances.last
        else:
            size = fleet[:, 0].max() + 1
            self.first = np.full(size, dt.date.max.toordinal(), day.dtype)
            self.last = np.zeros(size, day.dtype)
            np.minimum.at(self.first, locomotive, day)
            np.maximum.at(self.last, locomotive, day)
            active = fleet[fleet[:, 2] == 1, 0]
            self.last[active[self.last[active] >= day[-1] - GONE_AFTER_DAYS]] = day[-1]
        # Km run after the last record may hide faults that are not yet entered.
        self.last = np.minimum(self.last, day[-1])
        self.model_of = np.zeros(size, int)
        self.model_of[fleet[:, 0]] = fleet[:, 1]
        self.observed = (self.first < self.last) & (self.model_of == model if model else True)

    def age(self, locomotives: Ints, days: Ints) -> Floats:
        return self.distances.km_on(locomotives, days) if self.distances else days.astype(float)


def component_lives(depot: Depot, *, in_km: bool, model: int | None = None) -> list[ComponentLife]:
    """The components that have failed often enough for a fit, most failures first."""
    key = ("lives", in_km, model)
    return until_anything_changes(depot, key, lambda: _fit_all(depot, in_km, model))


def _fit_all(depot: Depot, in_km: bool, model: int | None) -> list[ComponentLife]:
    snapshot = snapshot_of(depot)
    if not len(snapshot):
        return []
    clock = _Clock(depot, snapshot, in_km, model)
    locomotive, day, component = map(snapshot.of_faults, ("locomotive", "day", "component"))
    seen = np.flatnonzero(
        (component > 0)
        & clock.observed[locomotive]
        & (clock.first[locomotive] <= day)
        & (day <= clock.last[locomotive])
    )
    seen = seen[np.argsort(component[seen], kind="stable")]
    ids, starts = np.unique(component[seen], return_index=True)
    names, found = names_of("component", ids.tolist()), []
    for pk, rows in zip(ids.tolist(), np.split(seen, starts)[1:], strict=True):
        if len(rows) < FEWEST_FAILURES:
            continue
        lives, failed, from_first_record = _spans(clock, locomotive[rows], day[rows])
        try:
            fit = fit_weibull(lives, failed)
        except TooFewFailures:
            continue
        if fit.failures >= FEWEST_FAILURES:
            found.append(
                ComponentLife(pk, names.get(pk, ""), lives, failed, from_first_record, fit)
            )
    return sorted(found, key=lambda life: -life.fit.failures)


def _spans(clock: _Clock, locomotive: Ints, day: Ints) -> tuple[Floats, np.ndarray, bool]:
    """From one component's faults: the lives, whether each ended in one, and how they start."""
    rows = np.unique(moments(locomotive, day), return_index=True)[1]
    locomotive, age = locomotive[rows], clock.age(locomotive[rows], day[rows])
    changes = locomotive[1:] != locomotive[:-1]
    firsts, lasts = np.append(True, changes), np.append(changes, True)
    affected = locomotive[firsts]
    ended = [np.diff(age)[~changes]]
    running = [clock.age(affected, clock.last[affected]) - age[lasts]]
    from_first_record = len(ended[0]) < ENOUGH_KNOWN_LIVES
    if from_first_record:
        # A model on which the part never failed may not have one.
        spared = clock.observed & np.isin(clock.model_of, clock.model_of[affected])
        spared[affected] = False
        others = np.flatnonzero(spared)
        ended.append(age[firsts] - clock.age(affected, clock.first[affected]))
        running.append(
            clock.age(others, clock.last[others]) - clock.age(others, clock.first[others])
        )
    lives = np.concatenate(ended + running)
    return lives, np.arange(len(lives)) < sum(map(len, ended)), from_first_record
