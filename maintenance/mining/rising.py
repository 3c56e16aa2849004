"""Find units whose faults are rising beyond chance.

If a rate is steady, each fault of a baseline and a recent window falls in the recent one with a
known chance, whatever the rate. So an exact binomial test needs no estimate of it.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from maintenance.mining.forecasting.history import FaultLog, Floats, Ints

RECENT_WEEKS = (1, 2, 4)
BASELINE_WEEKS = 26
FEWEST_BASELINE_WEEKS = 4
FEWEST_FAULTS = 4
LEAST_RATIO = 1.5  # a smaller rise on a very busy path is real, but no cause for alarm
# Chance allowed to one day's look at one window, summed over all units. Daily looks overlap and
# counts are whole, so a month of them raises well under one false alert.
ALLOWANCE = 0.025
MOST_CHANCE = 0.0005
STILL_RISING = 0.01  # an open alert stays below this chance, so that it does not flicker


@dataclass(frozen=True)
class Rise:
    unit: int
    days: int
    faults: int
    usual: float  # faults in as many days at the baseline's rate
    baseline_days: int
    baseline_faults: int
    chance: float  # of so many faults, had nothing changed


def rising(log: FaultLog, as_of: int, already: Collection[int] = ()) -> list[Rise]:
    """The rising units, least likely by chance first. `already` are those with an open alert."""
    from scipy.special import betainc

    weeks = min((as_of - log.start + 1) // 7, BASELINE_WEEKS + max(RECENT_WEEKS))
    windows = [recent for recent in RECENT_WEEKS if weeks - recent >= FEWEST_BASELINE_WEEKS]
    if not windows:
        return []
    counts = log.by_age(as_of, 7 * np.arange(weeks + 1))
    watched = max(int(counts.any(axis=0).sum()), 1)
    units = np.flatnonzero(counts[: max(windows)].sum(axis=0) >= FEWEST_FAULTS)
    counts = counts[:, units]
    limit = np.where(
        np.isin(units, list(already)), STILL_RISING, min(ALLOWANCE / watched, MOST_CHANCE)
    )
    found: dict[int, Rise] = {}
    for recent in windows:
        baseline = counts[recent : recent + BASELINE_WEEKS]
        faults, before = counts[:recent].sum(axis=0), baseline.sum(axis=0)
        usual = before * recent / len(baseline)
        clumps = _clumping(baseline)
        chance = betainc(
            np.maximum(faults, 1) / clumps, before / clumps + 1, recent / (recent + len(baseline))
        )
        alarming = (chance < limit) & (faults >= np.maximum(LEAST_RATIO * usual, FEWEST_FAULTS))
        for row in np.flatnonzero(alarming):
            unit = int(units[row])
            if unit not in found or chance[row] < found[unit].chance:
                found[unit] = Rise(
                    unit=unit,
                    days=7 * recent,
                    faults=int(faults[row]),
                    usual=float(usual[row]),
                    baseline_days=7 * len(baseline),
                    baseline_faults=int(before[row]),
                    chance=float(chance[row]),
                )
    return sorted(found.values(), key=lambda rise: rise.chance)


def _clumping(weekly: Ints) -> Floats:
    """Variance over mean of each unit's weeks. Faults that come in clumps are less evidence."""
    mean = weekly.mean(axis=0)
    telling = weekly.sum(axis=0) >= 5
    own = weekly.var(axis=0, ddof=1) / np.maximum(mean, 1e-9)
    common = np.median(own[telling]) if telling.sum() >= 5 else 1.0
    # A unit's own figure counts only beyond what chance would give it.
    beyond_chance = own - 2 * np.sqrt(2 / (len(weekly) - 1))
    return np.maximum(np.where(telling, beyond_chance, 1), max(common, 1))
