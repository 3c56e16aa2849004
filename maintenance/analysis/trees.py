"""A depot's repair tree, with names on its nodes."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from depots.models import Subgroup
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import ATTRIBUTES
from maintenance.mining.entropy import Gain, attribute_gain
from maintenance.mining.factors import alphas_that_restore, break_even_alpha
from maintenance.mining.paths import nodes_on_paths
from maintenance.mining.tree import FAULT, LEAF, Stop, grow
from maintenance.records.counts import Counts, count_records
from maintenance.records.selection import DIMENSIONS

ROOT = 0


class Step(NamedTuple):
    attribute: str
    id: int | None
    name: str | None


class Candidate(NamedTuple):
    attribute: str
    plain: float
    adjusted: float
    chosen: bool


def _gain(counts: Counts, column: int) -> Gain:
    return attribute_gain(counts.codes[:, column], counts.is_fault, counts.weights)


class RepairTree:
    def __init__(self, report: PathReport) -> None:
        self.report, self.attributes = report, report.attributes
        counts, factors = report.counts, report.factors
        self.tree = grow(
            counts.codes,
            counts.is_fault,
            weights=counts.weights,
            n_classes=2,
            alpha=[factors.alpha[name] for name in self.attributes],
            beta=[factors.beta[name] for name in self.attributes],
            stop=Stop.NO_FAULT,
        )
        self.records = self.tree.counts.sum(axis=1)
        self.faults = self.tree.counts[:, FAULT]
        self.frequent = nodes_on_paths(self.tree, report.ranked.codes[report.ranked.frequent])

    def split(self, node: int) -> str | None:
        column = self.tree.split[node]
        return None if column == LEAF else self.attributes[column]

    def step(self, node: int) -> Step:
        column, code = self.tree.split[self.tree.parent[node]], self.tree.value[node]
        counts = self.report.counts
        return Step(self.attributes[column], counts.ids[column][code], counts.names[column][code])

    def steps(self, node: int) -> list[Step]:
        return [self.step(ancestor) for ancestor in self.tree.path(node)]

    def key(self, node: int) -> str:
        """A name for the node in URLs, which outlives new records, unlike its number."""
        return ".".join(f"{step.attribute}{step.id or 0}" for step in self.steps(node)) or "all"

    def find(self, key: str) -> int:
        """The node with that key or, if the tree has changed, its nearest ancestor."""
        node = ROOT
        for part in key.split("."):
            for child in self.tree.children(node):
                step = self.step(child)
                if part == f"{step.attribute}{step.id or 0}":
                    node = child
                    break
        return node

    @cached_property
    def teams_of_subgroups(self) -> dict[int | None, str | None]:
        subgroups = Subgroup.objects.filter(depot=self.report.depot)
        return dict(subgroups.values_list("pk", "team__name"))

    def candidates(self, node: int) -> list[Candidate]:
        gains = zip(self.tree.plain_gains[node], self.tree.adjusted_gains[node], strict=True)
        return [
            Candidate(name, float(plain), float(adjusted), name == self.split(node))
            for name, (plain, adjusted) in zip(self.attributes, gains, strict=True)
            if not math.isnan(plain)
        ]

    def value_count(self, attribute: str) -> int:
        return len(self.report.counts.ids[self.attributes.index(attribute)])

    @cached_property
    def _root_gains(self) -> dict[str, Gain]:
        return {name: _gain(self.report.counts, i) for i, name in enumerate(self.attributes)}

    @cached_property
    def _root_adjusted(self) -> dict[str, float]:
        return {candidate.attribute: candidate.adjusted for candidate in self.candidates(ROOT)}

    def break_even(self, attribute: str) -> float | None:
        """The attribute has the root below this α and loses it above, other factors unchanged."""
        rivals = [gain for name, gain in self._root_adjusted.items() if name != attribute]
        beta = self.report.factors.beta[attribute]
        return break_even_alpha(self._root_gains[attribute], beta, max(rivals)) if rivals else None

    @property
    def usurper(self) -> str | None:
        """The root's attribute, where it has more values than team and has taken team's place."""
        root = self.split(ROOT)
        if root and "team" in self.attributes and self.value_count(root) > self.value_count("team"):
            return root
        return None

    def alphas_for_team_root(self) -> dict[str, float] | None:
        beta = self.report.factors.beta
        return alphas_that_restore("team", self._root_gains, self._root_adjusted, beta)

    def as_json(self) -> dict[str, Any]:
        tree, names = self.tree, self.report.counts.names
        parents, splits = tree.parent.tolist(), tree.split.tolist()
        columns = (tree.value, self.records, self.faults, self.frequent)
        nodes: list[dict[str, Any]] = [
            {
                "value": None if parent < ROOT else names[splits[parent]][code],
                "records": records,
                "faults": faults,
                "frequent": frequent,
                "split": None if split == LEAF else self.attributes[split],
                "children": [],
            }
            for parent, split, code, records, faults, frequent in zip(
                parents, splits, *(column.tolist() for column in columns), strict=True
            )
        ]
        for node in (np.lexsort((self.records[1:], -self.faults[1:])) + 1).tolist():
            nodes[parents[node]]["children"].append(nodes[node])
        return nodes[ROOT] | {"gains": {name: self._json_gain(name) for name in ATTRIBUTES}}

    def _json_gain(self, attribute: str) -> dict[str, float | None]:
        if attribute in self.attributes:
            plain = self._root_gains[attribute].plain
        elif not DIMENSIONS[attribute].objects.filter(depot=self.report.depot).exists():
            plain = 0.0  # one value, "unassigned", which is not worth a pass over the records
        else:
            alone = count_records(self.report.depot, self.report.selection, [attribute])
            plain = _gain(alone, 0).plain
        return {"plain": plain, "adjusted": self._root_adjusted.get(attribute)}
