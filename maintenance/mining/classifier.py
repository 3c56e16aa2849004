"""A trained classifier: answering for new rows, and its stored form."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

import numpy as np

from maintenance.mining.decision_table import EMPTY, Column
from maintenance.mining.grouping import Ints
from maintenance.mining.routes import RoutedTree, Routes
from maintenance.mining.scales import UNSEEN, Intervals, Scale, Values
from maintenance.mining.tree import LEAF

FORMAT_VERSION = 1


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
    PLAIN_ID3 = "plain_id3"  # Ward clusters and ID3 on every column, to compare with.


class Doubt(IntEnum):
    """Why a cell makes an answer less sure."""

    NONE = 0
    MISSING = 1
    UNSEEN = 2
    OUT_OF_RANGE = 3
    UNREADABLE = 4


class Answers(NamedTuple):
    labels: Ints  # (rows,) positions in the classifier's classes
    nodes: Ints  # (rows,) the node whose rule fired
    doubts: Ints  # (scales, rows) of Doubt


@dataclass(frozen=True)
class Classifier:
    method: Method
    classes: tuple[str, ...]
    scales: tuple[Scale, ...]  # one for each column that it was trained on
    tree: RoutedTree

    @property
    def takes_detours(self) -> bool:
        """Whether a value with no branch follows the busiest one, or takes its node's class."""
        return self.method is Method.DEFAULT

    def needed_scales(self) -> list[Scale]:
        """The columns that the rules ask about."""
        return [self.scales[attribute] for attribute in self.tree.attributes()]

    def classify(self, columns: Sequence[Column], rows: int) -> Answers:
        """Answer for `rows` rows. `columns` must hold those of `needed_scales`, in any order."""
        by_name = {column.name: column for column in columns}
        codes = np.zeros((len(self.scales), rows), dtype=np.int32)
        doubts = np.zeros(codes.shape, dtype=np.int8)
        for attribute in self.tree.attributes():
            scale = self.scales[attribute]
            column = by_name[scale.name]
            codes[attribute] = scale.encode(column)
            doubts[attribute, codes[attribute] == EMPTY] = Doubt.MISSING
            doubts[attribute, codes[attribute] == UNSEEN] = Doubt.UNSEEN
            if isinstance(scale, Intervals):
                # New readings often pass the old extremes a little; far past them, suspect a unit.
                margin = scale.highest / 2 - scale.lowest / 2
                values = column.values
                far = (values < scale.lowest - margin) | (values > scale.highest + margin)
                doubts[attribute, far] = Doubt.OUT_OF_RANGE
        nodes = self.tree.send(codes, detour=self.takes_detours)
        stopped = np.flatnonzero(self.tree.split[nodes] != LEAF)
        cells = self.tree.split[nodes[stopped]], stopped
        doubts[cells] = np.where(doubts[cells] == Doubt.NONE, Doubt.UNSEEN, doubts[cells])
        return Answers(self.tree.labels()[nodes], nodes, doubts)

    def to_json(self) -> dict[str, Any]:
        tree = self.tree
        return {
            "version": FORMAT_VERSION,
            "method": self.method.value,
            "classes": list(self.classes),
            "columns": [asdict(scale) for scale in self.scales],
            "nodes": {key: getattr(tree, key).tolist() for key in ("parent", "split", "counts")},
            "routes": {key: array.tolist() for key, array in vars(tree.routes).items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Classifier":
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(f"Model format {stored['version']} is not {FORMAT_VERSION}.")

        def arrays(lists: dict[str, list]) -> dict[str, Any]:
            return {key: np.array(values, dtype=np.intp) for key, values in lists.items()}

        scales = tuple(
            Intervals(**{**scale, "cuts": tuple(scale["cuts"])})
            if "cuts" in scale
            else Values(**{**scale, "values": tuple(scale["values"])})
            for scale in stored["columns"]
        )
        tree = RoutedTree(**arrays(stored["nodes"]), routes=Routes(**arrays(stored["routes"])))
        return cls(Method(stored["method"]), tuple(stored["classes"]), scales, tree)
