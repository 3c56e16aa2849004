"""80% intervals for counts: negative binomial, as wide as the log's past misses call for."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from maintenance.mining.forecasting.history import Floats, Ints

LEVEL = 0.8
TAIL = (1 - LEVEL) / 2


@dataclass(frozen=True)
class Spread:
    """Variance = mean + `scale` * (what clumps, doubt about the rate and passing shocks add)."""

    scale: float = 1.0

    def variance(self, expected: Floats, excess: Floats) -> Floats:
        return expected * (1 + 1e-6) + self.scale * excess


def excess_variance(expected: Floats, doubt: Floats, clumping: float) -> Floats:
    return (clumping - 0.95) * expected + doubt + 0.005 * expected**2


def at_most(count: Floats, mean: Floats, variance: Floats) -> Floats:
    """The chance of `count` faults or fewer."""
    from scipy.special import betainc

    size = mean**2 / (variance - mean)
    return np.where(count < 0, 0, betainc(size, np.maximum(count, 0) + 1, mean / variance))


def interval(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Whole-number bounds that hold at least 80%, stretched if need be to include the mean."""
    low, high = _quantile(TAIL, mean, variance), _quantile(1 - TAIL, mean, variance)
    # Whole numbers overshoot 80%. Drop the less likely end where the rest still holds enough.
    wide = np.flatnonzero(high - low > 2)
    below, through_low, below_high, through_high = (
        at_most(count[wide], mean[wide], variance[wide]) for count in (low - 1, low, high - 1, high)
    )
    at_low, at_high = through_low - below, through_high - below_high
    spare = through_high - below - np.minimum(at_low, at_high) >= LEVEL + 0.01
    low[wide] += spare & (at_low < at_high)
    high[wide] -= spare & (at_low >= at_high)
    return np.minimum(low, mean), np.maximum(high, mean)


def _quantile(chance: float, mean: Floats, variance: Floats) -> Floats:
    """Start from the Wilson-Hilferty approximation and walk to the exact count."""
    ninth = variance / mean**2 / 9
    normal = NormalDist().inv_cdf(chance)
    count = np.floor(mean * np.maximum(1 - ninth + normal * np.sqrt(ninth), 0) ** 3)
    moving = np.arange(len(mean))
    while len(moving := moving[at_most(count[moving], mean[moving], variance[moving]) < chance]):
        count[moving] += 1
    moving = np.flatnonzero(count)
    while len(
        moving := moving[at_most(count[moving] - 1, mean[moving], variance[moving]) >= chance]
    ):
        count[moving] -= 1
    return count


def calibrate(expected: Floats, excess: Floats, actual: Ints, importance: Floats) -> Spread:
    """The scale at which the middle 80% of the forecast would have held 80% of past outcomes."""
    # Small counts say little about width, so the largest forecasts decide.
    rows = np.argsort(-expected, kind="stable")[:2000]
    mean, extra, count = expected[rows], excess[rows], actual[rows].astype(float)
    weight = importance[rows] * (mean / (mean + 5)) ** 2
    low, high = -3.0, 3.0
    for _ in range(8):
        middle = (low + high) / 2
        variance = Spread(np.exp(middle)).variance(mean, extra)
        under, through = at_most(count - 1, mean, variance), at_most(count, mean, variance)
        inside = np.clip(through, TAIL, 1 - TAIL) - np.clip(under, TAIL, 1 - TAIL)
        held = inside / np.maximum(through - under, 1e-12)
        # Aim high, since this past was fitted. The last term keeps a thin past near scale 1.
        if weight @ (held - LEVEL - 0.02) + 0.7 * middle < 0:
            low = middle
        else:
            high = middle
    return Spread(float(np.exp((low + high) / 2)))
