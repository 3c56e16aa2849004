"""Rival forecasts, each right for a different kind of log."""

from dataclasses import dataclass, replace

import numpy as np

from maintenance.mining.forecasting.history import Floats, History
from maintenance.mining.forecasting.rates import Volatility, follow

# Each rival's weight until the log's own past says otherwise.
FIRST_WEIGHTS = {
    "steady_now": 0.26,  # each unit's steady share of what the whole log is doing now
    "steady": 0.16,  # that share of what the log has done in the last half year
    "changing": 0.17,  # rates that often jump, stop and start
    "seasonal": 0.16,  # the same weeks of earlier years
    "last_weeks": 0.03,
    "last_months": 0.06,
    "last_year": 0.10,
    "all_time": 0.06,
}

STEADY = Volatility(drift=0.15, jumps=0.05, jump_size=1.2, stops=0.04, starts=0.15, wobble=0.03)
CHANGING = Volatility(drift=0.2, jumps=1, jump_size=1.5, stops=0.4, starts=0.4, wobble=0.02)
WHOLE_LOG = Volatility(drift=0.5, jumps=2, jump_size=1.2, stops=0.1, starts=0.3, wobble=0.005)


@dataclass(frozen=True)
class Rivals:
    expected: Floats  # (n, rivals), in the order of FIRST_WEIGHTS
    doubt: Floats  # (n,) variance of the expected count, from how little the history tells


def rival_forecasts(history: History, days: int) -> Rivals:
    share, share_doubt = follow(history, history.days * history.activity, STEADY, days)
    changing, changing_doubt = follow(history, history.days, CHANGING, days)
    now, now_doubt = _activity_now(history, days)
    rates = [
        share * now,
        share,
        changing,
        _faded(history, 365) * _season(history, days),
        _faded(history, 10),
        _faded(history, 60),
        _faded(history, 240),
        _faded(history, 1e6),
    ]
    doubt = 0.75 * share_doubt * now**2 + 0.25 * changing_doubt + share**2 * now_doubt
    return Rivals(np.column_stack(rates) * days, doubt * days**2)


def _activity_now(history: History, days: int) -> tuple[float, float]:
    """Mean and variance of how busy the whole log will be, on the scale of `History.activity`."""
    totals = history.counts.sum(axis=1, keepdims=True)
    whole = replace(history, units=history.units[:1], counts=totals)
    rate, doubt = follow(whole, history.days, WHOLE_LOG, days)
    return float(rate[0]) / history.usual_pace, float(doubt[0]) / history.usual_pace**2


def _faded(history: History, half_life: float) -> Floats:
    """Faults per day, older faults counting less, pulled slightly toward the mean."""
    weights = history.fading(half_life)
    faults = weights @ history.counts
    mean = faults.mean()
    return (faults + 0.1) * mean / (mean + 0.1) / (weights @ history.days)


def _season(history: History, days: int) -> Floats:
    """How these weeks compared with the year around them, in up to three earlier years."""
    log, units = history.log, history.units
    inside, usual = np.zeros((2, len(units)))
    for years in (1, 2, 3):
        then = history.as_of - 364 * years
        middle = then + days // 2
        if middle < log.start:
            break
        first, last = max(then - 13, log.start), min(then + days + 14, history.as_of)
        year_start = max(middle - 182, log.start)
        year_end = min(year_start + 363, history.as_of)
        # A unit that came later was not quiet in those weeks: it was absent.
        weight = 0.75**years * (log.between(log.start, last)[units] > 0)
        part = (last - first + 1) / (year_end - year_start + 1)
        inside += weight * log.between(first, last)[units]
        usual += weight * log.between(year_start, year_end)[units] * part
    common = (inside.sum() + 20) / (usual.sum() + 20)
    return (inside + 4 * common) / (usual + 4)
