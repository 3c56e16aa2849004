"""Bays and team minutes on each working day, and what a repair takes of them.

A *slot* is a kind of work with a starting day. Amounts are whole numbers, so that what fits is
decided exactly, and are held flat: resource r on working day i is at i * resources + r.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from maintenance.scheduling.plan.problem import Problem, Work

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
NO_SLOT = 0  # takes nothing, and so always fits


class Capacity:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        shop = problem.shop
        self.teams = list(shop.team_hours)
        self.resources = 1 + len(self.teams)  # bays come first
        works = [level.work for each in problem.locomotives for level in each.levels]

        # A repair that starts inside the plan may end after it, and needs room there too.
        fixed_starts = [(each.start - problem.start).days for each in problem.fixed]
        reach = max([problem.days, *fixed_starts])
        longest = max((work.days for work in [*works, *(f.work for f in problem.fixed)]), default=1)
        offsets = ((day - problem.start).days for day in shop.calendar.working_days(problem.start))
        self.workdays = list(islice(offsets, reach + longest))
        del self.workdays[bisect_left(self.workdays, reach) + longest :]
        self.starts = bisect_left(self.workdays, problem.days)

        minutes = [math.floor(round(shop.plannable_hours(team) * 60, 6)) for team in self.teams]
        self.daily = np.array([shop.bays, *minutes], dtype=np.int64)
        self.total = np.tile(self.daily, len(self.workdays))
        after_fixed = self.total.copy()
        for each, start in zip(problem.fixed, fixed_starts, strict=True):
            first = bisect_left(self.workdays, start)
            days = after_fixed.reshape(-1, self.resources)[first : first + each.work.days]
            days -= self.daily_need(each.work)
        self.free = np.maximum(after_fixed, 0)

        kinds = dict.fromkeys(self._kind(work) for work in works)
        self._first_slots = {kind: 1 + n * self.starts for n, kind in enumerate(kinds)}
        self.usage = self._usage(kinds)  # amounts × slots
        self._slot_of_entry = np.repeat(np.arange(self.usage.shape[1]), np.diff(self.usage.indptr))

    def daily_need(self, work: Work) -> tuple[int, ...]:
        hours = (work.hours.get(team, 0) for team in self.teams)
        return (1, *(math.ceil(round(each * 60 / work.days, 6)) for each in hours))

    def first_slot(self, work: Work) -> int:
        """The slot of this work on the first working day. Later days follow in order."""
        return self._first_slots[self._kind(work)]

    def taken(self, slots: Iterable[int]) -> Integers:
        amounts = np.zeros_like(self.total)
        for slot in slots:
            entries = slice(*self.usage.indptr[slot : slot + 2])
            amounts[self.usage.indices[entries]] += self.usage.data[entries]
        return amounts

    def fitting(self, room: Integers) -> NDArray[np.bool_]:
        """For each slot, whether it fits into `room`."""
        fits = np.ones(self.usage.shape[1], dtype=bool)
        fits[self._slot_of_entry[self.usage.data > room[self.usage.indices]]] = False
        return fits

    def usable(self, room: Integers, slots: Integers) -> Integers:
        """`room` less the odd amounts that no mix of `slots` could fill."""
        entries = self.usage[:, np.unique(slots)]
        step = np.zeros_like(room)
        np.gcd.at(step, entries.indices, entries.data)
        return room - room % np.maximum(step, 1)

    def short_resources(self, slot: int, room: Integers) -> set[int]:
        return set((np.flatnonzero(self.taken([slot]) > room) % self.resources).tolist())

    def _kind(self, work: Work) -> tuple[int, ...]:
        """Its needs on each of its days, end to end."""
        return self.daily_need(work) * work.days

    def _usage(self, kinds: Iterable[tuple[int, ...]]) -> sparse.csc_array:
        blocks = [sparse.csc_array((len(self.total), 1), dtype=np.int64)]
        starts = np.arange(self.starts)
        for kind in kinds:
            need = np.array(kind, dtype=np.int64)
            used = np.flatnonzero(need)
            rows = (starts[:, None] * self.resources + used).ravel()
            entries = np.tile(need[used], self.starts), (rows, np.repeat(starts, len(used)))
            blocks.append(sparse.csc_array(entries, shape=(len(self.total), self.starts)))
        return sparse.hstack(blocks, format="csc")
