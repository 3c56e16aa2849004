"""Numbering equal rows of integer codes, by counting where that is cheaper than sorting."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]

LARGEST_KEY = 2**62


def worth_counting(bins: int, rows: int) -> bool:
    """Whether a table with one bin per possible key beats sorting the rows."""
    return bins <= 8 * rows + 4096


def renumber(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct keys in ascending order, and each key's place among them. Keys < bound."""
    if not worth_counting(bound, len(keys)):
        return np.unique(keys, return_inverse=True)
    seen = np.zeros(bound, dtype=bool)
    seen[keys] = True
    distinct = np.flatnonzero(seen)
    place = np.empty(bound, dtype=np.intp)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[keys]


def group_rows(columns: Iterable[Ints], rows: int) -> tuple[Ints, int]:
    """Each row's group and the number of groups: rows equal in every column share a group.

    Groups are numbered in the order of their values, so row order never changes the numbers.
    """
    keys = np.zeros(rows, dtype=np.int64)
    bound = 1
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if bound * size > LARGEST_KEY:
            distinct, groups = renumber(keys, bound)
            keys, bound = groups.astype(np.int64), len(distinct)
        keys *= size
        keys += column
        bound *= size
    distinct, groups = renumber(keys, bound)
    return groups, len(distinct)


def one_row_per_group(groups: Ints, n_groups: int) -> Ints:
    """The position of one member of each group."""
    members = np.empty(n_groups, dtype=np.intp)
    members[groups] = np.arange(len(groups))
    return members


def class_counts(
    groups: Ints, n_groups: int, labels: Ints, n_classes: int, weights: NDArray | None = None
) -> NDArray:
    """Rows of each class in each group, shaped (groups, classes)."""
    cells = np.multiply(groups, n_classes, dtype=np.intp)
    cells += labels
    return np.bincount(cells, weights, n_groups * n_classes).reshape(n_groups, n_classes)
