"""Finds the plan. At every step it holds a plan that fits, so a time limit only ends the search.

1. Start from the greedy rule.
2. Solve the linear relaxation, which gives the bound behind the gap, and round it to a plan.
3. Re-plan a few weeks at a time with `milp`, or everything at once when few arcs could still help.
4. Level the load where that costs no overdue day and no km.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from maintenance.scheduling.plan import greedy
from maintenance.scheduling.plan.capacity import Capacity, Integers
from maintenance.scheduling.plan.course import (
    OVERDUE_DAY,
    Course,
    Itinerary,
    courses_of,
    score,
    slots_of,
)
from maintenance.scheduling.plan.network import TIE, Network
from maintenance.scheduling.plan.problem import Plan, Problem
from maintenance.scheduling.plan.program import COST_UNIT, Program
from maintenance.scheduling.plan.relaxation import Relaxation
from maintenance.scheduling.plan.report import km_given_up, report

WHOLE_PROGRAM_ARCS = 2500
PATHS_PER_LOCOMOTIVE = 16
ROUNDS_WITHOUT_GAIN = 40
CLOSE_ENOUGH = 0.001  # of the cost, overdue days aside
UNEVEN_LOAD = 3  # km for the square of the share of a resource in use on a day


def solve(
    problem: Problem, seconds: float = 10, progress: Callable[[float], None] | None = None
) -> Plan:
    """`progress` is called now and then with the share of the time used."""
    clock = Clock(seconds, progress)
    capacity = Capacity(problem)
    courses = courses_of(capacity)
    plan = min((greedy.fill(capacity, courses, each) for each in greedy.PREFERENCES), key=score)
    if not courses:
        return report(capacity, courses, plan, gap=0)
    try:
        network = Network(capacity, courses, clock.check)
    except TimeoutError:
        return report(capacity, courses, plan)

    search = Search(network, courses, plan, clock)
    search.start()
    search.improve()
    # The network leaves out some days, so a repair that found none may still have one.
    search.adopt(dict(enumerate(greedy.fill(capacity, courses, greedy.cheapest_slot, search.plan))))
    gap = search.gap
    search.level_load()
    return report(capacity, courses, search.plan, gap, search.overdue_bound)


def solve_greedily(problem: Problem, prefer: greedy.Preference = greedy.latest_slot) -> Plan:
    capacity = Capacity(problem)
    courses = courses_of(capacity)
    return report(capacity, courses, greedy.fill(capacity, courses, prefer))


class Clock:
    def __init__(self, seconds: float, progress: Callable[[float], None] | None) -> None:
        self.seconds, self._progress, self._began = seconds, progress, time.monotonic()

    def left(self, share: float = 0.95) -> float:
        """Seconds until this share of the time is used."""
        used = time.monotonic() - self._began
        if self._progress and self.seconds:
            self._progress(min(used / self.seconds, 1))
        return share * self.seconds - used

    def check(self) -> None:
        if self.left() <= 0:
            raise TimeoutError


class Search:
    def __init__(
        self, network: Network, courses: Sequence[Course], plan: list[Itinerary], clock: Clock
    ) -> None:
        self.network, self.capacity, self.courses = network, network.capacity, courses
        self.plan, self.clock = plan, clock
        self.room = self.capacity.free - self._taken(plan)
        self.relaxation = Relaxation(network, courses)
        self._proven = 0.0
        self._random = np.random.default_rng(0)

    @property
    def cost(self) -> float:
        return score(self.plan)[1]

    @property
    def slack(self) -> float:
        """The most that a better plan could save, in km."""
        return max(self.cost - max(self._proven, self.relaxation.bound), 0)

    @property
    def gap(self) -> float:
        return 0 if self._optimal else self.slack / max(self.cost, COST_UNIT)

    @property
    def overdue_bound(self) -> int:
        return score(self.plan)[0] if self._optimal else self.relaxation.overdue_bound

    @property
    def _optimal(self) -> bool:
        return self.slack < 0.01

    def adopt(self, changes: Mapping[int, Itinerary]) -> bool:
        """Takes the changes if they fit and improve the plan."""
        (overdue, cost), was = score(changes.values()), score(self.plan[n] for n in changes)
        return (overdue, cost + TIE) < was and self._change(changes)

    def start(self) -> None:
        self.relaxation.solve(lambda: self.clock.left(0.6))
        if not self._optimal:
            self.adopt(self.relaxation.rounded(lambda: self.clock.left(0.85)))

    def improve(self) -> None:
        size, without_gain, tried_whole_at = 20.0, 0, math.inf
        while self.clock.left() > 0 and without_gain < ROUNDS_WITHOUT_GAIN and not self._optimal:
            if self.slack < tried_whole_at / 2:
                tried_whole_at = self.slack
                self._solve_whole()
                continue
            if self.slack < CLOSE_ENOUGH * (self.cost - OVERDUE_DAY * score(self.plan)[0]):
                return
            allowed, began = min(self.clock.left(), self.clock.seconds / 20), time.monotonic()
            cost = self.cost
            self._replan(self._neighbours(round(size)), allowed)
            without_gain = 0 if self.cost < cost * (1 - 1e-5) else without_gain + 1
            # As many locomotives at a time as this machine gets through with time to spare.
            size *= 1.15 if time.monotonic() - began < allowed / 3 else 0.8
            size = min(max(size, 6), len(self.plan))

    def level_load(self) -> None:
        network, capacity = self.network, self.capacity
        weight = UNEVEN_LOAD / np.maximum(capacity.total, 1) ** 2
        own_square = capacity.usage.power(2).T @ weight
        for owner, course in enumerate(self.courses):
            present = self.plan[owner]
            if not slots_of([present]) or self.clock.left(1.1) <= 0:
                continue
            room = self.room + self._taken([present])
            slot_costs = capacity.usage.T @ (2 * weight * (capacity.total - room)) + own_square
            arcs = network.arcs_of([owner], room)
            other = network.best_itinerary(
                arcs, network.cost[arcs] + slot_costs[network.slot[arcs]]
            )
            before, after = (
                sum(move.cost + slot_costs[move.slot] for move in each) for each in (present, other)
            )
            if (
                after < before
                and score([other])[0] <= score([present])[0]
                and km_given_up(course, other) <= km_given_up(course, present)
            ):
                self._change({owner: other})

    def _taken(self, itineraries: Iterable[Itinerary]) -> Integers:
        return self.capacity.taken(slots_of(itineraries))

    def _change(self, changes: Mapping[int, Itinerary]) -> bool:
        room = self.room + self._taken(self.plan[n] for n in changes)
        room -= self._taken(changes.values())
        if (room < 0).any():
            return False
        self.room = room
        for owner, itinerary in changes.items():
            self.plan[owner] = itinerary
        return True

    def _solve_whole(self) -> None:
        cost = self.cost
        arcs = self.relaxation.arcs_within(cost)
        if 0 < len(arcs) <= WHOLE_PROGRAM_ARCS:
            program = Program(self.network, self.plan, self.room, arcs)
            changes, most_saved = program.solve(max(self.clock.left() / 4, 0.01), gap=0)
            self.adopt(changes)
            self._proven = max(self._proven, cost - most_saved)

    def _neighbours(self, count: int) -> list[int]:
        """Locomotives that are in the shop, or should be, around one costly moment."""
        owners, moves = zip(
            *(
                (n, move)
                for n, each in enumerate(self.plan)
                for move in each
                if move.slot or move.cost
            ),
            strict=True,
        )
        day, late = np.array([(move.day, move.overdue) for move in moves]).T
        weight = np.sqrt([move.cost + 10 for move in moves])
        pick = self._random.choice(len(moves), p=weight / weight.sum())
        centre = day[pick] - self._random.uniform(-3, late[pick] + 10)
        distance = np.minimum(abs(day - centre), abs(day - late - centre))
        distance += self._random.exponential(self._random.choice([2, 8, 30]), len(moves))
        distance[pick] = -1
        return list(dict.fromkeys(owners[n] for n in np.argsort(distance)))[:count]

    def _replan(self, owners: Sequence[int], seconds: float) -> None:
        network = self.network
        arcs = network.arcs_of(owners, self.room + self._taken(self.plan[n] for n in owners))
        marked = np.zeros(len(arcs), dtype=bool)
        for charges in (0, network.charges(arcs, self.relaxation.prices)):
            _, extra = network.cheapest(arcs, network.cost[arcs] + charges)
            marked |= network.shortlist(arcs, extra, PATHS_PER_LOCOMOTIVE)
        program = Program(network, self.plan, self.room, arcs[marked])
        self.adopt(program.solve(max(seconds, 0.01), gap=0.01)[0])
