"""The tree engine: ID3 with adjusted gains, grown one whole level at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maintenance.mining.entropy import node_gains
from maintenance.mining.grouping import (
    Floats,
    Ints,
    class_counts,
    group_rows,
    one_row_per_group,
    renumber,
)

FAULT = 1
LEAF = -1
TIE_DECIMALS = 12


class Stop(Enum):
    """Where a node becomes a leaf, besides having no attribute left."""

    PURE = "pure"  # The classifier's rule: one class, or no attribute tells its rows apart.
    NO_FAULT = "no_fault"  # The repair rule: no row of class FAULT.


@dataclass(frozen=True)
class Nodes:
    """Nodes in flat arrays, level by level. The root is node 0; siblings are adjacent."""

    parent: Ints  # (nodes,), -1 at the root
    split: Ints  # (nodes,) the attribute that the node splits on, or LEAF
    counts: Ints  # (nodes, classes)

    def __len__(self) -> int:
        return len(self.parent)

    def children(self, node: int) -> range:
        """The node's children, ordered by code."""
        first, end = self.parent.searchsorted((node, node + 1))
        return range(first, end)

    def path(self, node: int) -> list[int]:
        """The nodes from below the root down to `node`."""
        nodes = []
        while node > 0:
            nodes.append(node)
            node = int(self.parent[node])
        return nodes[::-1]


@dataclass(frozen=True)
class Tree(Nodes):
    """Nodes, with the reason for each split."""

    value: Ints  # (nodes,) code of the branch that leads to the node, -1 at the root
    plain_gains: Floats  # (nodes, attributes), NaN where the attribute was no candidate
    adjusted_gains: Floats  # the same, and -inf for an excluded attribute


class Level(NamedTuple):
    """The nodes of one depth that may still split, and the rows in them."""

    ids: Ints  # (nodes,) their numbers in the tree
    parents: Ints  # (nodes,) their parents' numbers in the tree
    counts: Ints  # (nodes, classes)
    rows: Ints  # positions in the table
    nodes: Ints  # for each of those rows, its node's position in `ids`


class Choice(NamedTuple):
    """How the nodes of a Level split."""

    split: Ints  # (nodes,) an attribute, or LEAF
    branches: Ints  # for each row, the code of its branch; anything in a leaf
    plain_gains: Floats  # (nodes, attributes)
    adjusted_gains: Floats


def grow(
    codes: ArrayLike,
    labels: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    n_classes: int | None = None,
    alpha: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    stop: Stop = Stop.PURE,
) -> Tree:
    """Grow a tree with one branch for each value of the attribute with the best adjusted gain.

    `codes` is (rows, attributes) of non-negative integers, `labels` each row's class index and
    `weights` how often each row occurs. `alpha` and `beta` hold one factor per attribute; a beta
    of -inf excludes it. Gains equal to 12 decimals tie, and the lower column wins.
    """
    table, classes, repeats = _collapse(codes, labels, weights)
    if n_classes is None:
        n_classes = max(int(classes.max(initial=0)) + 1, 2 if stop is Stop.NO_FAULT else 1)
    n_attributes = len(table)
    alphas = _factors(alpha, n_attributes)
    betas = _factors(beta, n_attributes)
    used = np.zeros((1, n_attributes), dtype=bool)  # on the way to each node of the last level
    last_ids = np.array([-1])

    def choose(level: Level) -> Choice:
        nonlocal used, last_ids
        used, last_ids = used[last_ids.searchsorted(level.parents)], level.ids
        plain = np.full(used.shape, np.nan)
        adjusted = np.full(used.shape, np.nan)
        usable = ~used & (betas > -np.inf) & _may_split(level.counts, stop)[:, None]
        level_labels, level_weights = classes[level.rows], repeats[level.rows]
        for attribute in np.flatnonzero(~used.all(axis=0)):
            column = table[attribute, level.rows]
            gains = node_gains(column, level_labels, level_weights, level.nodes, level.counts)
            plain[:, attribute] = gains.plain
            adjusted[:, attribute] = (
                gains.plain - alphas[attribute] * gains.part_entropy + betas[attribute]
            )
            if stop is Stop.PURE:
                usable[:, attribute] &= gains.parts > 1
        plain[used] = adjusted[used] = np.nan
        split = best_attributes(adjusted, usable)
        inner = np.flatnonzero(split != LEAF)
        used[inner, split[inner]] = True
        branches = table[split[level.nodes], level.rows] if len(inner) else level.rows
        return Choice(split, branches, plain, adjusted)

    return grow_levels(classes, repeats, n_classes, n_attributes, choose, stop)


