"""Every course open to every locomotive, as one graph. A node is a state and an arc a move, so
a path from a locomotive's source to the shared sink is an itinerary."""

import heapq
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from maintenance.scheduling.plan.capacity import Capacity, Floats, Integers
from maintenance.scheduling.plan.course import NEVER, Course, Itinerary, Move, State
from maintenance.scheduling.plan.problem import Fixed

SINK = 0
TIE = 1e-3  # km; costs this close are equal
# Short intervals multiply the courses, so there the later visits are offered on fewer days.
NEAR_DAYS, STRIDE, STATES_PER_DAY = 3, 5, 2
# A million arcs as objects would take half a gigabyte, and stall every thread in collections.
ARC = np.dtype(
    [
        (name, "f8" if name == "cost" else "i4")
        for name in ("tail", "head", "cost", "overdue", "day", "level", "slot", "end")
    ]
)


class Network:
    def __init__(
        self, capacity: Capacity, courses: Sequence[Course], tick: Callable[[], None]
    ) -> None:
        """`tick` is called for each locomotive, and may raise to give up."""
        self.capacity = capacity
        self._heights = [0]  # the most arcs from each node to the sink
        self._fixed: dict[int, Fixed] = {}  # by the node that its arc leaves
        sources, tables = [], []
        for course in courses:
            tick()
            sources.append(self._node())
            tables.append(self._arcs_from(sources[-1], course))
        counts = [len(table) for table in tables]
        self.sources = np.array(sources, dtype=np.int64)
        self.nodes = len(self._heights)
        self.owner = np.repeat(np.arange(len(courses)), counts)
        self._first_arcs = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        self._table = np.concatenate(tables)
        self.tail, self.head, self.slot, self.overdue = (
            self._table[name].astype(np.int64) for name in ("tail", "head", "slot", "overdue")
        )
        self.cost, self.day = self._table["cost"].copy(), self._table["day"]
        self._height = np.array(self._heights)[self.tail]

    def arcs_of(self, owners: Iterable[int], room: Integers) -> Integers:
        """These locomotives' arcs, where the visit would fit into `room`."""
        arcs = np.concatenate([np.arange(*self._first_arcs[n : n + 2]) for n in owners])
        return arcs[self.capacity.fitting(room)[self.slot[arcs]]]

    def charges(self, arcs: Integers, prices: Floats) -> Floats:
        """What each arc pays for the bays and minutes that it takes."""
        return (self.capacity.usage.T @ prices)[self.slot[arcs]]

    def cheapest(self, arcs: Integers, costs: Floats) -> tuple[Floats, Floats]:
        """Using only `arcs` at `costs`: what each locomotive's cheapest path costs, and for each
        arc how much more the cheapest path through it does (inf if there is none)."""
        tail, head, height = self.tail[arcs], self.head[arcs], self._height[arcs]
        layers = [np.flatnonzero(height == n) for n in range(1, height.max(initial=0) + 1)]
        onward, so_far = np.full((2, self.nodes), np.inf)
        onward[SINK] = so_far[self.sources] = 0
        for layer in layers:
            np.minimum.at(onward, tail[layer], costs[layer] + onward[head[layer]])
        for layer in reversed(layers):
            np.minimum.at(so_far, head[layer], costs[layer] + so_far[tail[layer]])
        best = onward[self.sources]
        through = so_far[tail] + costs + onward[head]
        return best, through - np.nan_to_num(best, posinf=0)[self.owner[arcs]]

    def shortlist(self, arcs: Integers, extra: Floats, count: int) -> NDArray[np.bool_]:
        """Marks the arcs on about the `count` cheapest paths of each locomotive."""
        owner = self.owner[arcs]
        order = np.lexsort((extra, owner))
        values, owners = extra[order], owner[order]
        places = np.cumsum(np.diff(np.nan_to_num(values, posinf=0), prepend=0) > TIE)
        marked = np.zeros(len(arcs), dtype=bool)
        marked[order] = places - places[np.searchsorted(owners, owners)] < count
        return marked & np.isfinite(extra)

    def best_itinerary(self, arcs: Integers, costs: Floats) -> Itinerary:
        """`arcs` are one locomotive's, and include those that take no room."""
        [itinerary] = self.itineraries(arcs[self.cheapest(arcs, costs)[1] < TIE]).values()
        return itinerary

    def itineraries(self, arcs: Integers) -> dict[int, Itinerary]:
        """The paths that `arcs` form, by locomotive. Where they fork, the last arc is taken."""
        leaving = dict(zip(self.tail[arcs].tolist(), arcs.tolist(), strict=True))
        found = {}
        for owner in np.unique(self.owner[arcs]).tolist():
            node, moves = self.sources[owner], []
            while node in leaving:
                moves.append(self._move(leaving[node]))
                node = self.head[leaving[node]]
            if node == SINK:
                found[owner] = tuple(moves)
        return found

    def _node(self) -> int:
        self._heights.append(0)
        return len(self._heights) - 1

    def _arcs_from(self, source: int, course: Course) -> NDArray[np.void]:
        frequent = min(course.intervals, default=NEVER) < course.horizon / 2
        rows = []
        nodes: dict[State | None, int] = {None: SINK, course.first: source}
        reach_cost = {source: 0.0}
        # Each move raises (free, next_fixed), so this order meets a node after all its arcs in.
        days = [(0, 0)]
        states = {days[0]: [course.first]}
        while days:
            group = states.pop(heapq.heappop(days))
            group.sort(key=lambda state: reach_cost[nodes[state]])
            for place, state in enumerate(group):
                tail = nodes[state]
                moves = [course.carry_on(state)]
                if moves[0].fixed:
                    self._fixed[tail] = moves[0].fixed
                if tail == source or not frequent:
                    moves += course.visits(state)
                elif place < STATES_PER_DAY:
                    moves += course.visits(state, NEAR_DAYS, STRIDE)
                for move in moves:
                    following, cost = course.after(state, move), reach_cost[tail] + move.cost
                    head = nodes.get(following)
                    if head is None:
                        assert following is not None
                        head = nodes[following] = self._node()
                        day = following.free, following.next_fixed
                        if day not in states:
                            heapq.heappush(days, day)
                        states.setdefault(day, []).append(following)
                    reach_cost[head] = min(cost, reach_cost.get(head, cost))
                    level = -1 if move.level is None else move.level
                    rows.append((tail, head, *move[:3], level, move.slot, move.end))
        heights = self._heights
        for row in reversed(rows):
            heights[row[0]] = max(heights[row[0]], heights[row[1]] + 1)
        return np.array(rows, dtype=ARC)

    def _move(self, arc: int) -> Move:
        tail, _head, cost, overdue, day, level, slot, end = self._table[arc].item()
        fixed = None if slot else self._fixed.get(tail)
        return Move(cost, overdue, day, None if level < 0 else level, slot, end, fixed)
