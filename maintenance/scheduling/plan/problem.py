"""What the planner is given and what it answers. Locomotives and teams are known by name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum
from itertools import islice

from maintenance.scheduling.due import Due, Mileage


@dataclass(frozen=True)
class Calendar:
    weekdays: frozenset[int] = frozenset(range(5))  # Monday is 0
    holidays: frozenset[date] = frozenset()
    extra_days: frozenset[date] = frozenset()  # worked whatever the weekday, as in 调休

    def __post_init__(self) -> None:
        if not self.weekdays & set(range(7)):
            raise ValueError("The shop must work on at least one day of the week.")

    def works_on(self, day: date) -> bool:
        return day in self.extra_days or (
            day.weekday() in self.weekdays and day not in self.holidays
        )

    def working_days(self, since: date) -> Iterator[date]:
        while True:
            if self.works_on(since):
                yield since
            since += timedelta(1)

    def stay(self, start: date, days: int) -> list[date]:
        """The working days of a repair that comes in on `start`."""
        return list(islice(self.working_days(start), days))


@dataclass(frozen=True)
class Shop:
    bays: int
    team_hours: Mapping[str, float]  # per working day; a team left out has no limit
    reserve_hours: Mapping[str, float] = field(default_factory=dict)  # for unplanned faults
    calendar: Calendar = Calendar()

    def plannable_hours(self, team: str) -> float:
        return max(self.team_hours[team] - self.reserve_hours.get(team, 0), 0)


@dataclass(frozen=True)
class Work:
    """Takes one bay for `days` working days, with each team's hours spread evenly over them."""

    days: int
    hours: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.days < 1:
            raise ValueError("A repair takes at least one working day.")


@dataclass(frozen=True)
class Level:
    due: Due  # as of the plan's first day
    work: Work
    w: float | None = None


@dataclass(frozen=True)
class Locomotive:
    name: str
    levels: Sequence[Level]
    mileage: Mileage | None = None
    # (level, day) in the last plan. They are kept where moving would gain nothing.
    previous: frozenset[tuple[str, date]] = frozenset()


@dataclass(frozen=True)
class Fixed:
    """A pin, an order already issued, or what is left of work in the shop. It is never moved,
    even where it overbooks the shop."""

    locomotive: str
    level: str | None  # None resets no limit
    start: date  # on or after the plan's first day
    work: Work


@dataclass(frozen=True)
class Problem:
    start: date
    days: int
    shop: Shop
    locomotives: Sequence[Locomotive]
    fixed: Sequence[Fixed] = ()

    def __post_init__(self) -> None:
        if any(each.start < self.start for each in self.fixed):
            raise ValueError("Fixed work cannot start before the plan does.")


@dataclass(frozen=True)
class Visit:
    locomotive: str
    level: str | None
    start: date
    end: date
    work: Work
    fixed: Fixed | None = None
    limit: date | None = None  # the last day to come in, for the levels that this visit resets
    km_given_up: int = 0


class Cause(StrEnum):
    FULL = "full"  # other work has taken the resource
    TOO_BIG = "too_big"  # the repair needs more of it in a day than the shop has
    FIXED = "fixed"  # a pin or an order holds the repair after its limit
    NO_TIME = "no_time"  # the working days and its own other visits leave none before the limit


@dataclass(frozen=True)
class Shortfall:
    """A repair that does not fit before its limit."""

    locomotive: str
    level: str
    limit: date
    start: date | None  # None if it does not fit in the plan at all
    overdue_days: int
    cause: Cause
    bays: bool = False
    teams: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    visits: Sequence[Visit]
    shortfalls: Sequence[Shortfall]
    gap: float | None = None  # the share of this plan's cost that a better one might save
    overdue_bound: int = 0  # no choice among the days considered has fewer overdue days

    @property
    def overdue_days(self) -> int:
        return sum(each.overdue_days for each in self.shortfalls)

    @property
    def km_given_up(self) -> int:
        return sum(each.km_given_up for each in self.visits)
