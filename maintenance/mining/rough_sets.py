"""Positive region, core and reduct, by refining partitions instead of comparing pairs of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maintenance.mining.entropy import information
from maintenance.mining.grouping import Ints, class_counts, group_rows, one_row_per_group, renumber


@dataclass(frozen=True)
class Reduction:
    rows: int
    positive_rows: int  # rows whose attribute values occur with one class only
    core: tuple[int, ...]
    reduct: tuple[int, ...]
    # For each attribute, the share of the rows that leaves the positive region without it:
    significance: tuple[float, ...]  # starting from all attributes; above 0 only in the core
    reduct_significance: tuple[float, ...]  # starting from the reduct; 0 outside it

    @property
    def dependency(self) -> float:
        return self.positive_rows / self.rows

    @property
    def conflicting_rows(self) -> int:
        return self.rows - self.positive_rows


def in_conflict(codes: Ints, labels: Ints) -> np.ndarray:
    """Which rows share all their codes, shaped (attributes, rows), with a row of another class."""
    groups, n_groups = group_rows(codes, len(labels))
    return _mixed(groups, n_groups, labels)[groups]


def reduce_attributes(
    codes: Ints, labels: Ints, drop_order: Sequence[int] | None = None
) -> Reduction:
    """The core and one reduct of `codes`, shaped (attributes, rows).

    By default the core grows greedily until it keeps the positive region, and needless attributes
    are then dropped. With `drop_order`, all attributes are tried for dropping, in that order.
    """
    table = _Discerner(codes, labels)
    everything = list(range(len(codes)))
    losses = dict(table.losses(table.start, everything))
    core = [attribute for attribute in everything if losses[attribute]]
    enough = table.grow(core)[::-1] if drop_order is None else list(drop_order)
    reduct = sorted(table.needed(table.start, enough))
    reduct_losses = dict(table.losses(table.start, reduct))
    return Reduction(
        rows=len(labels),
        positive_rows=int(table.weights.sum()),
        core=tuple(core),
        reduct=tuple(reduct),
        significance=tuple(losses[a] / len(labels) for a in everything),
        reduct_significance=tuple(reduct_losses.get(a, 0) / len(labels) for a in everything),
    )


class _Blocks(NamedTuple):
    """The rows that some attributes do not yet tell apart from rows of another class."""

    rows: Ints
    blocks: Ints  # for each of those rows
    n_blocks: int


class _Discerner:
    """The distinct rows, with every conflicting row moved to one extra class.

    Attributes then keep the positive region exactly when they leave no block of mixed classes.
    Pure blocks stay pure, so their rows are set aside and each refinement is cheaper than the last.
    """

    def __init__(self, codes: Ints, labels: Ints) -> None:
        groups, n_groups = group_rows(codes, len(labels))
        members = one_row_per_group(groups, n_groups)
        conflicts = _mixed(groups, n_groups, labels)
        self.codes = codes[:, members]
        self.sizes = self.codes.max(axis=1, initial=0).astype(int) + 1
        self.labels = np.where(conflicts, 0, labels[members] + 1)
        self.weights = np.where(conflicts, 0, np.bincount(groups, minlength=n_groups))
        self.start = self._unsettled(np.arange(n_groups), np.zeros(n_groups, dtype=np.intp), 1)

    def _unsettled(self, rows: Ints, blocks: Ints, count: int) -> _Blocks:
        mixed = _mixed(blocks, count, self.labels[rows])
        stay = np.flatnonzero(mixed[blocks])
        return _Blocks(rows[stay], (mixed.cumsum() - 1)[blocks[stay]], int(mixed.sum()))

    def refine(self, state: _Blocks, attributes: Sequence[int]) -> _Blocks:
        for attribute in attributes:
            size = int(self.sizes[attribute])
            if state.n_blocks and size > 1:
                keys = state.blocks * size + self.codes[attribute][state.rows]
                bound = state.n_blocks * size
                if bound > 2 * len(keys):
                    distinct, keys = renumber(keys, bound)
                    bound = len(distinct)
                state = self._unsettled(state.rows, keys, bound)
        return state

    def lost(self, state: _Blocks) -> int:
        return int(self.weights[state.rows].sum())

    def losses(self, state: _Blocks, attributes: list[int]) -> Iterator[tuple[int, int]]:
        """The positive rows lost by leaving out each attribute alone. Halving shares the work."""
        if len(attributes) == 1:
            yield attributes[0], self.lost(state)
        elif attributes:
            first, second = _halves(attributes)
            yield from self.losses(self.refine(state, second), first)
            yield from self.losses(self.refine(state, first), second)

    def needed(self, state: _Blocks, attributes: list[int]) -> list[int]:
        """What is left after dropping, in order, each attribute that the others can do without."""
        if not state.n_blocks:
            return []
        if len(attributes) == 1:
            return attributes
        first, second = _halves(attributes)
        kept = self.needed(self.refine(state, second), first)
        return kept + self.needed(self.refine(state, kept), second)

    def grow(self, core: list[int]) -> list[int]:
        """The core, then whatever adds most to the positive region, until that is whole."""
        chosen, state = list(core), self.refine(self.start, core)
        while state.n_blocks:
            others = (a for a in range(len(self.codes)) if a not in chosen)
            chosen.append(min(others, key=lambda a: self._shortfall(self.refine(state, [a]))))
            state = self.refine(state, chosen[-1:])
        return chosen

    def _shortfall(self, state: _Blocks) -> tuple[int, float]:
        """Early on no attribute settles any row, so the entropy left breaks ties."""
        n_classes = int(self.labels.max()) + 1
        counts = class_counts(state.blocks, state.n_blocks, self.labels[state.rows], n_classes)
        return self.lost(state), round(float(information(counts).sum()), 6)


def _mixed(groups: Ints, n_groups: int, labels: Ints) -> np.ndarray:
    """Which groups hold more than one class."""
    any_label = np.empty(n_groups, dtype=labels.dtype)
    any_label[groups] = labels
    mixed = np.zeros(n_groups, dtype=bool)
    mixed[groups[any_label[groups] != labels]] = True
    return mixed


def _halves(attributes: list[int]) -> tuple[list[int], list[int]]:
    middle = len(attributes) // 2
    return attributes[:middle], attributes[middle:]
