"""Turns itineraries into a plan in dates, and says why a late repair did not fit."""

from collections import Counter
from collections.abc import Iterator, Sequence

from maintenance.scheduling.plan.capacity import Capacity, Integers
from maintenance.scheduling.plan.course import NEVER, Course, Itinerary, Move, State, slots_of
from maintenance.scheduling.plan.problem import Cause, Plan, Shortfall, Visit

A_CENTURY = 36_500  # days; a limit further off comes from a locomotive that barely moves


def report(
    capacity: Capacity,
    courses: Sequence[Course],
    itineraries: Sequence[Itinerary],
    gap: float | None = None,
    overdue_bound: int = 0,
) -> Plan:
    room = capacity.free - capacity.taken(slots_of(itineraries))
    visits, shortfalls = [], []
    for course, itinerary in zip(courses, itineraries, strict=True):
        for state, move in _steps(course, itinerary):
            if move.end != NEVER:
                visits.append(_visit(course, state, move))
            if move.overdue:
                others_only = room + capacity.taken(slots_of([itinerary]))
                shortfalls.append(_shortfall(course, state, move, others_only))
    visits.sort(key=lambda visit: (visit.start, visit.locomotive))
    shortfalls.sort(key=lambda each: (each.limit, each.locomotive))
    overdue_days = sum(each.overdue_days for each in shortfalls)
    return Plan(visits, shortfalls, gap, min(overdue_bound, overdue_days))


def km_given_up(course: Course, itinerary: Itinerary) -> int:
    return sum(_km_early(course, state, move) for state, move in _steps(course, itinerary))


def _steps(course: Course, itinerary: Itinerary) -> Iterator[tuple[State, Move]]:
    state: State | None = course.first
    for move in itinerary:
        assert state is not None
        yield state, move
        state = course.after(state, move, exact=True)


def _km_early(course: Course, state: State, move: Move) -> int:
    if move.level is None or state.windows[move.level].target > A_CENTURY:
        return 0
    return round(max(state.windows[move.level].target - move.day, 0) * (course.daily_km or 0))


def _visit(course: Course, state: State, move: Move) -> Visit:
    name, start, end = course.locomotive.name, course.date(move.day), course.date(move.end)
    if move.level is None:
        assert move.fixed is not None
        return Visit(name, move.fixed.level, start, end, move.fixed.work, move.fixed)
    level = course.levels[move.level]
    latest = min(window.latest for window in state.windows[: course.covered(move.level)])
    return Visit(
        name,
        level.due.rule.level,
        start,
        end,
        move.fixed.work if move.fixed else level.work,
        move.fixed,
        course.date(latest) if latest < A_CENTURY else None,
        _km_early(course, state, move),
    )


def _shortfall(course: Course, state: State, move: Move, room: Integers) -> Shortfall:
    capacity = course.capacity
    window, urgent = course.urgent(state)
    assert urgent is not None
    placed = move.level is not None and course.covered(move.level) > urgent
    sooner = [each for each in course.visits(state) if each.overdue < move.overdue]
    # The days nearest before the limit are the ones that a dispatcher would try.
    on_time = [each for each in sooner if not each.overdue][-10:]
    tried = on_time or sooner
    level = move.level if placed else tried[-1].level if on_time else urgent
    assert level is not None

    need = capacity.daily_need(course.levels[level].work)
    short = {resource for resource, amount in enumerate(need) if amount > capacity.daily[resource]}
    blocks = Counter(r for each in tried for r in capacity.short_resources(each.slot, room))
    if move.fixed and placed and move.day > state.free:
        cause, short = Cause.FIXED, set()
    elif short:
        cause = Cause.TOO_BIG
    elif blocks:
        cause = Cause.FULL
        short = {r for r, count in blocks.items() if 2 * count >= max(blocks.values())}
    else:
        cause = Cause.FIXED if move.fixed else Cause.NO_TIME
    return Shortfall(
        course.locomotive.name,
        course.levels[level].due.rule.level,
        course.date(window.latest),
        course.date(move.day) if placed else None,
        move.overdue,
        cause,
        bays=0 in short,
        teams=tuple(capacity.teams[resource - 1] for resource in sorted(short - {0})),
    )
