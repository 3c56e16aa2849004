"""Repair paths: the leaves of the repair tree that hold a fault, ranked and pruned."""

import math
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maintenance.mining.grouping import Ints, group_rows, one_row_per_group
from maintenance.mining.tree import FAULT, LEAF, Tree

Z_95 = 1.959964


class Basis(StrEnum):
    """What a path's faults are divided by."""

    BUSIEST = "busiest"
    TEAM = "team"
    ALL = "all"
    INSPECTIONS = "inspections"


class RankedPaths(NamedTuple):
    """One entry per rule, best first."""

    codes: Ints  # (paths, attributes)
    records: Ints
    faults: Ints
    denominators: Ints
    frequent: NDArray[np.bool_]


def rank_paths(
    codes: Ints,
    is_fault: Ints,
    weights: Ints,
    basis: Basis,
    threshold: Fraction,
    team_column: int | None,
) -> RankedPaths:
    """Rank by faults, then fault rate, then code. `codes` is (rows, attributes let in).

    A node with a fault always splits until no attribute is left, so the fault leaves are the
    distinct rows whatever shape the tree takes, and no tree needs growing here.
    """
    groups, n_groups = group_rows(codes.T, len(codes))
    records = np.bincount(groups, weights, n_groups).astype(np.int64)
    faults = np.bincount(groups, weights * is_fault, n_groups).astype(np.int64)
    # Among equal faults, fewer records is the higher rate. The sort is stable, so codes come last.
    order = np.lexsort((records, -faults))[: np.count_nonzero(faults)]
    codes, records, faults = (
        codes[one_row_per_group(groups, n_groups)[order]],
        records[order],
        faults[order],
    )

    if basis is Basis.INSPECTIONS:
        denominators = records
    elif basis is Basis.BUSIEST:
        denominators = np.full_like(faults, faults.max(initial=0))
    elif basis is Basis.TEAM and team_column is not None:
        teams = codes[:, team_column]
        denominators = np.bincount(teams, faults).astype(np.int64)[teams]
    else:
        denominators = np.full_like(faults, faults.sum())
    # In whole numbers, so that 2 of 10 reaches 0.2 exactly.
    distinct, place = np.unique(denominators, return_inverse=True)
    needed = np.array([math.ceil(threshold * int(total)) for total in distinct], dtype=np.int64)
    return RankedPaths(codes, records, faults, denominators, faults >= needed[place])


def nodes_on_paths(tree: Tree, path_codes: Ints) -> NDArray[np.bool_]:
    """Mark the nodes through which any of the paths, shaped (paths, attributes), runs."""
    marked = np.zeros(len(tree), dtype=bool)
    size = int(tree.value.max()) + 1
    # Siblings are adjacent and ordered by code, so these keys ascend.
    keys = tree.parent[1:] * size + tree.value[1:]
    nodes = np.zeros(len(path_codes), dtype=np.intp)
    marked[nodes] = True
    while len(nodes) and tree.split[nodes[0]] != LEAF:
        branches = path_codes[np.arange(len(nodes)), tree.split[nodes]]
        nodes = keys.searchsorted(nodes * size + branches) + 1
        marked[nodes] = True
    return marked & (tree.counts[:, FAULT] > 0)


def rate_interval(faults: int, records: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for a handful of records."""
    spread = Z_95 * math.sqrt(faults * (records - faults) / records + Z_95**2 / 4)
    middle, scale = faults + Z_95**2 / 2, records + Z_95**2
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)


def trend_direction(recent: int, earlier: int) -> int:
    """1 or -1 where two equal periods differ beyond chance (sign test at 5%), otherwise 0."""
    if abs(recent - earlier) - 1 <= Z_95 * math.sqrt(recent + earlier):
        return 0
    return 1 if recent > earlier else -1
