"""What falls due: baselines, limits, statuses and expected dates for one locomotive.

All km are lifetime km, and `today` is the date in the depot's own time zone.
"""

import math
from calendar import monthrange
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

SOON_DAYS = 14
DAILY_KM_WINDOW_DAYS = 90
ROUNDING_ERROR = 1e-9  # days: a limit met on the dot must not slip to the next day
LAST_ORDINAL = date.max.toordinal()


class Status(StrEnum):
    """In the order in which they are tested."""

    OVERDUE = "overdue"
    UNKNOWN = "unknown"
    SOON = "soon"
    OK = "ok"


class Limit(StrEnum):
    DISTANCE = "distance"
    TIME = "time"


@dataclass(frozen=True)
class Rule:
    """One repair level of one locomotive model. A higher rank resets the lower ones."""

    level: str
    rank: int
    km: int | None = None
    tolerance_percent: float = 0
    days: int | None = None
    months: int | None = None
    pause_days: int | None = None  # a stored spell at least this long stops the clock

    @cached_property
    def tolerance_km(self) -> int:
        # Rounded first, so that 0.7% of 70,000 is 490 and not 489.
        return int(round((self.km or 0) * self.tolerance_percent / 100, 6))

    def time_limit(self, since: date) -> date | None:
        """The last day allowed after a repair on `since`."""
        by_days = add_days(since, self.days) if self.days else None
        if not self.months:
            return by_days
        by_months = add_months(since, self.months)
        return min(by_days, by_months) if by_days else by_months

    def days_paused(self, stored: Iterable[tuple[date, date]], since: date, today: date) -> int:
        """Of spells given as (first day, day after the last), the part from `since` to today."""
        if not self.pause_days:
            return 0
        lengths = ((min(until, today) - max(first, since)).days for first, until in stored)
        return sum(days for days in lengths if days >= self.pause_days)


class Repair(NamedTuple):
    """A completed repair."""

    rank: int
    day: date
    km: int | None = None


class Reading(NamedTuple):
    day: date
    km: int


class Mileage(NamedTuple):
    """The latest reading and the pace from there on."""

    day: date
    km: int
    daily_km: float | None
    assumed: bool = False  # daily_km is the model's usual figure, not this locomotive's own

    def km_on(self, day: date) -> float:
        return self.km + (self.daily_km or 0) * (day - self.day).days

    def reaches(self, km: float) -> date | None:
        """The first day at or beyond `km`, which may be past. None if it is never expected."""
        if not self.daily_km:
            return self.day if self.km >= km else None
        return add_days(self.day, math.ceil((km - self.km) / self.daily_km - ROUNDING_ERROR))

    def last_day_within(self, km: float) -> date | None:
        """The last day at or below `km`. None if the locomotive is never expected to pass it."""
        if not self.daily_km:
            return add_days(self.day, -1) if self.km > km else None
        return add_days(self.day, math.floor((km - self.km) / self.daily_km + ROUNDING_ERROR))


class Due(NamedTuple):
    """Where one level stands. A value that cannot be known is None."""

    rule: Rule
    status: Status
    baseline: Repair | None = None
    due_km: int | None = None  # the nominal distance limit
    max_km: int | None = None  # the limit plus its tolerance
    due_date: date | None = None  # the time limit
    km_left: int | None = None  # to due_km, from the latest reading; negative once past it
    days_left: int | None = None  # to due_date
    expected_date: date | None = None  # when the first limit is reached
    binds: Limit | None = None
    share_used: float | None = None  # of the distance or the time, whichever is larger: Y
    days_paused: int = 0  # by which storage has moved due_date

    @property
    def last_repaired(self) -> date | None:
        return self.baseline.day if self.baseline else None


def add_days(day: date, days: int) -> date:
    """Stops at the calendar's ends, which a locomotive that barely moves can otherwise pass."""
    ordinal = day.toordinal() + days
    if ordinal < 1:
        return date.min
    return date.fromordinal(ordinal) if ordinal <= LAST_ORDINAL else date.max


