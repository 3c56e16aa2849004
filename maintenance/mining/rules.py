"""IF-THEN rules read off a classifier's tree, in the columns' own units."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from maintenance.mining.classifier import Classifier
from maintenance.mining.decision_table import EMPTY
from maintenance.mining.scales import Intervals
from maintenance.mining.tree import LEAF


@dataclass(frozen=True)
class Range:
    """above < number ≤ at_most, where None is no limit."""

    column: str
    above: float | None
    at_most: float | None
    or_empty: bool


@dataclass(frozen=True)
class OneOf:
    """The cell is one of `values` or, if `negated`, none of them. None is the empty cell."""

    column: str
    values: tuple[str | float | None, ...]
    negated: bool = False


Condition = Range | OneOf


@dataclass(frozen=True)
class Rule:
    node: int
    number: int | None  # None for an inner node, where a value without a branch stops
    conditions: tuple[Condition, ...]
    label: str
    support: int  # training rows that meet the conditions
    confidence: float  # the share of those that have the label


class RuleBook:
    """One rule for each leaf, numbered from the best supported. Each is written when asked for."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        tree = self.tree = classifier.tree
        self.labels = tree.labels()
        self.supports = tree.counts.sum(axis=1)
        self.confidences = tree.counts[np.arange(len(tree)), self.labels] / self.supports
        leaves = tree.leaves()
        self.nodes = leaves[np.argsort(-self.supports[leaves], kind="stable")]
        self._numbers = np.zeros(len(tree), dtype=int)
        self._numbers[self.nodes] = np.arange(1, len(leaves) + 1)
        self._busiest = tree.busiest_children()
        self._route_parents = tree.parent[tree.routes.node]
        self._with_empty = set(tree.split[self._route_parents[tree.routes.first == EMPTY]].tolist())
        self._allowed = cache(self._allowed_codes)
        self._condition = cache(self._describe)

    def __len__(self) -> int:
        return len(self.nodes)

    def rules(self) -> list[Rule]:
        return [self.rule(node) for node in self.nodes.tolist()]

    def rule(self, node: int) -> Rule:
        return Rule(
            node=node,
            number=int(self._numbers[node]) if self.tree.split[node] == LEAF else None,
            conditions=tuple(self._condition(*item) for item in self._allowed(node).items()),
            label=self.classifier.classes[self.labels[node]],
            support=int(self.supports[node]),
            confidence=float(self.confidences[node]),
        )

    def branch(self, node: int) -> Condition:
        """What is known, on reaching a node below the root, of the column that its parent tests."""
        attribute = int(self.tree.split[self.tree.parent[node]])
        return self._condition(attribute, self._allowed(node)[attribute])

    def _every_code(self, attribute: int) -> frozenset[int]:
        first = EMPTY if attribute in self._with_empty else 1
        return frozenset(range(first, self.classifier.scales[attribute].last_code + 1))

    def _allowed_codes(self, node: int) -> dict[int, frozenset[int]]:
        """For each attribute tested on the way to the node, the codes that get there."""
        if node == 0:
            return {}
        parent = int(self.tree.parent[node])
        attribute, routes = int(self.tree.split[parent]), self.tree.routes
        start, end = self._route_parents.searchsorted((parent, parent + 1))
        takes_the_rest = self.classifier.takes_detours and self._busiest[parent] == node
        listed = start + np.flatnonzero((routes.node[start:end] == node) != takes_the_rest)
        codes = frozenset(
            code for route in listed for code in range(routes.first[route], routes.last[route] + 1)
        )
        if takes_the_rest:
            codes = self._every_code(attribute) - codes
        above = self._allowed(parent)
        return {**above, attribute: codes & above.get(attribute, codes)}

    def _describe(self, attribute: int, codes: frozenset[int]) -> Condition:
        scale = self.classifier.scales[attribute]
        if isinstance(scale, Intervals):
            numbers = codes - {EMPTY}
            if len(numbers) in (0, scale.last_code):
                return OneOf(scale.name, (None,), negated=bool(numbers))
            limits = (None, *scale.cuts, None)
            return Range(scale.name, limits[min(numbers) - 1], limits[max(numbers)], EMPTY in codes)
        others = self._every_code(attribute) - codes if len(codes) > 1 else codes
        negated = 0 < len(others) < len(codes)
        listed = sorted(others if negated else codes, key=lambda code: (code == EMPTY, code))
        values = tuple(None if code == EMPTY else scale.values[code - 1] for code in listed)
        return OneOf(scale.name, values, negated)
