"""Cutting a two-way tree back to the rules that earn their place.

A leaf costs the errors that it may be expected to make on new rows (C4.5's pessimistic estimate),
plus a price for being one more rule to read. Validation sets that price.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from maintenance.mining.decision_table import deal_folds
from maintenance.mining.grouping import Floats, Ints, class_counts
from maintenance.mining.routes import RoutedTree
from maintenance.mining.tree import LEAF

CONFIDENCE = 0.25
PRICES = np.array([0, *(2 ** np.arange(-2, 8, 0.5))])  # errors per rule
FOLDS = 5
FEWEST_ROWS = 100  # to validate on; with fewer, the choice would be noise
ENOUGH_ROWS = 4000
TOLERANCE = 0.5  # standard errors of accuracy that a shorter rule list may cost


def prune(tree: RoutedTree, price: float) -> tuple[RoutedTree, float]:
    """The cheapest tree at this price per rule, and its cost."""
    splits, cost, _ = _cheapest(tree, np.array([price]), np.zeros(len(tree)))
    return tree.cut_back(splits[:, 0]), float(cost[0])


def price_for(tree: RoutedTree, most_rules: int, at_least: float) -> float:
    """A price that leaves no more than `most_rules` rules, and is little higher than need be."""
    price = at_least
    while len(prune(tree, price)[0].leaves()) > most_rules:
        price = price * 1.1 + 0.05
    return price


def validated_price(grow: Callable[[Ints, Ints], RoutedTree], codes: Ints, labels: Ints) -> float:
    """The highest price whose trees do about as well as the best on rows that they never saw."""
    if len(labels) < FEWEST_ROWS:
        return 0.0
    folds = deal_folds(labels, FOLDS)
    errors, tested = np.zeros(len(PRICES)), 0
    for fold in range(FOLDS):
        held_out = folds == fold
        tree = grow(codes.compress(~held_out, axis=1), labels[~held_out])
        ends = tree.send(codes.compress(held_out, axis=1), detour=True)
        arrived = class_counts(ends, len(tree), labels[held_out], tree.counts.shape[1])
        for level in reversed(tree.levels()):
            np.add.at(arrived, tree.parent[level], arrived[level])
        wrong = arrived.sum(axis=1) - arrived[np.arange(len(tree)), tree.labels()]
        errors += _cheapest(tree, PRICES, wrong)[2]
        tested += int(held_out.sum())
        if tested >= ENOUGH_ROWS:
            break
    fewest = errors.min()
    allowed = fewest + TOLERANCE * np.sqrt(fewest * (1 - fewest / tested))
    # Where many prices tie, the highest is on the brink of losing a rule that matters.
    chosen = errors[errors <= allowed][-1]
    ties = PRICES[errors == chosen]
    return float(ties[len(ties) // 2])


def _cheapest(
    tree: RoutedTree, prices: Floats, wrong: NDArray
) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """For each price: which nodes split, the tree's cost, and its leaves' total of `wrong`."""
    from scipy.special import betaincinv

    rows = tree.counts.sum(axis=1)
    right = tree.counts.max(axis=1)
    expected_errors = rows * betaincinv(rows - right + 1, right, 1 - CONFIDENCE)
    costs = expected_errors[:, None] + prices
    totals = np.repeat(wrong[:, None], len(prices), axis=1).astype(float)
    splits = np.repeat((tree.split != LEAF)[:, None], len(prices), axis=1)
    for level in reversed(tree.levels()):
        parents = tree.parent[level][::2]
        below = costs[level][::2] + costs[level][1::2]
        splits[parents] = pays = below < costs[parents] - 1e-9
        costs[parents] = np.where(pays, below, costs[parents])
        totals[parents] = np.where(pays, totals[level][::2] + totals[level][1::2], totals[parents])
    return splits, costs[0], totals[0]
