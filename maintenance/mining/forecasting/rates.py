"""Follow each unit's hidden fault rate through its history: a hidden Markov filter.

The rate lives on a ladder of values. Between periods it may drift, jump, stop (the unit is
retired) or start (the unit is new, or back). The filter keeps the chance of every rung for every
unit, so a long steady record gives a firm estimate, and a clear break discards what came before.
"""

from dataclasses import dataclass

import numpy as np

from maintenance.mining.forecasting.history import Floats, History, Ints
from maintenance.mining.grouping import renumber

YEAR = 365.0
BLOCK = 1024  # units filtered at a time, so that their chances stay in the processor's cache


@dataclass(frozen=True)
class Volatility:
    """How readily rates change. Chances are per year."""

    drift: float  # standard deviation of a year's change in the logarithm of the rate
    jumps: float
    jump_size: float  # standard deviation, in the logarithm of the rate
    stops: float
    starts: float
    wobble: float  # squared relative spread of one period's rate that leaves no trace


def follow(
    history: History, exposure: Floats, volatility: Volatility, days: int
) -> tuple[Floats, Floats]:
    """Mean and variance of each unit's faults per day of exposure, over the next `days`."""
    from scipy.linalg import expm

    counts = history.counts
    rungs = _ladder(history, exposure)
    usual = _usual_rates(history, rungs, volatility)
    change = _changes_per_day(rungs, usual, volatility)
    rates = np.append(rungs, 0.3 * rungs[0])  # the last state is "stopped"
    newcomer = np.append(usual, 0).astype(np.float32)

    steps = []
    gaps = np.append(0, history.days[1:] + history.days[:-1]) / 2
    for period in reversed(range(len(gaps))):
        values, rows = renumber(counts[period], counts[period].max() + 1)
        fit = _log_chance(values, rates * exposure[period], history.clumping, volatility.wobble)
        # The floors keep single precision clear of zero and of slow subnormal numbers.
        fit = np.exp(np.maximum(fit - fit.max(axis=1, keepdims=True), -35))
        move = np.maximum(expm(change * gaps[period]), 1e-14)
        arrival = newcomer * np.float32(volatility.starts * history.days[period] / YEAR)
        steps.append((period, fit.astype(np.float32), rows, move.astype(np.float32), arrival))

    ahead = expm(change * (history.days[0] + days) / 2)
    # Not `ahead @ rates`: the ladder's top cuts off upward jumps, which would bias the mean low.
    means = np.append(rungs * (1 - ahead[:-1, -1]), ahead[-1] @ rates)
    mean, deviation = np.empty((2, counts.shape[1]))
    ones = np.ones(len(rates), np.float32)
    # Oldest units first, so that those not yet seen in a period are the tail of their block.
    order = np.argsort(-history.first_period, kind="stable")
    for start in range(0, len(order), BLOCK):
        block = order[start : start + BLOCK]
        first_period = history.first_period[block]
        chances = np.tile(newcomer, (len(block), 1))
        for period, fit, rows, move, arrival in steps:
            # Silence before a first fault means either a low rate or a unit not yet there.
            chances[np.count_nonzero(first_period > period) :] += arrival
            chances *= fit.take(rows[block], axis=0)
            seen = chances[: np.count_nonzero(first_period >= period)]
            seen *= (1 / (seen @ ones))[:, None]
            chances = chances @ move
        mean[block] = chances @ means
        deviation[block] = np.einsum("ij,ij->i", chances @ ahead, np.abs(rates - mean[block, None]))
    # From the mean deviation, since rare jumps swell the true variance but not an 80% interval.
    return mean, np.pi / 2 * deviation**2


def _ladder(history: History, exposure: Floats) -> Floats:
    """Rates per day, closer together higher up, where counts can tell them apart."""
    top = 2 * (history.counts.max(axis=1) / np.maximum(exposure, 1)).max()
    rungs = [0.1 / max(history.span, 100)]
    while rungs[-1] < top or len(rungs) < 4:
        rungs.append(rungs[-1] * np.exp(min(max(0.5 / (150 * rungs[-1]) ** 0.5, 0.15), 0.7)))
    return np.array(rungs)


def _log_chance(counts: Ints, means: Floats, clumping: float, wobble: float) -> Floats:
    """Negative binomial log chances, (counts, means), short of a constant for each count."""
    from scipy.special import gammaln

    size = means / (clumping - 1 + wobble * means)
    count = counts[:, None]
    return (
        gammaln(count + size)
        - gammaln(size)
        - size * np.log1p(means / size)
        - count * np.log1p(size / means)
    )


def _usual_rates(history: History, rungs: Floats, volatility: Volatility) -> Floats:
    """How rates are spread over this log's units, by smoothed expectation-maximisation.

    It is what a thin history is pulled toward. Units without a fault cannot be seen, so the fit
    allows for the ones that are missing.
    """
    totals, rows = renumber(history.totals, history.totals.max() + 1)
    units = np.bincount(rows)
    fit = _log_chance(
        np.append(0, totals), rungs * history.span, history.clumping, volatility.wobble
    )
    seen = -np.expm1(fit[0])
    fit = np.exp(fit[1:] - fit[1:].max(axis=1, keepdims=True)) / seen
    logs = np.log(rungs)
    widths = np.gradient(logs)
    blur = _bell(logs, 0, 0.8 * widths[:, None] + 0.5 / np.sqrt(len(rows)))
    flat = shares = widths / widths.sum()
    for _ in range(20):
        shares = ((shares * (units / (fit @ shares) @ fit)) @ blur + flat) / (len(rows) + 1)
    shares = shares / seen
    return shares / shares.sum()


def _bell(logs: Floats, shift: float, spread: Floats | float) -> Floats:
    """From each rung, a normal spread of chances over the ladder."""
    bell = np.exp(-0.5 * ((logs - logs[:, None] - shift) / spread) ** 2) * np.gradient(logs)
    return bell / bell.sum(axis=1, keepdims=True)


def _changes_per_day(rungs: Floats, usual: Floats, volatility: Volatility) -> Floats:
    """The Markov generator. Drift and jumps keep a rate's mean, so they bias no forecast."""
    top = len(rungs)
    change = np.zeros((top + 1, top + 1))
    gaps, inner = np.diff(rungs), np.arange(1, top - 1)
    spread = (volatility.drift * rungs[inner]) ** 2 / (gaps[1:] + gaps[:-1])
    change[inner, inner + 1] = spread / gaps[1:]
    change[inner, inner - 1] = spread / gaps[:-1]
    change[top - 1, top - 2] = change[top - 2, top - 3]
    jump = _bell(np.log(rungs), -(volatility.jump_size**2) / 2, volatility.jump_size)
    change[:top, :top] += volatility.jumps * (0.99 * jump + 0.01 * usual)
    change[:top, top] = volatility.stops
    change[top, :top] = volatility.starts * usual
    np.fill_diagonal(change, 0)
    np.fill_diagonal(change, -change.sum(axis=1))
    return change / YEAR
