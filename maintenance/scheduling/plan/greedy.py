"""The planner's rule of thumb: most urgent first, into its latest free slot.

The solver starts from it, and so never does worse.
"""

import heapq
from collections.abc import Callable, Sequence

from maintenance.scheduling.plan.capacity import Capacity
from maintenance.scheduling.plan.course import Course, Itinerary, Move, State, slots_of

Preference = Callable[[Course, Move], tuple[float, ...]]


def latest_slot(course: Course, move: Move) -> tuple[float, ...]:
    """The last free day within the limit, or else the first one after it."""
    return move.overdue, -move.day, move.cost


def cheapest_slot(course: Course, move: Move) -> tuple[float, ...]:
    """Its day in the last plan, or else the free day nearest to its nominal limit."""
    return not course.was_planned(move), move.cost


PREFERENCES = cheapest_slot, latest_slot


def fill(
    capacity: Capacity,
    courses: Sequence[Course],
    prefer: Preference,
    begun: Sequence[Itinerary] = (),
) -> list[Itinerary]:
    """Keeps the visits chosen in `begun`, and adds what fits after them."""
    moves: list[list[Move]] = [[] for _ in courses]
    room = capacity.free - capacity.taken(slots_of(begun))
    waiting: list[tuple[int, float, int, State]] = []

    def queue(index: int, state: State | None) -> None:
        if state is not None:
            window, level = courses[index].urgent(state)
            w = 0 if level is None else courses[index].levels[level].w or 0
            heapq.heappush(waiting, (window.latest, -w, index, state))

    for index, course in enumerate(courses):
        state: State | None = course.first
        moves[index] = list(begun[index][:-1]) if begun else []
        for move in moves[index]:
            state = state and course.after(state, move)
        queue(index, state)

    fits = capacity.fitting(room)
    while waiting:
        *_, index, state = heapq.heappop(waiting)
        course = courses[index]
        move = course.carry_on(state)
        options = [
            each for each in course.visits(state) if fits[each.slot] and not _idle(each, move)
        ]
        if options:
            move = min(options, key=lambda each: prefer(course, each))
            room -= capacity.taken([move.slot])
            fits = capacity.fitting(room)
        moves[index].append(move)
        queue(index, course.after(state, move))
    return [tuple(each) for each in moves]


def _idle(visit: Move, carrying_on: Move) -> bool:
    """A visit that gives up km although the locomotive could run on within its limits."""
    return not carrying_on.overdue and visit.cost > carrying_on.cost
