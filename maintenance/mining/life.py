"""Weibull life fits that count the units still running (right-censored maximum likelihood)."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maintenance.mining.grouping import Floats

SHAPES = (0.02, 200.0)


class TooFewFailures(ValueError):
    """The lives cannot fix both a shape and a scale."""


@dataclass(frozen=True)
class Weibull:
    """Share failed by life t = 1 - exp(-(t / scale) ** shape)."""

    shape: float
    scale: float
    failures: int
    running: int
    covariance: Floats  # of (log scale, log shape)

    def life(self, share: float) -> float:
        """The life by which `share` of the units have failed."""
        return self.scale * float(-np.log1p(-share)) ** (1 / self.shape)

    @property
    def b10(self) -> float:
        return self.life(0.1)

    def life_bounds(self, share: float = 0.1, level: float = 0.9) -> tuple[float, float]:
        slope = np.array([1, -np.log(-np.log1p(-share)) / self.shape])
        return _bounds(self.life(share), slope @ self.covariance @ slope, level)

    def shape_bounds(self, level: float = 0.9) -> tuple[float, float]:
        """Wholly above 1 means wear-out, and wholly below 1 early failures."""
        return _bounds(self.shape, self.covariance[1, 1], level)


def _bounds(value: float, log_variance: float, level: float) -> tuple[float, float]:
    factor = float(np.exp(NormalDist().inv_cdf(0.5 + level / 2) * np.sqrt(log_variance)))
    return value / factor, value * factor


def _positive(lives: ArrayLike, failed: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
    """A life of zero, such as a second fault on the same day, has no place on a log scale."""
    lives, failed = np.asarray(lives, float), np.asarray(failed, bool)
    usable = np.isfinite(lives) & (lives > 0)
    return lives[usable], failed[usable]


def fit_weibull(lives: ArrayLike, failed: ArrayLike) -> Weibull:
    """Fit lives in any unit; `failed` is false for a unit still running at that life."""
    from scipy.optimize import brentq

    lives, failed = _positive(lives, failed)
    if len(np.unique(lives[failed])) < 2:
        raise TooFewFailures("A life fit needs failures at two or more different lives.")
    longest = lives.max()
    logs = np.log(lives / longest)
    mean_failure = logs[failed].mean()

    def slope(shape: float) -> float:
        """Of the likelihood, with the best scale for each shape."""
        powers = np.exp(shape * logs)
        return float(1 / shape + mean_failure - powers @ logs / powers.sum())

    if slope(SHAPES[0]) * slope(SHAPES[1]) > 0:
        raise TooFewFailures("The failures are too much alike for a life fit.")
    shape = brentq(slope, *SHAPES)
    failures = int(failed.sum())
    log_scale = np.log(np.exp(shape * logs).sum() / failures) / shape
    reduced = shape * (logs - log_scale)
    hazard = np.exp(reduced)
    cross = -shape * (hazard @ reduced)
    information = [[shape**2 * failures, cross], [cross, failures + hazard @ reduced**2]]
    scale = float(longest * np.exp(log_scale))
    return Weibull(shape, scale, failures, len(lives) - failures, np.linalg.inv(information))


def plot_points(lives: ArrayLike, failed: ArrayLike, most: int = 200) -> tuple[Floats, Floats]:
    """Failures' lives and the share failed by each: Johnson's ranks, Benard's median.

    On a Weibull plot, x is log(life) and y is `plot_height(share)`. A long list is thinned to
    `most` points or fewer, evenly spaced in height.
    """
    lives, failed = _positive(lives, failed)
    order = np.lexsort((~failed, lives))
    lives, failed = lives[order], failed[order]
    count = len(lives)
    at_risk = (count - np.arange(count))[failed]
    ranks = (count + 1) * (1 - np.cumprod(at_risk / (at_risk + 1)))
    lives, shares = lives[failed], (ranks - 0.3) / (count + 0.4)
    if len(lives) <= most:
        return lives, shares
    heights = plot_height(shares)
    kept = np.unique(np.searchsorted(heights, np.linspace(heights[0], heights[-1], most)))
    return lives[kept], shares[kept]


def plot_height(share: ArrayLike) -> Floats:
    """The scale on which a Weibull fit is a straight line."""
    return np.log(-np.log1p(-np.asarray(share, float)))
