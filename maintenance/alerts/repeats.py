"""Components that failed again on the same locomotive, sooner than such components usually do."""

import datetime as dt
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from maintenance.mining.ordinals import rows_between
from maintenance.mining.repeats import REPEAT_DAYS, fault_days
from maintenance.records.snapshot import Snapshot

USUAL_DAYS = 365
# A repeat is news if fewer than this share of the component's faults repeat as often...
MOST_CHANCE = 0.1
# ...and in a large fleet, if chance would leave only about this many such alerts open.
OPEN_BY_CHANCE = 10
# Faults' worth of "never repeats", so that a component with little history raises an alert.
PRIOR_FAULTS = 10


class Repeat(NamedTuple):
    locomotive: int
    component: int
    team: int | None  # of the latest fault
    first: dt.date
    last: dt.date
    days_with_fault: int
    chance: float


def repeats(
    snapshot: Snapshot,
    today: dt.date,
    fleet: Collection[int],
    already: Collection[tuple[int | None, int]] = (),
) -> list[Repeat]:
    """`already` has the (locomotive, component) of open alerts, which stay while they repeat."""
    now = today.toordinal()
    year = rows_between(snapshot.of_faults("day"), today - dt.timedelta(USUAL_DAYS), today)
    named = snapshot.of_faults("component")[year] > 0
    if not named.any():
        return []
    day, locomotive, component, team = (
        snapshot.of_faults(name)[year][named].astype(np.int64)
        for name in ("day", "locomotive", "component", "team")
    )
    rows, pair, earlier = fault_days(locomotive, component, day)
    day, locomotive, component, team = (each[rows] for each in (day, locomotive, component, team))
    ends = np.append(pair[1:] != pair[:-1], True)
    latest = np.flatnonzero(ends & (day >= now - REPEAT_DAYS) & np.isin(locomotive, list(fleet)))
    limit = min(MOST_CHANCE, OPEN_BY_CHANCE / max(len(latest), 1))
    latest = latest[earlier[latest] > 0]

    def on_other_locomotives(values: np.ndarray) -> np.ndarray:
        everywhere = np.bincount(component, values)[component[latest]]
        return everywhere - np.bincount(pair, values)[pair[latest]]

    count = on_other_locomotives(np.ones(len(day))) + PRIOR_FAULTS
    mean = (on_other_locomotives(earlier) + 0.1) / count
    variance = np.maximum(on_other_locomotives(earlier**2) / count - mean**2, mean * 1.001)
    # The negative binomial's upper tail: locomotives differ, so counts spread wider than Poisson.
    chances = betainc(earlier[latest], mean**2 / (variance - mean), 1 - mean / variance)
    found = (
        Repeat(
            int(locomotive[row]),
            int(component[row]),
            int(team[row]) or None,
            dt.date.fromordinal(day[row - earlier[row]]),
            dt.date.fromordinal(day[row]),
            int(earlier[row]) + 1,
            chance,
        )
        for row, chance in zip(latest.tolist(), chances.tolist(), strict=True)
    )
    return [each for each in found if each.chance < limit or each[:2] in already]