def grow_levels(
    labels: Ints,
    weights: Ints | None,
    n_classes: int,
    n_attributes: int,
    choose: Callable[[Level], Choice],
    stop: Stop = Stop.PURE,
) -> Tree:
    """The loop under every tree: `choose` splits a level, and its children are the next one."""

    def count(rows: Ints, nodes: Ints, n_nodes: int) -> Ints:
        row_weights = None if weights is None else weights[rows]
        counts = class_counts(nodes, n_nodes, labels[rows], n_classes, row_weights)
        return counts.astype(np.int64, copy=False)

    rows = np.arange(len(labels))
    nodes: Ints = np.zeros(len(labels), dtype=np.intp)
    level = Level(np.array([0]), np.array([-1]), count(rows, nodes, 1), rows, nodes)
    parents, values, counts = [level.parents], [np.array([-1])], [level.counts]
    choices = []
    n_nodes = 1
    while len(level.ids):
        choice = choose(level)
        choices.append((level.ids, choice.split, choice.plain_gains, choice.adjusted_gains))
        going_on = (choice.split != LEAF)[level.nodes]
        rows, branches = level.rows[going_on], choice.branches[going_on]
        size = int(branches.max(initial=0)) + 1
        keys, nodes = renumber(level.nodes[going_on] * size + branches, len(level.ids) * size)
        parents.append(level.ids[keys // size])
        values.append(keys % size)
        counts.append(count(rows, nodes, len(keys)))

        is_open = _may_split(counts[-1], stop)
        going_on = is_open[nodes]
        level = Level(
            ids=n_nodes + np.flatnonzero(is_open),
            parents=parents[-1][is_open],
            counts=counts[-1][is_open],
            rows=rows[going_on],
            nodes=(is_open.cumsum() - 1)[nodes[going_on]],
        )
        n_nodes += len(keys)

    split = np.full(n_nodes, LEAF)
    plain = np.full((n_nodes, n_attributes), np.nan)
    adjusted = plain.copy()
    for ids, level_split, level_plain, level_adjusted in choices:
        split[ids], plain[ids], adjusted[ids] = level_split, level_plain, level_adjusted
    parent, value = np.concatenate(parents), np.concatenate(values)
    return Tree(parent, split, np.concatenate(counts), value, plain, adjusted)


def best_attributes(gains: Floats, usable: NDArray[np.bool_]) -> Ints:
    """For each node the first usable attribute with the best gain, or LEAF if none is usable."""
    if not usable.any():
        return np.full(len(gains), LEAF)
    # Rounding multiplies by 10**12, which must not overflow however large a β is.
    rounded = np.where(np.abs(gains) < 1e6, gains.clip(-1e6, 1e6).round(TIE_DECIMALS), gains)
    best = np.where(usable, rounded, -np.inf).argmax(axis=1)
    return np.where(usable.any(axis=1), best, LEAF)


def _may_split(counts: Ints, stop: Stop) -> NDArray[np.bool_]:
    if stop is Stop.NO_FAULT:
        return counts[:, FAULT] > 0
    return np.count_nonzero(counts, axis=1) > 1


def _factors(given: ArrayLike | None, n_attributes: int) -> Floats:
    factors = np.zeros(n_attributes) if given is None else np.asarray(given, dtype=float)
    if factors.shape != (n_attributes,) or np.isnan(factors).any():
        raise ValueError(f"Expected one number for each of the {n_attributes} attributes.")
    return factors


def _collapse(
    codes: ArrayLike, labels: ArrayLike, weights: ArrayLike | None
) -> tuple[Ints, Ints, Ints]:
    """The distinct rows, shaped (attributes, rows), with their labels and weights."""
    table, classes = np.asarray(codes), np.asarray(labels, dtype=np.intp)
    if table.ndim != 2 or classes.shape != table.shape[:1]:
        raise ValueError("Expected codes shaped (rows, attributes) and one label for each row.")
    if not np.can_cast(table.dtype, np.intp):
        table = table.astype(np.intp)
    groups, n_groups = group_rows([*table.T, classes], len(classes))
    repeats = np.bincount(groups, None if weights is None else np.asarray(weights), n_groups)
    members = one_row_per_group(groups, n_groups)[repeats > 0]
    distinct = np.ascontiguousarray(table[members].T, dtype=np.intp)
    return distinct, classes[members], repeats[repeats > 0].astype(np.int64)
