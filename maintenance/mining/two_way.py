"""Two-way splits for the tree engine: "at most this number?" and "one of these values?".

A test's adjusted gain is its plain gain, less the bits that it takes to name the test among its
column's others, plus a little for a wide gap between the two sides. The first stops a column from
winning only by having many values; the second prefers the cut that new readings will cross least.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maintenance.mining.decision_table import EMPTY
from maintenance.mining.entropy import information, x_log_x
from maintenance.mining.grouping import Floats, Ints, class_counts, renumber
from maintenance.mining.routes import Routes
from maintenance.mining.tree import LEAF, Choice, Level, Tree, best_attributes, grow_levels

MAX_DEPTH = 24
WIDEST_GAP = 3  # standard deviations, each worth one bit
CELLS_PER_BATCH = 100_000
# A test is weak when chance would give as much gain. Weak tests may still lead to good ones, so
# they stop only a node that is a speck of the table, or a large one after several in a row.
SPECK = 1 / 500
LARGE_NODE = 200
PATIENCE = 3
# Fewer empty cells than this go with the larger side. Otherwise one sick engine with an unmeasured
# reading would teach that every such sample is sick.
TELLING_EMPTIES = 5
NOTABLE_EMPTIES = 0.05  # the share of a node's rows from which its rule mentions them in any case


def grow_two_way(
    codes: Ints, places: list[Floats | None], labels: Ints, n_classes: int
) -> tuple[Tree, Routes]:
    """Grow a tree on `codes`, shaped (attributes, rows), and say which codes lead to each node.

    `places` has None for a category. For a number it has the typical value of each code, in
    standard deviations and ascending; the entry for EMPTY is not used.
    """
    chooser = _Chooser(codes, places, labels)
    tree = grow_levels(labels, None, n_classes, len(codes), chooser)
    parents, sides, first, last = np.array(chooser.routes, dtype=np.intp).reshape(-1, 4).T
    return tree, Routes.ordered(tree.parent.searchsorted(parents) + sides, first, last, parents)


class _Parts(NamedTuple):
    """A part is one code of one attribute in one node; a pair is one attribute in one node."""

    starts: Ints  # (pairs + 1,) where each pair's parts start, and where the last end
    pairs: Ints  # (parts,), like all below
    nodes: Ints
    codes: Ints
    counts: Ints  # (parts, classes)
    is_number: NDArray[np.bool_]
    gaps: Floats  # (parts - 1,) the distance to the next part


class _Tests(NamedTuple):
    """The best test of each pair."""

    plain: Floats  # (attributes, nodes), in bits times rows
    adjusted: Floats  # the same; -inf where the attribute has one value
    starts: Ints  # as in _Parts
    codes: Ints  # (parts,)
    counts: Ints  # (parts, classes)
    sides: NDArray[np.bool_]  # (parts,) True for the second branch


class _Chooser:
    def __init__(self, codes: Ints, places: list[Floats | None], labels: Ints) -> None:
        self.codes, self.places, self.labels = codes, places, labels
        self.sizes = codes.max(axis=1, initial=0).astype(int) + 1
        self.routes: list[tuple[int, int, int, int]] = []  # parent, side, first and last code
        self.terms = x_log_x(np.arange(len(labels) + 1))
        self.depth = 0
        self.last_ids: Ints = np.array([-1])
        self.weak_runs = np.zeros(1, dtype=int)

    def __call__(self, level: Level) -> Choice:
        n_nodes, n_attributes = len(level.ids), len(self.codes)
        if not n_attributes:
            return Choice(np.full(1, LEAF), level.rows, np.empty((1, 0)), np.empty((1, 0)))
        # Small levels score many attributes at once, since each numpy call has a fixed cost.
        step = max(CELLS_PER_BATCH // len(level.rows), 1)
        labels = self.labels[level.rows]
        batches = [
            _best_tests(
                self._parts(level, labels, slice(start, start + step)), level.counts, self.terms
            )
            for start in range(0, n_attributes, step)
        ]
        plain = np.concatenate([batch.plain for batch in batches]).T
        adjusted = np.concatenate([batch.adjusted for batch in batches]).T
        rows = level.counts.sum(axis=1, keepdims=True)
        usable = np.isfinite(adjusted) & self._worth_splitting(level, adjusted)[:, None]
        split = best_attributes(adjusted / rows, usable)

        starts = np.concatenate([[0], np.cumsum(self.sizes[split])])
        side_of_code = np.zeros(starts[-1], dtype=np.intp)
        for node in np.flatnonzero(split != LEAF):
            batch = batches[split[node] // step]
            place = split[node] % step * n_nodes + node
            parts = slice(*batch.starts[place : place + 2])
            codes, sides = batch.codes[parts], batch.sides[parts]
            side_of_code[starts[node] + codes] = sides
            sizes = batch.counts[parts].sum(axis=1)
            self._record(int(level.ids[node]), self.places[split[node]], codes, sizes, sides)
        branches = side_of_code[starts[level.nodes] + self.codes[split[level.nodes], level.rows]]
        return Choice(split, branches, plain / rows, adjusted / rows)

    def _worth_splitting(self, level: Level, adjusted: Floats) -> NDArray[np.bool_]:
        rows = level.counts.sum(axis=1)
        weak = adjusted.max(axis=1) < np.log2(len(self.codes)) + level.counts.shape[1]
        runs = self.weak_runs[self.last_ids.searchsorted(level.parents)]
        self.weak_runs = np.where(weak, runs + (rows >= LARGE_NODE), 0)
        self.last_ids = level.ids
        self.depth += 1
        hopeless = (self.weak_runs > PATIENCE) | (rows < SPECK * len(self.labels))
        return ~(weak & hopeless) & (self.depth <= MAX_DEPTH)

    def _parts(self, level: Level, labels: Ints, attributes: slice) -> _Parts:
        n_nodes, n_classes = level.counts.shape
        places, size = self.places[attributes], int(self.sizes[attributes].max())
        n_pairs = len(places) * n_nodes
        keys = self.codes[attributes].take(level.rows, axis=1) + level.nodes * size
        keys += np.arange(len(places))[:, None] * (n_nodes * size)
        distinct, part_of_cell = renumber(keys.ravel(), n_pairs * size)
        counts = class_counts(part_of_cell, len(distinct), np.tile(labels, len(places)), n_classes)
        pairs, codes = np.divmod(distinct, size)
        owners, nodes = np.divmod(pairs, n_nodes)
        is_number = np.array([place is not None for place in places])[owners]
        if not is_number.all():
            # Ordered by their share of the commonest class, categories can be cut like numbers.
            commonest = counts[np.arange(len(counts)), level.counts.argmax(axis=1)[nodes]]
            order = np.lexsort((np.where(is_number, codes, commonest / counts.sum(axis=1)), pairs))
            counts, codes = counts[order], codes[order]
        starts = pairs.searchsorted(np.arange(n_pairs + 1))
        gaps = _gaps(places, size, owners, codes)
        return _Parts(starts, pairs, nodes, codes, counts, is_number, gaps)

    def _record(
        self, node: int, places: Floats | None, codes: Ints, sizes: Ints, sides: NDArray
    ) -> None:
        """Note the node's routes. A number's routes also cover the codes that it has not met."""
        # Without a route, a code follows the busier branch, and the rules stay shorter.
        notable = sizes[0] >= max(TELLING_EMPTIES, NOTABLE_EMPTIES * sizes.sum())
        on_quiet_side = 2 * sizes[sides == sides[0]].sum() <= sizes.sum()
        listed = slice(None) if places is None else (codes == EMPTY) & (notable or on_quiet_side)
        for code, side in zip(codes[listed].tolist(), sides[listed].tolist(), strict=True):
            self.routes.append((node, side, code, code))
        if places is not None:
            below, above = codes[~sides & (codes != EMPTY)], codes[sides & (codes != EMPTY)]
            cut = EMPTY
            if len(below):
                middle = (places[below[-1]] + places[above[0]]) / 2
                cut = int(below[-1] + places[below[-1] + 1 : above[0]].searchsorted(middle))
                self.routes.append((node, 0, 1, cut))
            self.routes.append((node, 1, cut + 1, len(places) - 1))


def _best_tests(parts: _Parts, node_counts: Ints, terms: Floats) -> _Tests:
    starts, pairs, nodes, codes, counts, is_number, gaps = parts
    first, last, n_parts = starts[:-1], starts[1:] - 1, np.diff(starts)
    node_information = information(node_counts)

    def gain(one_side: Ints, in_nodes: Ints) -> Floats:
        other_side = node_counts.take(in_nodes, axis=0) - one_side
        left = information(one_side, terms.take) + information(other_side, terms.take)
        return node_information[in_nodes] - left

    # Each part but the last ends one test: the parts so far against the rest.
    so_far = counts.cumsum(axis=0)
    so_far -= (so_far[first] - counts[first]).take(pairs, axis=0)
    plain = gain(so_far, nodes)
    cut_bits = np.log2(np.maximum(n_parts - 1, 1))
    adjusted = plain - np.where(is_number[first], cut_bits, n_parts - 1)[pairs]
    adjusted[last] = -np.inf

    # It may offer another: a category alone, or the same cut with the empty cells moved across.
    can_move = (codes[first] == EMPTY)[pairs] & (codes != EMPTY) & np.isfinite(adjusted)
    offers = np.flatnonzero(np.where(is_number, can_move, (n_parts > 2)[pairs]))
    moved = so_far[offers] - counts[first[pairs[offers]]]
    other = gain(np.where(is_number[offers, None], moved, counts[offers]), nodes[offers])
    other_adjusted = other - np.where(is_number[first], cut_bits, np.log2(n_parts))[pairs[offers]]
    empties = counts[first].sum(axis=1)
    scarce = (is_number[first] & (codes[first] == EMPTY) & (empties < TELLING_EMPTIES))[pairs]
    if scarce.any():
        first_is_larger = 2 * so_far.sum(axis=1) - empties[pairs] >= node_counts.sum(axis=1)[nodes]
        adjusted[scarce & ~first_is_larger] = -np.inf
        other_adjusted[(scarce & first_is_larger)[offers]] = -np.inf
    better = other_adjusted >= adjusted[offers] - 1e-9
    plain[offers[better]], adjusted[offers[better]] = other[better], other_adjusted[better]
    takes_other = np.zeros(len(codes), dtype=bool)
    takes_other[offers[better]] = True

    adjusted[:-1] += gaps
    adjusted = adjusted.round(7)
    top = np.maximum.reduceat(adjusted, first)
    at_top = np.flatnonzero(adjusted == top[pairs])
    best = at_top[at_top.searchsorted(first)]
    positions, chosen = np.arange(len(codes)), best[pairs]
    beyond = positions > chosen
    otherwise = np.where(is_number, beyond | (codes == EMPTY), positions != chosen)
    sides = np.where(takes_other[chosen], otherwise, beyond)
    shape = (-1, len(node_counts))
    return _Tests(plain[best].reshape(shape), top.reshape(shape), starts, codes, counts, sides)


def _gaps(places: list[Floats | None], size: int, owners: Ints, codes: Ints) -> Floats:
    """The distance from each part to the next; 0 for categories and from an empty cell."""
    table = np.zeros((len(places), size))
    for row, place in zip(table, places, strict=True):
        if place is not None:
            row[: len(place)] = place[:size]
    gaps = np.diff(table.take(owners * size + codes)).clip(0, WIDEST_GAP)
    return np.where(codes[:-1] == EMPTY, 0, gaps)
