"""A fleet's mileage: lifetime km across meter replacements, quick look-ups, and what cannot be.

Locomotives are given by their ids. Each look-up seeks an index once per locomotive, so its time
does not depend on how many years of readings there are.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from django.db import connection
from django.utils.translation import gettext as _

from depots.models import Depot, MeterChange, Reading, User

MAX_KM = 99_999_999
# Well inside the number of parameters that either database takes in one statement.
ROWS_PER_QUERY = 5000
TABLE = Reading._meta.db_table


class Swap(NamedTuple):
    day: dt.date
    old_km: int
    new_km: int


class Odometer:
    """Turns what a locomotive's meter showed on a day into lifetime km."""

    def __init__(self, swaps: Iterable[Swap] = ()) -> None:
        self.swaps = sorted(swaps)

    def lifetime(self, day: dt.date, km: int) -> int:
        offset = 0
        for swap in self.swaps:
            # On the day itself, a figure belongs to whichever meter it is nearer to.
            if day > swap.day or (
                day == swap.day and abs(km - swap.new_km) <= abs(km - swap.old_km)
            ):
                offset += swap.old_km - swap.new_km
        return km + offset

    def shown(self, day: dt.date, lifetime_km: int) -> int:
        """What the meter in use at the end of `day` shows at `lifetime_km`."""
        return lifetime_km - sum(s.old_km - s.new_km for s in self.swaps if s.day <= day)

    def points(self) -> list[tuple[dt.date, int]]:
        """A replacement is a reading too: its day and lifetime km."""
        return [(swap.day, self.lifetime(swap.day, swap.new_km)) for swap in self.swaps]


def odometers(depot: Depot) -> defaultdict[int, Odometer]:
    swaps = defaultdict(list)
    changes = MeterChange.objects.filter(locomotive__depot=depot)
    for locomotive, day, old_km, new_km in changes.values_list(
        "locomotive", "date", "old_km", "new_km"
    ):
        swaps[locomotive].append(Swap(day, old_km, new_km))
    return defaultdict(Odometer, {key: Odometer(each) for key, each in swaps.items()})


def _value_lists(rows: Sequence[tuple[Any, ...]]) -> Iterator[tuple[str, list[Any]]]:
    """SQL's VALUES lists with their parameters, each small enough for one statement."""
    for start in range(0, len(rows), ROWS_PER_QUERY):
        part = rows[start : start + ROWS_PER_QUERY]
        placeholders = f"({','.join(['%s'] * len(part[0]))})"
        yield f"VALUES {','.join([placeholders] * len(part))}", list(chain.from_iterable(part))


def query_with(columns: str, wanted: Sequence[tuple[Any, ...]], select: str) -> Iterator[Any]:
    """Run `select`, in which `wanted` is a table. The ORM cannot join to a list of values."""
    with connection.cursor() as cursor:
        for values, parameters in _value_lists(wanted):
            cursor.execute(f"WITH wanted({columns}) AS ({values}) {select}", parameters)
            yield from cursor.fetchall()


def nearest_readings(
    days: Mapping[int, dt.date], *, later: bool = False
) -> dict[int, tuple[dt.date, int]]:
    """Each locomotive's date and meter km on or before its day; with `later`, on or after."""
    side, order = (">=", "ASC") if later else ("<=", "DESC")
    rows = query_with(
        "locomotive, day",
        list(days.items()),
        f"SELECT locomotive_id, date, km FROM {TABLE} WHERE id IN (SELECT ("
        f"SELECT id FROM {TABLE} WHERE locomotive_id = wanted.locomotive AND date {side} wanted.day"
        f" ORDER BY date {order} LIMIT 1) FROM wanted)",
    )
    return {locomotive: (day, km) for locomotive, day, km in rows}


def readings_within(
    spans: Sequence[tuple[int, dt.date, dt.date]], column: Literal["km", "run_km"] = "km"
) -> dict[int, dict[dt.date, int]]:
    """Km by locomotive and date, for spans of (locomotive, first day, last day)."""
    found: dict[int, dict[dt.date, int]] = defaultdict(dict)
    for locomotive, day, km in query_with(
        "locomotive, since, until",
        spans,
        f"SELECT locomotive_id, date, {column} FROM wanted CROSS JOIN {TABLE}"
        " WHERE locomotive_id = wanted.locomotive AND date BETWEEN wanted.since AND wanted.until"
        f" AND {column} IS NOT NULL",
    ):
        found[locomotive][day] = km
    return found


def readings_around(spans: Mapping[int, tuple[dt.date, dt.date]]) -> dict[int, dict[dt.date, int]]:
    """The readings within each span, and the one on either side of it."""
    found = readings_within([(key, *span) for key, span in spans.items()])
    day = dt.timedelta(1)
    before = nearest_readings({key: first - day for key, (first, _last) in spans.items()})
    after = nearest_readings({key: last + day for key, (_first, last) in spans.items()}, later=True)
    for locomotive, (date, km) in [*before.items(), *after.items()]:
        found[locomotive][date] = km
    return found


def store_readings(
    user: User | None, rows: Iterable[tuple[int, dt.date, int, Any]], *, keep_author: bool = False
) -> None:
    """Insert or replace checked rows of (locomotive, date, meter km, km run), one for each day."""
    user_id = user.pk if user else None
    author = "" if keep_author else ", entered_by_id = excluded.entered_by_id"
    with connection.cursor() as cursor:
        # Several times quicker than bulk_create, which matters for years of daily readings.
        for values, parameters in _value_lists([(*row, user_id) for row in rows]):
            cursor.execute(
                f"INSERT INTO {TABLE} (locomotive_id, date, km, run_km, entered_by_id) {values}"
                " ON CONFLICT (locomotive_id, date)"
                f" DO UPDATE SET km = excluded.km, run_km = excluded.run_km{author}",
                parameters,
            )


class Point(NamedTuple):
    """Any dated km of one locomotive. `source` is the caller's mark on those being entered."""

    day: dt.date
    lifetime_km: int
    shown_km: int
    source: Any = None


def conflicts(points: Iterable[Point], max_daily_km: int) -> Iterator[tuple[Any, str]]:
    """The source of each new point that cannot be true beside its neighbour, and the reason."""
    blamed = None
    for first, second in pairwise(sorted(points, key=itemgetter(0, 1))):
        run, days = second.lifetime_km - first.lifetime_km, (second.day - first.day).days or 1
        if 0 <= run <= max_daily_km * days or first is blamed:
            continue
        new, other = (first, second) if second.source is None else (second, first)
        if new.source is not None:
            blamed = new
            yield new.source, _reason(new, other, run // days)


def _reason(new: Point, other: Point, daily_km: int) -> str:
    if daily_km >= 0:
        message = _(
            "%(km)s km on %(day)s means %(daily)s km a day beside %(other_km)s km on "
            "%(other_day)s, which is more than a locomotive can run. Check the digits and the unit."
        )
    elif new.day > other.day:
        message = _(
            "%(km)s km on %(day)s goes backward from %(other_km)s km on %(other_day)s. "
            "Correct whichever is wrong, or record a meter replacement."
        )
    else:
        message = _(
            "%(km)s km on %(day)s is more than the later %(other_km)s km on %(other_day)s. "
            "Correct whichever is wrong, or record a meter replacement."
        )
    return message % {
        "km": f"{new.shown_km:,}",
        "day": new.day,
        "other_km": f"{other.shown_km:,}",
        "other_day": other.day,
        "daily": f"{daily_km:,}",
    }
