"""From a labelled table to a classifier: drop duplicates, discretise, reduce, grow the tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from maintenance.mining.classifier import Classifier, Method
from maintenance.mining.decision_table import (
    EMPTY,
    Column,
    DecisionTable,
    canonical_order,
    repeats_are_copies,
)
from maintenance.mining.discretise import candidate_cuts, ward_cuts
from maintenance.mining.entropy import information
from maintenance.mining.grouping import Floats, Ints, group_rows
from maintenance.mining.pruning import price_for, prune, validated_price
from maintenance.mining.rough_sets import Reduction, in_conflict, reduce_attributes
from maintenance.mining.routes import RoutedTree, Routes
from maintenance.mining.scales import Intervals, Scale, Values
from maintenance.mining.tree import LEAF, grow
from maintenance.mining.two_way import grow_two_way

FEW_VALUES = 5  # A column with no more distinct numbers than this stays as it is.
WARD_CLUSTERS = 3


@dataclass(frozen=True)
class Recipe:
    method: Method = Method.DEFAULT
    clusters: int = WARD_CLUSTERS  # for each column of numbers, in the paper's method
    most_rules: int | None = None  # in the default method; without it, validation alone decides


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    duplicates: int  # rows equal to an earlier row, class included
    duplicates_dropped: bool
    reduction: Reduction | None  # None for plain ID3
    conflicts: Ints  # positions in the table of the rows outside the positive region
    conflict_groups: Ints  # for each of those, a number shared by the rows that look like it


def train(table: DecisionTable, recipe: Recipe) -> Training:
    """Learn from the table's rows, of which there must be some. Their order does not matter."""
    method = recipe.method
    order, repeats = canonical_order(table)
    drop = method is Method.PAPER or repeats_are_copies(table, repeats)
    rows = order[~repeats] if drop else order
    kept = table.take(rows)
    if method is Method.DEFAULT:
        scales, codes, reduction, tree = _fit_default(kept, recipe.most_rules)
    else:
        scales, codes, reduction, tree = _fit_paper(kept, recipe.clusters, method is Method.PAPER)
    clashing = rows[:0]
    if reduction and reduction.conflicting_rows:
        clashing = np.flatnonzero(in_conflict(codes, kept.labels))
        clashing = clashing[rows[clashing].argsort()]
    groups, _ = group_rows(codes[:, clashing], len(clashing))
    classifier = Classifier(method, table.classes, tuple(scales), tree)
    return Training(classifier, int(repeats.sum()), drop, reduction, rows[clashing], groups)


Fit = tuple[list[Scale], Ints, Reduction | None, RoutedTree]


def _fit_paper(table: DecisionTable, clusters: int, reduce: bool) -> Fit:
    def scale_of(column: Column) -> Scale:
        if not column.is_number or _has_few_values(column):
            return Values.seen_in(column)
        return _intervals(column, lambda known: ward_cuts(column.values[known], clusters))

    scales = [scale_of(column) for column in table.columns]
    codes = _encode(scales, table)
    reduction = reduce_attributes(codes, table.labels) if reduce else None
    kept = list(reduction.reduct if reduction else range(len(scales)))
    tree = grow(codes[kept].T, table.labels, n_classes=len(table.classes))
    routed = RoutedTree.of(tree, Routes.one_per_value(tree))
    return scales, codes, reduction, _renamed(routed, kept)