@lru_cache(maxsize=32_768)
def add_months(day: date, months: int) -> date:
    """Clamps to the month's end. dateutil's relativedelta agrees, but is too slow for a fleet."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if year > date.max.year:
        return date.max
    day_of_month = day.day if day.day <= 28 else min(day.day, monthrange(year, month + 1)[1])
    return date(year, month + 1, day_of_month)


@lru_cache(maxsize=4096)
def window_start(last_day: date) -> date:
    """The first day whose reading counts toward the daily km."""
    return add_days(last_day, -DAILY_KM_WINDOW_DAYS)


def mileage_of(
    readings: Iterable[tuple[date, int]], repairs: Iterable[Repair], today: date
) -> Mileage | None:
    """The latest km up to today, with the daily km since the earliest reading in the 90 days
    before. A repair's km count as a reading. Passing just those two readings is enough."""
    points = [(day, km) for day, km in readings if day <= today]
    points += [(day, km) for _, day, km in repairs if km is not None and day <= today]
    if not points:
        return None
    last_day, last_km = max(points)
    since = window_start(last_day)
    first_day, first_km = min([point for point in points if point[0] >= since])
    days = (last_day - first_day).days
    return Mileage(last_day, last_km, max(last_km - first_km, 0) / days if days else None)


def with_usual_pace(mileage: Mileage | None, usual: float | None) -> Mileage | None:
    """Gives a locomotive with a single reading its model's daily km, marked as assumed."""
    if mileage is None or mileage.daily_km is not None or usual is None:
        return mileage
    return Mileage(mileage.day, mileage.km, usual, assumed=True)


def assess(
    rules: Iterable[Rule],
    repairs: Iterable[Repair],
    mileage: Mileage | None,
    today: date,
    soon_days: int = SOON_DAYS,
    stored: Sequence[tuple[date, date]] = (),
) -> list[Due]:
    """One Due for each rule, in the rules' order. Repairs after today are left out."""
    latest_first = [repair for repair in repairs if repair.day <= today]
    latest_first.sort(key=_lateness, reverse=True)
    return [
        _assess_level(rule, _baseline(rule, latest_first), mileage, today, soon_days, stored)
        for rule in rules
    ]


def _lateness(repair: Repair) -> tuple[date, int, int]:
    rank, day, km = repair
    return day, -1 if km is None else km, rank


def _baseline(rule: Rule, latest_first: Sequence[Repair]) -> Repair | None:
    for repair in latest_first:
        if repair.rank >= rule.rank:
            return repair
    return None


def _assess_level(
    rule: Rule,
    baseline: Repair | None,
    mileage: Mileage | None,
    today: date,
    soon_days: int,
    stored: Sequence[tuple[date, date]],
) -> Due:
    if baseline is None:
        return Due(rule, Status.UNKNOWN)

    _rank, since, since_km = baseline
    due_km = max_km = km_left = days_left = share = binds = None
    overdue = in_window = False
    expected = due_date = rule.time_limit(since)
    paused = rule.days_paused(stored, since, today) if due_date and stored else 0
    if due_date:
        if paused:
            expected = due_date = add_days(due_date, paused)
        days_left, days_used = (due_date - today).days, (today - since).days - paused
        share = days_used / (days_used + days_left or 1)
        overdue, binds = days_left < 0, Limit.TIME

    if rule.km and since_km is not None and mileage:
        tolerance = rule.tolerance_km
        due_km = since_km + rule.km
        max_km, km_left = due_km + tolerance, due_km - mileage.km
        share = max(share or 0, 1 - km_left / rule.km)
        overdue = overdue or mileage.km > max_km
        in_window = km_left <= tolerance
        reached = mileage.reaches(due_km)
        if reached and (expected is None or reached < expected):
            # Counted back at a slow recent pace, it could come before the repair itself.
            expected, binds = max(reached, since), Limit.DISTANCE

    if overdue:
        status = Status.OVERDUE
    elif rule.km and due_km is None:
        status = Status.UNKNOWN
    elif in_window or (expected and (expected - today).days <= soon_days):
        status = Status.SOON
    else:
        status = Status.OK
    limits = due_km, max_km, due_date, km_left, days_left
    return Due(rule, status, baseline, *limits, expected, binds, share, paused)
