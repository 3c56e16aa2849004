"""How a column's cells become the small codes that rough sets and trees work on."""

from dataclasses import dataclass

import numpy as np

from maintenance.mining.decision_table import EMPTY, Column
from maintenance.mining.grouping import Ints

UNSEEN = -1


@dataclass(frozen=True)
class Intervals:
    """Code n is the numbers above cuts[n - 2], up to and including cuts[n - 1]."""

    name: str
    cuts: tuple[float, ...]
    lowest: float  # in training
    highest: float
    is_number = True

    @property
    def last_code(self) -> int:
        return len(self.cuts) + 1

    def encode(self, column: Column) -> Ints:
        codes = np.searchsorted(self.cuts, column.values).astype(np.int32) + 1
        codes[np.isnan(column.values)] = EMPTY
        return codes


@dataclass(frozen=True)
class Values:
    """Code n is values[n - 1]: a category, or one of the few numbers that the column holds."""

    name: str
    values: tuple
    is_number: bool = False

    @property
    def last_code(self) -> int:
        return len(self.values)

    @classmethod
    def seen_in(cls, column: Column) -> "Values":
        if column.categories is None:
            numbers = np.unique(column.values[~np.isnan(column.values)])
            return cls(column.name, tuple(numbers.tolist()), is_number=True)
        seen = np.flatnonzero(np.bincount(column.values)[1:])
        return cls(column.name, tuple(column.categories[place] for place in seen))

    def encode(self, column: Column) -> Ints:
        codes = {value: code for code, value in enumerate(self.values, start=1)}
        if column.categories is not None:
            lookup = [EMPTY, *(codes.get(name, UNSEEN) for name in column.categories)]
            return np.array(lookup, dtype=np.int32)[column.values]
        encoded = np.where(np.isnan(column.values), EMPTY, UNSEEN).astype(np.int32)
        for value, code in codes.items():
            encoded[column.values == value] = code
        return encoded


Scale = Intervals | Values
