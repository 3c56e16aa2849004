"""A log of faults, and its counts by age as they stood on a given day."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maintenance.mining.grouping import Floats, Ints

# Whole weeks, so that a quiet weekend is no news; wider with age, since old detail tells little.
PERIOD_EDGES = 7 * np.array([0, 1, 2, 4, 6, 9, 13, 19, 27, 40, 60, 91, 143, 229])


@dataclass(frozen=True)
class Visits:
    """Every record of the units, with or without a fault, oldest first."""

    unit: Ints
    day: Ints
    fault: NDArray[np.bool_]
    team: Ints  # these three are codes from 0
    component: Ints
    content: Ints


@dataclass(frozen=True)
class FaultLog:
    """One entry per fault, oldest first. Days are ordinals; units run from 0 to `units` - 1."""

    unit: Ints
    day: Ints
    units: int
    start: int  # the first day on which a fault would have been recorded
    visits: Visits | None = None

    @classmethod
    def of(cls, unit: ArrayLike, day: ArrayLike, units: int | None = None) -> "FaultLog":
        """A log from faults in any order, starting on the day of the first."""
        unit, day = np.asarray(unit, np.int64), np.asarray(day, np.int64)
        order = np.argsort(day, kind="stable")
        if units is None:
            units = int(unit.max(initial=-1)) + 1
        return cls(unit[order], day[order], units, int(day.min()) if len(day) else 0)

    def between(self, first: int, last: int) -> Ints:
        """Each unit's faults from day `first` to day `last`, both included."""
        low, high = np.searchsorted(self.day, [first, last + 1])
        return np.bincount(self.unit[low:high], minlength=self.units)

    def last_faults(self, as_of: int) -> Ints:
        """The day of each unit's latest fault up to `as_of`, or -1."""
        known = np.searchsorted(self.day, as_of, side="right")
        last = np.full(self.units, -1)
        np.maximum.at(last, self.unit[:known], self.day[:known])
        return last

    def by_age(self, as_of: int, edges: ArrayLike) -> Ints:
        """Faults whose age in days is from one edge up to the next: (len(edges) - 1, units)."""
        spans = pairwise(np.asarray(edges).tolist())
        return np.array([self.between(as_of - old + 1, as_of - young) for young, old in spans])


@dataclass(frozen=True)
class History:
    """What was known at the end of one day, about the units that had had a fault by then."""

    log: FaultLog
    as_of: int
    units: Ints  # (n,)
    counts: Ints  # (periods, n), the latest period first
    days: Floats  # (periods,)

    @classmethod
    def at(cls, log: FaultLog, as_of: int, *, day_is_over: bool = True) -> "History":
        span = max(as_of - log.start + 1, 1)
        edges = np.append(PERIOD_EDGES[span > PERIOD_EDGES], span)
        counts = log.by_age(as_of, edges)
        units = np.flatnonzero(counts.any(axis=0))
        days = np.diff(edges).astype(float)
        if not day_is_over and span > 7:
            # A day still being recorded counts for as much of a usual day as has come in.
            usual = log.between(as_of - 7, as_of - 1).sum() / 7
            days[0] -= max(0.0, 1 - (log.between(as_of, as_of).sum() + 1) / (usual + 1))
        return cls(log, as_of, units, np.ascontiguousarray(counts[:, units]), days)

    @property
    def span(self) -> int:
        return self.as_of - self.log.start + 1

    @cached_property
    def totals(self) -> Ints:
        return self.counts.sum(axis=0)

    @cached_property
    def first_period(self) -> Ints:
        """The period that holds each unit's first fault."""
        return len(self.days) - 1 - (self.counts[::-1] > 0).argmax(axis=0)

    @cached_property
    def usual_pace(self) -> float:
        """The whole log's faults per day over the last half year."""
        return float((self.counts[:8].sum(axis=1) + 1).sum() / self.days[:8].sum())

    @cached_property
    def activity(self) -> Floats:
        """How busy the whole log was in each period, against its usual pace."""
        return (self.counts.sum(axis=1) + 1) / self.days / self.usual_pace

    @cached_property
    def clumping(self) -> float:
        """Variance over mean between neighbouring periods: 1 if faults come one by one."""
        counts, days = self.counts[:7], self.days[:7]
        pairs = counts[1:] + counts[:-1]
        period, unit = np.nonzero(pairs > 1)
        faults, share = pairs[period, unit], (days[:-1] / (days[1:] + days[:-1]))[period]
        squares = (counts[period, unit] - faults * share) ** 2 / (faults * share * (1 - share))
        # The cap keeps real changes of rate from passing for clumps.
        return max(1.0, float(np.minimum(squares, 12).sum() + 10) / (len(squares) + 10))

    def fading(self, half_life: float) -> Floats:
        """The mean weight of a day in each period, when weight halves every `half_life` days."""
        old = np.cumsum(self.days)
        lost = 0.5 ** ((old - self.days) / half_life) - 0.5 ** (old / half_life)
        return lost * half_life / np.log(2) / self.days
