"""What a vehicle's records, and its peers', add to its own fault counts.

A vehicle whose last job was "prepare for sale", or that has stopped coming in for routine work,
will have few faults whatever its history. No such rule is written here: each clue sorts vehicles
into classes, and a class gets a factor as far as its past forecasts missed by more than chance.
"""

import numpy as np

from maintenance.mining.forecasting.history import Floats, History, Ints
from maintenance.mining.grouping import renumber

WAITS = [7, 30, 60, 120, 200, 300, 400, 550, 730, 1100]  # days
RATIOS = [0.25, 0.5, 0.7, 0.9, 1.1, 1.4, 2, 4, 8]
CYCLE = [0.3, 0.6, 0.85, 1.1, 1.4, 2, 3]
SAME_SERVICE = 20  # routine records this many days apart or fewer are one stay in the shop
USUAL_EFFECT = 0.12  # standard deviation of an ordinary class's factor
STRIKING = 4.0  # a squared miss beyond this many variances is no ordinary effect


def read_clues(history: History, days: int, expected: Floats) -> Ints:
    """Each unit's class under each clue: (clues, n). A log without visits has no clues."""
    log, units, as_of = history.log, history.units, history.as_of
    visits = log.visits
    if visits is None:
        return np.zeros((0, len(units)), int)
    known = np.searchsorted(visits.day, as_of, side="right")
    routine = np.flatnonzero(~visits.fault[:known])

    def latest(rows: Ints) -> Ints:
        found = np.full(log.units, -1)
        np.maximum.at(found, visits.unit[rows], rows)
        return found[units]

    def wait(rows: Ints) -> Ints:
        return np.where(rows < 0, len(WAITS) + 1, np.searchsorted(WAITS, as_of - visits.day[rows]))

    last = latest(np.arange(known))
    team, component = visits.team[last], visits.component[last]
    last_routine = latest(routine)
    since_any, since_routine = wait(last), wait(last_routine)
    # Routine work finds faults, so it matters how far a vehicle is through its own cycle of it.
    serviced = np.zeros(log.units, int)
    serviced[units] = visits.day[last_routine] - SAME_SERVICE
    before = latest(routine[visits.day[routine] < serviced[visits.unit[routine]]])
    cycle = np.maximum(visits.day[last_routine] - visits.day[before], 1)
    through = np.searchsorted(CYCLE, (as_of + days // 2 - visits.day[last_routine]) / cycle)
    this_year = routine[np.searchsorted(visits.day[routine], as_of - 400) :]
    routine_jobs = np.minimum(np.bincount(visits.unit[this_year], minlength=log.units)[units], 5)
    # A clue says more about a vehicle with few faults of its own, so some are split by size.
    size = np.searchsorted([0.4, 1.5], expected / expected.mean())
    by_size = (since_any, since_routine, routine_jobs, team, component, history.first_period)
    return np.array(
        [
            visits.content[last],
            since_any,
            since_routine,
            team,
            component,
            *_against_peers(history, _pairs(team, component)[1], expected),
            *(clue * 3 + size for clue in by_size),
            (history.counts > 0).argmax(axis=0),
            history.first_period,
            np.searchsorted(RATIOS, expected / expected.mean()),
            np.where(before < 0, 0, 1 + through),
        ]
    )


def _against_peers(history: History, group: Ints, expected: Floats) -> list[Ints]:
    """Whether a unit's group is busier than it is, is busy of late, and is entering its season."""

    def faults(oldest: int, newest: int) -> Ints:
        return history.log.between(history.as_of - oldest, history.as_of - newest)[history.units]

    def total(values: Floats | Ints) -> Floats:
        return np.bincount(group, values)[group].astype(float)

    year = faults(363, 0)
    active = np.sign(year)
    ratios = (
        (total(expected * active) + 3 * expected.mean()) / (total(active) + 3) / expected,
        (total(faults(41, 0)) + 10) / (total(year) * 42 / min(history.span, 364) + 10),
        (total(faults(378, 320) + faults(742, 684)) + 10) / (total(faults(895, 168)) / 6.2 + 10),
    )
    return [np.searchsorted(RATIOS, ratio) for ratio in ratios]


def learn_factors(
    clues: Ints, unit: Ints, window: Ints, expected: Floats, actual: Floats
) -> list[Floats]:
    """A factor for each class of each clue, one clue at a time, given the others."""
    factors = [np.ones(classes.max() + 1) for classes in clues]
    # One unit that misses in every window is one piece of evidence; so is one bad window.
    witnesses = [[_pairs(classes, unit), _pairs(classes, window)] for classes in clues]
    for _ in range(3):
        for index, classes in enumerate(clues):
            expected = expected / factors[index][classes]
            size = len(factors[index])
            due, came = np.bincount(classes, expected, size), np.bincount(classes, actual, size)
            variance = due + 1e-9
            for pair_class, pair in witnesses[index]:
                misses = np.bincount(pair, actual - expected)
                variance = np.maximum(variance, np.bincount(pair_class, misses**2, size))
            ordinary = 1 - variance / (variance + (USUAL_EFFECT * due) ** 2)
            striking = 1 - (STRIKING * variance / np.maximum((came - due) ** 2, 1e-9)) ** 2
            factors[index] = 1 + np.maximum(ordinary, striking) * (came - due) / (due + 1)
            expected = expected * factors[index][classes]
    return factors


def _pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs: each pair's first value, and each row's pair."""
    first, width = first.astype(np.int64), int(second.max()) + 1
    keys, pair = renumber(first * width + second, (first.max() + 1) * width)
    return keys // width, pair


def apply_factors(factors: list[Floats], clues: Ints) -> Floats:
    """Each unit's product of factors. A class never seen before changes nothing."""
    product = np.ones(clues.shape[1])
    for factor, classes in zip(factors, clues, strict=False):
        product *= np.append(factor, 1)[np.minimum(classes, len(factor))]
    return product