def _fit_default(table: DecisionTable, most_rules: int | None) -> Fit:
    """A pruned tree on all columns picks the cut points, and ranks the columns for the reduct."""
    labels = table.labels

    def scale_of(column: Column) -> Scale:
        if not column.is_number:
            return Values.seen_in(column)
        return _intervals(column, lambda known: candidate_cuts(column.values[known], labels[known]))

    def grow_on(places: list[Floats | None], codes: Ints, labels: Ints) -> RoutedTree:
        return RoutedTree.of(*grow_two_way(codes, places, labels, len(table.classes)))

    scales = [scale_of(column) for column in table.columns]
    codes = _encode(scales, table)
    grow_on_all = partial(grow_on, list(map(_places, table.columns, codes)))
    whole = grow_on_all(codes, labels)
    most_rules = most_rules or len(whole)
    price = price_for(whole, most_rules, at_least=validated_price(grow_on_all, codes, labels))
    tree, cost = prune(whole, price)
    tree = _keep_used_cuts(tree, scales, codes)

    usefulness = _information_gained(tree, len(scales))
    drop_order = sorted(range(len(scales)), key=lambda a: (usefulness[a], -a))
    reduction = reduce_attributes(codes, labels, drop_order)
    kept = list(reduction.reduct)
    if not set(tree.attributes()) <= set(kept):
        # A reduct keeps every certain row, but not always the shortest or the likeliest rules.
        places = [_places(table.columns[a], codes[a]) for a in kept]
        reduced, reduced_cost = prune(grow_on(places, codes[kept], labels), price)
        if reduced_cost <= cost + 1e-9 and len(reduced.leaves()) <= most_rules:
            tree = _renamed(reduced, kept)
    return scales, codes, reduction, tree


def _has_few_values(column: Column) -> bool:
    known = column.values[~np.isnan(column.values)]
    return all(len(np.unique(part)) <= FEW_VALUES for part in (known[:100], known))


def _intervals(column: Column, cuts_of: Callable[[np.ndarray], Floats]) -> Intervals:
    known = ~np.isnan(column.values)
    values = column.values[known] if known.any() else np.zeros(1)
    cuts = tuple(cuts_of(known).tolist())
    return Intervals(column.name, cuts, float(values.min()), float(values.max()))


def _encode(scales: Sequence[Scale], table: DecisionTable) -> Ints:
    """Codes shaped (attributes, rows), as narrow as they can be: memory sets the pace."""
    last_code = max((scale.last_code for scale in scales), default=0)
    codes = np.empty((len(scales), len(table)), dtype=np.min_scalar_type(last_code + 1))
    for row, scale, column in zip(codes, scales, table.columns, strict=True):
        row[:] = scale.encode(column)
    return codes


def _places(column: Column, codes: Ints) -> Floats | None:
    """The mean of each code's numbers, in standard deviations."""
    if not column.is_number:
        return None
    values = np.nan_to_num(column.values)
    values /= np.abs(values).max() or 1
    spread = values[codes != EMPTY].std() if codes.any() else 0
    return np.bincount(codes, values) / np.maximum(np.bincount(codes), 1) / (spread or 1)


def _keep_used_cuts(tree: RoutedTree, scales: list[Scale], codes: Ints) -> RoutedTree:
    """Merge the intervals that the tree does not tell apart, in `scales` and `codes` too."""
    first, last = tree.routes.first.copy(), tree.routes.last.copy()
    tested = tree.split[tree.parent[tree.routes.node]]
    for attribute, scale in enumerate(scales):
        if isinstance(scale, Intervals) and scale.last_code > FEW_VALUES:
            own = tested == attribute
            starts = np.union1d([1], first[own & (first > 1)])
            merged = starts.searchsorted(np.arange(scale.last_code + 1), side="right")
            scales[attribute] = replace(scale, cuts=tuple(scale.cuts[s - 2] for s in starts[1:]))
            # Else the empty cells alone would get a useless column into the core.
            codes[attribute] = merged[codes[attribute]] if own.any() else 1
            first[own], last[own] = merged[first[own]], merged[last[own]]
    return replace(tree, routes=Routes(tree.routes.node, first, last))


def _information_gained(tree: RoutedTree, n_attributes: int) -> Floats:
    bits = information(tree.counts)
    gained = bits - np.bincount(tree.parent[1:], bits[1:], len(tree))
    inner = tree.split != LEAF
    return np.bincount(tree.split[inner], gained[inner], n_attributes).astype(float).round(6)


def _renamed(tree: RoutedTree, attributes: list[int]) -> RoutedTree:
    """A tree grown on some attributes, with its splits numbered as in the whole table."""
    return replace(tree, split=np.array([*attributes, LEAF])[tree.split])
