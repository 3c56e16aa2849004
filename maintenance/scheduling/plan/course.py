"""One locomotive's course through the plan: the visits open to it next, and what each costs.

Days are counted from the plan's first day. Costs are in km, weighted so that each aim outweighs
the next: overdue days, then whose they are by W, then km given up, then tidiness.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from maintenance.scheduling.due import Due, Mileage, Repair, assess
from maintenance.scheduling.plan.capacity import NO_SLOT, Capacity
from maintenance.scheduling.plan.problem import Fixed, Locomotive

OVERDUE_DAY = 1_000_000
OVERDUE_DAY_PER_W = 20_000
HIGHEST_W = 1.5
DAY_IN_TOLERANCE = 1
CHANGED_DAY = 10
# What a day early costs a locomotive whose daily km are unknown or next to nothing.
UNKNOWN_DAILY_KM, LEAST_DAILY_KM = 500, 20
# A higher level is done instead if it falls due within this share of the lower one's interval.
TAKE_ALONG = 0.25
TAKE_ALONG_DAYS = 30  # at most
NEVER = 10**7


class Window(NamedTuple):
    target: int  # when the nominal limit is reached
    latest: int  # the last day within the time limit, and within the distance plus its tolerance


class State(NamedTuple):
    free: int  # the first day out of the shop
    next_fixed: int
    windows: tuple[Window, ...]  # by level, lowest rank first


class Move(NamedTuple):
    """A visit that the planner chose, a fixed visit, or running on to the end of the plan."""

    cost: float
    overdue: int
    day: int
    level: int | None = None
    slot: int = NO_SLOT
    end: int = NEVER
    fixed: Fixed | None = None


Itinerary = tuple[Move, ...]  # from the plan's first day to its end
NO_WINDOW = Window(NEVER, NEVER)


class Course:
    def __init__(self, locomotive: Locomotive, fixed: Sequence[Fixed], capacity: Capacity) -> None:
        self.locomotive, self.capacity = locomotive, capacity
        self.origin, self.horizon = capacity.problem.start, capacity.problem.days
        self.levels = sorted(locomotive.levels, key=lambda level: level.due.rule.rank)
        self.fixed = sorted(fixed, key=lambda each: each.start)
        self.daily_km = locomotive.mileage.daily_km if locomotive.mileage else None
        self.first = State(
            0, 0, tuple(self._window(level.due, locomotive.mileage) for level in self.levels)
        )
        self._day_cost = max(self.daily_km or UNKNOWN_DAILY_KM, LEAST_DAILY_KM)
        self._ranks = [level.due.rule.rank for level in self.levels]
        self._named = {level.due.rule.level: n for n, level in enumerate(self.levels)}
        self._slots = [capacity.first_slot(level.work) for level in self.levels]
        self._previous = {
            (self._named.get(level), self.offset(day)) for level, day in locomotive.previous
        }
        self._resets: dict[tuple[int, int], tuple[Window, ...]] = {}
        self._w = [min(max(level.w or 0, 0), HIGHEST_W) for level in self.levels]
        self.intervals = [self._fresh_window(n, 0).target for n in range(len(self.levels))]

    def offset(self, day: date) -> int:
        return (day - self.origin).days

    def date(self, day: int) -> date:
        return self.origin + timedelta(day)

    def urgent(self, state: State) -> tuple[Window, int | None]:
        """The earliest target and limit of any level, and the level whose limit that is."""
        if not state.windows:
            return NO_WINDOW, None
        latest, level = min((window.latest, -n) for n, window in enumerate(state.windows))
        return Window(min(state.windows).target, latest), -level

    def carry_on(self, state: State) -> Move:
        """With no further visit chosen: the next fixed visit, or else the end of the plan."""
        window, urgent = self.urgent(state)
        fixed = self.fixed[state.next_fixed] if state.next_fixed < len(self.fixed) else None
        day = self.offset(fixed.start) if fixed else self.horizon
        cost, overdue = self._waiting(state, window, urgent, min(day, self.horizon))
        if fixed is None:
            return Move(cost, overdue, day)
        workdays = self.capacity.workdays
        end = workdays[bisect_left(workdays, day) + fixed.work.days - 1]
        return Move(cost, overdue, day, self._named.get(fixed.level or ""), NO_SLOT, end, fixed)

    def visits(self, state: State, near: int = NEVER, stride: int = 1) -> Iterator[Move]:
        """The visits that could come next. Of the days more than `near` working days outside
        the window, only one in `stride` is offered."""
        window, urgent = self.urgent(state)
        if urgent is None or window.target >= self.horizon:
            return
        workdays = self.capacity.workdays
        on_time = bisect_right(workdays, window.latest) - 1
        on_target = bisect_right(workdays, window.target) - 1
        available = bisect_left(workdays, state.free)
        earliest = bisect_left(workdays, window.target - self.intervals[urgent] // 2)
        along = window.target + min(int(TAKE_ALONG * self.intervals[urgent]), TAKE_ALONG_DAYS)
        proper = self._highest_due(state, along)
        ahead = self.carry_on(state)
        for start in range(max(min(earliest, on_target), available), self.capacity.starts):
            if not on_target - near <= start <= max(on_time, available) + near and start % stride:
                continue
            day = workdays[start]
            waiting, overdue = self._waiting(state, window, urgent, day)
            needed = self._highest_due(state, max(day, window.target))
            for level in (needed, proper) if proper > needed else (needed,):
                end = workdays[start + self.levels[level].work.days - 1]
                if ahead.fixed and (end >= ahead.day or self._stands_for(ahead, level, state)):
                    continue
                early = max(state.windows[level].target - day, 0)
                if level < proper:
                    # A stopgap: the higher level follows soon and cuts this one's interval short.
                    early += max(day + self.intervals[level] - state.windows[proper].target, 0)
                # Between equals, the higher W is the one brought forward.
                cost = waiting + early * (self._day_cost - self._w[level])
                if self._previous and (level, day) not in self._previous:
                    cost += CHANGED_DAY
                yield Move(cost, overdue, day, level, self._slots[level] + start, end)

    def after(self, state: State, move: Move, exact: bool = False) -> State | None:
        """None once the plan has ended. Unless `exact`, limits too far off to matter are
        forgotten, so that courses which differ only in them meet again."""
        if move.end == NEVER:
            return None
        windows = state.windows
        if move.level is not None:
            reset = self._reset(move.level, move.end) if exact else self._near_reset(move)
            windows = reset + windows[len(reset) :]
        return State(max(state.free, move.end + 1), state.next_fixed + bool(move.fixed), windows)

    def unplanned(self) -> Itinerary:
        """With its fixed visits and no others, which always fits."""
        moves = []
        state: State | None = self.first
        while state:
            moves.append(self.carry_on(state))
            state = self.after(state, moves[-1])
        return tuple(moves)

    def was_planned(self, move: Move) -> bool:
        return (move.level, move.day) in self._previous

    def covered(self, level: int) -> int:
        """How many levels, counted from the lowest, a repair of this one resets."""
        return bisect_right(self._ranks, self._ranks[level])

    def _waiting(
        self, state: State, window: Window, urgent: int | None, day: int
    ) -> tuple[float, int]:
        """The cost and the overdue days of running until `day`."""
        if urgent is None or day <= window.target:
            return 0, 0
        w = self._w[urgent]
        overdue = max(day - max(window.latest, state.free), 0)
        past_target = max(day - max(window.target, state.free), 0)
        cost = overdue * (OVERDUE_DAY + OVERDUE_DAY_PER_W * w)
        return cost + past_target * DAY_IN_TOLERANCE * (1 + w), overdue

    def _highest_due(self, state: State, day: int) -> int:
        level = len(state.windows) - 1
        while state.windows[level].target > day:
            level -= 1
        return level

    def _stands_for(self, fixed: Move, level: int, state: State) -> bool:
        """Whether a fixed visit is this very repair, put late on purpose, or the one after it."""
        since = max(state.windows[level].target, state.free)
        return fixed.level == level and fixed.day <= since + self.intervals[level] // 2

    def _near_reset(self, move: Move) -> tuple[Window, ...]:
        assert move.level is not None
        key = move.level, move.end
        if key not in self._resets:
            far = self.horizon + TAKE_ALONG_DAYS
            self._resets[key] = tuple(
                NO_WINDOW if window.target > far else window for window in self._reset(*key)
            )
        return self._resets[key]

    def _reset(self, level: int, end: int) -> tuple[Window, ...]:
        return tuple(self._fresh_window(n, end) for n in range(self.covered(level)))

    def _fresh_window(self, level: int, end: int) -> Window:
        rule, day = self.levels[level].due.rule, self.date(end)
        mileage = Mileage(day, 0, self.daily_km)
        [due] = assess([rule], [Repair(rule.rank, day, 0)], mileage, day)
        return self._window(due, mileage)

    def _window(self, due: Due, mileage: Mileage | None) -> Window:
        by_km = mileage.last_day_within(due.max_km) if mileage and due.max_km else None
        latest = min((self.offset(day) for day in (due.due_date, by_km) if day), default=NEVER)
        expected = self.offset(due.expected_date) if due.expected_date else NEVER
        return Window(min(expected, latest), latest)


def score(itineraries: Iterable[Itinerary]) -> tuple[int, float]:
    """Lower is better. Overdue days come first, whatever the weights in the cost."""
    moves = [move for each in itineraries for move in each]
    return sum(move.overdue for move in moves), sum(move.cost for move in moves)


def slots_of(itineraries: Iterable[Itinerary]) -> list[int]:
    return [move.slot for each in itineraries for move in each if move.slot]


def courses_of(capacity: Capacity) -> list[Course]:
    """Includes locomotives that have fixed work and no rules."""
    problem = capacity.problem
    locomotives = {each.name: each for each in problem.locomotives}
    fixed: dict[str, list[Fixed]] = {}
    for each in problem.fixed:
        fixed.setdefault(each.locomotive, []).append(each)
        locomotives.setdefault(each.locomotive, Locomotive(each.locomotive, ()))
    return [Course(each, fixed.get(name, ()), capacity) for name, each in locomotives.items()]
