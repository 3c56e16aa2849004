"""Every course open to every locomotive, as one graph. A node is a state and an arc a move, so
a path from a locomotive's source to the shared sink is an itinerary."""

import heapq
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from maintenance.scheduling.plan.capacity import Capacity, Floats, Integers
from maintenance.scheduling.plan.course import NEVER, Course, Itinerary, Move, State

SINK = 0
TIE = 1e-3  # km; costs this close are equal
# Short intervals multiply the courses, so there the later visits are offered on fewer days.
NEAR_DAYS, STRIDE, STATES_PER_DAY = 3, 5, 2


class Network:
    def __init__(
        self, capacity: Capacity, courses: Sequence[Course], tick: Callable[[], None]
    ) -> None:
        """`tick` is called for each locomotive, and may raise to give up."""
        self.capacity = capacity
        self._moves: list[Move] = []
        self._ends: list[tuple[int, int]] = []
        self._heights = [0]  # the most arcs from each node to the sink
        sources, counts = [], []
        for course in courses:
            before = len(self._moves)
            sources.append(self._node())
            tick()
            self._add(course, sources[-1])
            counts.append(len(self._moves) - before)
        self.sources = np.array(sources, dtype=np.int64)
        self.nodes = len(self._heights)
        self.owner = np.repeat(np.arange(len(courses)), counts)
        self._first_arcs = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        self.tail, self.head = np.array(self._ends, dtype=np.int64).reshape(-1, 2).T.copy()
        self.cost = np.array([move.cost for move in self._moves], dtype=np.float64)
        self.overdue = np.array([move.overdue for move in self._moves], dtype=np.float64)
        self.slot = np.array([move.slot for move in self._moves], dtype=np.int64)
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
                moves.append(self._moves[leaving[node]])
                node = self.head[leaving[node]]
            if node == SINK:
                found[owner] = tuple(moves)
        return found

    def _node(self) -> int:
        self._heights.append(0)
        return len(self._heights) - 1

    def _add(self, course: Course, source: int) -> None:
        frequent = min(course.intervals, default=NEVER) < course.horizon / 2
        first_arc = len(self._moves)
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
                    self._ends.append((tail, head))
                self._moves += moves
        heights = self._heights
        for tail, head in reversed(self._ends[first_arc:]):
            heights[tail] = max(heights[tail], heights[head] + 1)
