"""Cut points for a column of numbers: the paper's Ward clusters, and candidates for a tree."""

import numpy as np

from maintenance.mining.grouping import Floats, Ints

CANDIDATES = 192
EXACT_CLUSTERS = 4096


def ward_cuts(values: Floats, n_clusters: int) -> Floats:
    """The boundaries of Ward's hierarchical clustering of `values`, which hold no NaN.

    On a line only neighbours merge, and a merge only makes the merges beside it dearer. So every
    pair that is cheaper than both its neighbours can merge at once, with no distance matrix.
    """
    distinct, counts = np.unique(values, return_counts=True)
    sizes = counts.astype(float)
    centres = distinct / (np.abs(distinct).max(initial=0) or 1)
    gaps = np.arange(max(len(distinct) - 1, 0))
    heights = np.zeros(len(gaps))
    while len(gaps):
        costs = np.diff(centres) ** 2 * sizes[:-1] * sizes[1:] / (sizes[:-1] + sizes[1:])
        beside = np.concatenate([[np.inf], costs, [np.inf]])
        ready = (costs <= beside[:-2]) & (costs <= beside[2:])
        if len(gaps) > EXACT_CLUSTERS and ready.mean() < 0.01:
            # Smoothly widening gaps, as in a computed series, would merge one pair per round.
            ready = costs <= np.median(costs)
        places = np.flatnonzero(ready)
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        left = places[(places - run_starts) % 2 == 0]
        heights[gaps[left]] = costs[left]
        sizes[left] += sizes[left + 1]
        centres[left] += (centres[left + 1] - centres[left]) * sizes[left + 1] / sizes[left]
        stays = np.ones(len(sizes), dtype=bool)
        stays[left + 1] = False
        sizes, centres, gaps = sizes[stays], centres[stays], gaps[stays[1:]]
    last_merged = np.sort(heights.argsort(kind="stable")[::-1][: n_clusters - 1])
    return readable_cuts(distinct[last_merged], distinct[last_merged + 1])


def candidate_cuts(values: Floats, labels: Ints) -> Floats:
    """Every gap between the values or, where there are many, the gaps at each class's quantiles.

    Quantiles of the whole column would leave no cut near a rare defect's extreme readings.
    """
    distinct = np.unique(values)
    gaps = np.arange(max(len(distinct) - 1, 0))
    if len(gaps) > CANDIDATES:
        classes = np.flatnonzero(np.bincount(labels))
        shares = np.linspace(0, 1, max(CANDIDATES // len(classes), 2))
        found = []
        for label in classes:
            own = np.sort(values[labels == label])
            places = distinct.searchsorted(own[(shares * (len(own) - 1)).astype(int)])
            found += [places[:1] - 1, places[1:]]
        gaps = np.unique(np.concatenate(found).clip(0, len(gaps) - 1))
    return readable_cuts(distinct[gaps], distinct[gaps + 1])


def readable_cuts(below: Floats, above: Floats) -> Floats:
    """For each gap, the number with the fewest digits in its middle half: 42.5, not 42.4871."""
    middle, slack = below / 2 + above / 2, above / 4 - below / 4
    cuts = np.where(middle < above, middle, below)
    pending = np.ones(len(cuts), dtype=bool)
    for decimals in range(-9, 13):
        if not pending.any():
            break
        rounded = middle.clip(-1e15, 1e15).round(decimals)
        fits = pending & (np.abs(rounded - middle) <= slack) & (below < rounded) & (rounded < above)
        cuts[fits] = rounded[fits] + 0.0
        pending &= ~fits
    return cuts
