"""The plan with fractions allowed. It prices each bay and hour, bounds what any plan must cost,
and guides the rounding to a real plan."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from maintenance.scheduling.plan.capacity import Floats, Integers
from maintenance.scheduling.plan.course import OVERDUE_DAY, Course, Itinerary, slots_of
from maintenance.scheduling.plan.network import TIE, Network
from maintenance.scheduling.plan.program import Program

PATHS_ADDED = 4  # for each locomotive in each round
PRICING_ROUNDS = 3  # after each round of the rounding
DAYS_PER_SHARE = 3  # a sure day is settled before a doubtful one this much earlier
SETTLED_SHARE = 0.1  # of the locomotives left, in each round of the rounding
FOLLOW_SHARES = 1e4  # km that a whole share of an arc is worth when choosing a path


class Relaxation:
    def __init__(self, network: Network, courses: Sequence[Course]) -> None:
        self.network, self.capacity = network, network.capacity
        self._unplanned = [course.unplanned() for course in courses]
        self._arcs = network.arcs_of(range(len(courses)), self.capacity.free)
        self._room = self.capacity.usable(self.capacity.free, network.slot[self._arcs])
        self._admitted = np.zeros(len(network.cost), dtype=bool)
        self._shares = np.zeros(len(network.cost))
        self.prices = np.zeros(len(self._room))
        self.bound, self.overdue_bound = -math.inf, 0

    def solve(self, time_left: Callable[[], float]) -> None:
        """Admits arcs as the prices make them attractive, until none is or time runs out."""
        network, arcs = self.network, self._arcs
        prices: Floats | None = self.prices
        while prices is not None:
            charges, worth = network.charges(arcs, prices), prices @ self._room
            # If each locomotive chose alone and paid these prices, the total, less the worth of
            # all the room, could not exceed the cost of any real plan.
            best, extra = network.cheapest(arcs, network.cost[arcs] + charges)
            if best.sum() - worth >= self.bound:
                self.prices, self.bound = prices, float(best.sum() - worth)
                best, _ = network.cheapest(arcs, network.overdue[arcs] * OVERDUE_DAY + charges)
                days = math.ceil((best.sum() - worth) / OVERDUE_DAY - 1e-6)
                self.overdue_bound = max(self.overdue_bound, days)
            if self._admitted[arcs[extra < TIE]].all():
                return
            self._admitted[arcs[network.shortlist(arcs, extra, PATHS_ADDED)]] = True
            prices = self._solve_admitted(arcs, self._room, time_left())

    def arcs_within(self, cost: float) -> Integers:
        """The only arcs that a plan of at most this cost can use."""
        return self._arcs[self._extra(self._arcs, self.prices) <= cost - self.bound + TIE]

    def rounded(self, time_left: Callable[[], float]) -> dict[int, Itinerary]:
        """Settles a few locomotives at a time, and solves again for the rest."""
        network, capacity = self.network, self.capacity
        slot_sizes = capacity.usage.T @ (1 / np.maximum(capacity.total, 1))
        room, prices = capacity.free.copy(), self.prices
        settled: dict[int, Itinerary] = {}
        left = np.arange(len(self._unplanned))
        round_seconds = 0.0
        while len(left):
            left = left[np.argsort(-self._readiness(slot_sizes)[left], kind="stable")]
            # Rounds shorten with the locomotives left, so this share ends them all in time.
            seconds = time_left()
            share = max(SETTLED_SHARE, round_seconds / seconds) if seconds > 0 else 1
            count = max(math.ceil(len(left) * share), 3)
            for owner in left[:count].tolist():
                arcs = network.arcs_of([owner], room)
                costs = network.cost[arcs] + network.charges(arcs, prices)
                costs -= FOLLOW_SHARES * self._shares[arcs]
                settled[owner] = network.best_itinerary(arcs, costs)
                room -= capacity.taken(slots_of([settled[owner]]))
            left = left[count:]
            if len(left):
                prices = self._solve_rest(left, room, prices, time_left)
            round_seconds = seconds - time_left()
        return settled

    def _readiness(self, slot_sizes: Floats) -> Floats:
        """Large repairs go first, so that small ones are left to fill the gaps. In a shop that
        cannot keep up, a gap delays the whole queue, so there the days are filled in order."""
        network = self.network
        used = np.flatnonzero(self._shares * network.slot)
        shares = self._shares[used]
        if self.overdue_bound:
            values = DAYS_PER_SHARE * shares - network.day[used]
        else:
            values = slot_sizes[network.slot[used]] * shares
        readiness = np.full(len(self._unplanned), -np.inf)
        np.maximum.at(readiness, network.owner[used], values)
        return readiness

    def _solve_rest(
        self, owners: Integers, room: Integers, prices: Floats, time_left: Callable[[], float]
    ) -> Floats:
        network = self.network
        arcs = network.arcs_of(owners, room)
        room = self.capacity.usable(room, network.slot[arcs])
        self._admitted = self._shares > 0
        free_choice = network.shortlist(arcs, self._extra(arcs, 0 * prices), PATHS_ADDED)
        self._admitted[arcs[free_choice]] = True
        for done in range(PRICING_ROUNDS):
            extra = self._extra(arcs, prices)
            if done and self._admitted[arcs[extra < TIE]].all():
                break
            self._admitted[arcs[network.shortlist(arcs, extra, PATHS_ADDED)]] = True
            found = self._solve_admitted(arcs, room, time_left())
            prices = prices if found is None else found
        return prices

    def _extra(self, arcs: Integers, prices: Floats) -> Floats:
        network = self.network
        return network.cheapest(arcs, network.cost[arcs] + network.charges(arcs, prices))[1]

    def _solve_admitted(self, arcs: Integers, room: Integers, seconds: float) -> Floats | None:
        arcs = arcs[self._admitted[arcs]]
        answer = (
            Program(self.network, self._unplanned, room, arcs).relax(seconds)
            if seconds > 0
            else None
        )
        if answer is None:
            return None
        self._shares[:] = 0
        self._shares[arcs], prices = answer
        return prices
