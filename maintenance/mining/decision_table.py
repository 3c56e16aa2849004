"""A labelled table: columns of numbers or categories, and one class for each row."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from maintenance.mining.grouping import Ints

EMPTY = 0  # the code of an empty cell, in every coding
CHANCE_OF_A_TWIN = 0.01
FEWEST_DISTINCT_ROWS = 30


@dataclass(frozen=True)
class Column:
    """Numbers, with NaN for an empty cell; or codes, where code n stands for categories[n - 1]."""

    name: str
    values: NDArray
    categories: tuple[str, ...] | None = None

    @property
    def is_number(self) -> bool:
        return self.categories is None

    def take(self, rows: NDArray) -> "Column":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class DecisionTable:
    columns: tuple[Column, ...]
    labels: Ints  # (rows,) positions in `classes`
    classes: tuple[str, ...]
    events: bool = False  # Every row is known to be an event of its own, so none is a copy.

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray) -> "DecisionTable":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, labels=self.labels[rows])

    def class_sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes))


def canonical_order(table: DecisionTable) -> tuple[Ints, NDArray[np.bool_]]:
    """An order that depends only on what the rows hold, and which rows repeat the one before.

    Sorting by a hash brings equal rows together in one sort, however many columns there are.
    """
    hashes = table.labels.astype(np.uint64)
    for column in table.columns:
        hashes ^= _bits(column.values)
        for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
            hashes *= np.uint64(multiplier)
            hashes ^= hashes >> np.uint64(32)
    order = hashes.argsort(kind="stable")
    twins = np.flatnonzero(np.diff(hashes[order]) == 0) + 1
    for values in (table.labels, *(column.values for column in table.columns)):
        twins = twins[_bits(values[order[twins]]) == _bits(values[order[twins - 1]])]
    repeats = np.zeros(len(table), dtype=bool)
    repeats[twins] = True
    return order, repeats


def repeats_are_copies(table: DecisionTable, repeats: NDArray[np.bool_]) -> bool:
    """Whether equal rows are one case entered twice, rather than two cases that look alike.

    Two oil samples hardly agree in every digit by chance; two visits with the same team and
    component often do. Copies would be tested on themselves, while look-alikes are evidence.
    """
    if table.events or not repeats.any() or (~repeats).sum() < FEWEST_DISTINCT_ROWS:
        return False
    twins_by_chance = float(len(table))
    for column in table.columns:
        shares = np.unique(column.values, return_counts=True)[1] / len(table)
        twins_by_chance *= float(shares @ shares)
        if twins_by_chance < CHANCE_OF_A_TWIN:
            return True
    return False


def deal_folds(labels: Ints, n_folds: int) -> Ints:
    """Each row's fold, with every class spread evenly. The same labels give the same folds."""
    # Unlike the newer generators, RandomState promises the same stream in every numpy release.
    shuffled = np.random.RandomState(0).permutation(len(labels))
    folds = np.empty(len(labels), dtype=np.intp)
    folds[shuffled[labels[shuffled].argsort(kind="stable")]] = np.arange(len(labels)) % n_folds
    return folds


def _bits(values: NDArray) -> NDArray[np.uint64]:
    """Equal bits for equal values: adding 0.0 turns -0.0 into 0.0, and NaNs come in kinds."""
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
