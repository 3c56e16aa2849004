"""Which codes lead to which node of a tree, and sending rows down it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maintenance.mining.grouping import Ints
from maintenance.mining.tree import LEAF, Nodes, Tree

CODE_SPAN = 2**32


@dataclass(frozen=True)
class Routes:
    """Route i takes the codes first[i] to last[i] into node[i]. Ordered by parent, then by code."""

    node: Ints
    first: Ints
    last: Ints

    @classmethod
    def ordered(cls, node: Ints, first: Ints, last: Ints, parents: Ints) -> "Routes":
        order = np.lexsort((first, parents))
        return cls(node[order], first[order], last[order])

    @classmethod
    def one_per_value(cls, tree: Tree) -> "Routes":
        return cls(np.arange(1, len(tree)), tree.value[1:], tree.value[1:])


@dataclass(frozen=True)
class RoutedTree(Nodes):
    """What classifying needs of a tree."""

    routes: Routes

    @classmethod
    def of(cls, tree: Tree, routes: Routes) -> "RoutedTree":
        return cls(tree.parent, tree.split, tree.counts, routes)

    def leaves(self) -> Ints:
        return np.flatnonzero(self.split == LEAF)

    def attributes(self) -> list[int]:
        return np.unique(self.split[self.split != LEAF]).tolist()

    def levels(self) -> list[slice]:
        """The nodes of each depth below the root."""
        levels, start = [], 1
        while start < len(self):
            levels.append(slice(start, int(self.parent.searchsorted(start))))
            start = levels[-1].stop
        return levels

    def labels(self) -> Ints:
        """Each node's commonest class. A tie goes to the class that is commoner higher up."""
        votes = self.counts.astype(float)
        for level in self.levels():
            above = votes[self.parent[level]]
            votes[level] += above / (2 * above.sum(axis=1, keepdims=True))
        return votes.argmax(axis=1)

    def busiest_children(self) -> Ints:
        """For each node that splits, its first child with the most rows."""
        busiest = np.zeros(len(self), dtype=np.intp)
        by_size = np.lexsort((-self.counts[1:].sum(axis=1), self.parent[1:])) + 1
        inner, first_child = np.unique(self.parent[1:], return_index=True)
        busiest[inner] = by_size[first_child]
        return busiest

    def send(self, codes: Ints, *, detour: bool) -> Ints:
        """The node where each row of `codes`, shaped (attributes, rows), ends.

        A code with no route stops there or, with `detour`, follows the busiest branch.
        """
        routes = self.routes
        route_parents = self.parent[routes.node].astype(np.int64)
        keys = route_parents * CODE_SPAN + routes.first
        otherwise = self.busiest_children() if detour else np.arange(len(self))
        ends = np.zeros(codes.shape[1], dtype=np.int64)
        rows = np.arange(len(ends))
        while len(rows := rows[self.split[ends[rows]] != LEAF]):
            nodes = ends[rows]
            code = codes[self.split[nodes], rows]
            route = keys.searchsorted(nodes * CODE_SPAN + code, side="right") - 1
            found = (route >= 0) & (route_parents[route] == nodes) & (code <= routes.last[route])
            ends[rows] = np.where(found, routes.node[route], otherwise[nodes])
            if not detour:
                rows = rows[found]
        return ends

    def cut_back(self, splits: NDArray[np.bool_]) -> "RoutedTree":
        """The tree in which only the nodes marked in `splits` still split."""
        kept = np.ones(len(self), dtype=bool)
        for level in self.levels():
            kept[level] = (kept & splits)[self.parent[level]]
        numbers = kept.cumsum() - 1
        used = kept[self.routes.node]
        return RoutedTree(
            parent=np.concatenate([[-1], numbers[self.parent[kept][1:]]]),
            split=np.where(splits, self.split, LEAF)[kept],
            counts=self.counts[kept],
            routes=Routes(
                numbers[self.routes.node[used]], self.routes.first[used], self.routes.last[used]
            ),
        )
