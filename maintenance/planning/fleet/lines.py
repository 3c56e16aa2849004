"""One locomotive's dated km. Readings, repairs and meter replacements are points on one line, so
each is checked against the others.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from depots import mileage
from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE
from maintenance.planning.fleet.models import CompletedRepair

# How far back a meter reading may trim the km run that overshot it.
TRIMMED_DAYS = 31
OVERSHOOT = 0.05

Mark = tuple[dt.date, int | None]  # a day and a repair's level, which for a reading is None
Span = tuple[dt.date, dt.date]
Value = list[int | None]  # the meter km and the km run, of which at most one is set


class Entry(NamedTuple):
    """A reading, or with `level` a completed repair. `place` is its row, for error messages."""

    place: int
    locomotive: int
    day: dt.date
    km: int | None
    level: int | None = None
    is_run: bool = False  # then `km` are those run on the day, and not what the meter showed
    replaces: Mark | None = None  # another entry of the line, which goes
    removes: bool = False
    # It mends a slip, where a higher reading of the same day might be a later one.
    corrects: bool = False
    # For an undo: exactly this value, where an ordinary entry would leave a stored one standing.
    restores: bool = False

    @property
    def mark(self) -> Mark:
        return self.day, self.level


@dataclass
class Line:
    meter: mileage.Odometer
    km: dict[Mark, int | None] = field(default_factory=dict)  # as the meter shows
    runs: dict[dt.date, int] = field(default_factory=dict)
    settled_before: dt.date = dt.date.min  # earlier readings were not loaded, but for the last

    def value(self, mark: Mark) -> Value | None:
        if mark not in self.km:
            return None
        is_run = mark[1] is None and mark[0] in self.runs
        return [None, self.runs[mark[0]]] if is_run else [self.km[mark], None]

    def points(self, places: dict[Mark, int]) -> list[mileage.Point]:
        meter = self.meter
        return [
            mileage.Point(mark[0], meter.lifetime(mark[0], km), km, places.get(mark))
            for mark, km in self.km.items()
            if km is not None
        ] + [
            mileage.Point(day, km, swap.old_km)
            for (day, km), swap in zip(meter.points(), meter.swaps, strict=True)
        ]

    def changed_by(
        self, entries: Sequence[Entry], today: dt.date, daily_limit: int
    ) -> tuple["Line", dict[int, str]]:
        """The line with the entries that fit, and why each of the others does not."""
        problems = dict(faults_in_themselves(entries, today))
        for _attempt in range(2):
            line = replace(self, km=dict(self.km), runs=dict(self.runs))
            places = line._apply([e for e in entries if e.place not in problems], daily_limit)
            found = dict(line.follow_runs(places, daily_limit))
            found = found or dict(mileage.conflicts(line.points(places), daily_limit))
            if not found:
                return line, problems
            problems |= found
        # Leaving out row after row might end by keeping only the wrong one.
        cause = _("This locomotive's km do not fit together. Correct its other rows first.")
        return self, {each.place: cause for each in entries} | problems

    def _apply(self, entries: Iterable[Entry], daily_limit: int) -> dict[Mark, int]:
        """Returns the place that each new or changed km came from."""
        places, repairs = {}, [mark for mark in self.km if mark[1] is not None]
        for entry in entries:
            (day, level), km = (mark := entry.mark), entry.km
            if entry.replaces:
                self.km.pop(entry.replaces, None)
            was_run = level is None and day in self.runs
            if entry.removes:
                self.km.pop(mark, None)
            elif entry.is_run:
                # A meter reading stands as it is.
                if self.runs.get(day) == km or (
                    mark in self.km and not (was_run or entry.restores)
                ):
                    continue
                self.runs[day], self.km[mark] = km or 0, None
            elif mark not in self.km or was_run:
                self.km[mark] = km
            elif km == self.km[mark] or (km is None and not entry.restores):
                continue
            else:
                was = self.km[mark]
                is_later = level is None and not (entry.corrects or entry.restores)
                is_later = is_later and 0 < (km or 0) - (was or 0) <= daily_limit
                for copy in self._copies(repairs, mark) if km is not None else ():
                    if not (is_later and copy[0] == day):
                        self.km[copy], places[copy] = km, entry.place
                # A repair with no km of its own was counted from that day's earlier reading.
                for other in repairs if is_later else ():
                    if other[0] == day and self.km.get(other, 0) is None:
                        self.km[other] = was
                self.km[mark] = km
            if was_run and not entry.is_run:
                del self.runs[day]
            places[mark] = entry.place
        return places

    def _copies(self, repairs: list[Mark], original: Mark) -> list[Mark]:
        """The entries that repeat the km of `original`, and so are corrected with it.

        They are that day's and, for a reading, those of the repairs up to the next reading: a work
        order takes its km from the reading on arrival, which may be days before its acceptance.
        """
        (day, level), km = original, self.km[original]
        marks = repairs if day in self.runs else [(day, None), *repairs]
        equal = [mark for mark in marks if km is not None and self.km.get(mark) == km]
        last = day
        if level is None and any(other > day for other, _level in equal):
            later = (other for other, its_level in self.km if its_level is None and other > day)
            last = min(later, default=dt.date.max) - dt.timedelta(1)
        return [mark for mark in equal if mark != original and day <= mark[0] <= last]

    def follow_runs(self, places: dict[Mark, int], daily_limit: int) -> Iterator[tuple[int, str]]:
        """Add each day's km run to the latest km known before it. Yields those that have none."""
        runs = {day: km for day, km in self.runs.items() if day >= self.settled_before}
        if not runs:
            return
        read: dict[dt.date, list[int]] = defaultdict(list)
        fixed = {mark: km for mark, km in self.km.items() if mark[1] or mark[0] not in runs}
        for point in replace(self, km=fixed).points({}):
            read[point.day].append(point.lifetime_km)
        causes = {day: place for (day, _level), place in places.items()}
        cause, known = next(iter(causes.values()), 0), None
        totals: dict[dt.date, int] = {}
        chain: list[dt.date] = []
        for day in sorted({*runs, *read, *causes}):
            cause = causes.get(day, cause)
            if chain and read[day]:
                # A later reading stands, so km run that slightly overshot it give way.
                least, run = min(read[day]), sum(runs[each] for each in chain)
                if totals[chain[-1]] - least <= max(daily_limit, OVERSHOOT * run):
                    totals |= {each: min(totals[each], least) for each in chain}
                    known = totals[chain[-1]]
                chain = []
            if day in runs and known is None:
                yield cause, _("Km run on %s need an earlier meter reading to add to.") % day
            elif day in runs and known is not None:
                known = totals[day] = known + runs[day]
                chain.append(day)
                if self.km[day, None] != self.meter.shown(day, known):
                    places.setdefault((day, None), cause)
            if read[day]:
                known = max([*read[day], totals.get(day, 0)])
        self.km |= {(day, None): self.meter.shown(day, km) for day, km in totals.items()}


def faults_in_themselves(entries: Sequence[Entry], today: dt.date) -> Iterator[tuple[int, str]]:
    seen: dict[tuple[Any, ...], int] = {}
    for place, locomotive, day, km, level, is_run, _replaces, removes, *_more in entries:
        if removes:
            continue
        if day > today:
            yield place, _("%s is in the future.") % day
        elif day < EARLIEST_DATE:
            yield place, _("%s is too long ago. Check the year.") % day
        elif km is None:
            if level is None:
                yield place, _("The km are missing.")
        elif not 0 <= km <= mileage.MAX_KM:
            yield place, _("Km must be between 0 and %s.") % f"{mileage.MAX_KM:,}"
        elif (other := seen.setdefault((locomotive, day, level, is_run), km)) != km:
            values = {"day": day, "km": f"{km:,}", "other": f"{other:,}"}
            yield place, _("%(day)s is given twice, as %(other)s km and as %(km)s km.") % values


def load_lines(
    spans: dict[int, Span], meters: dict[int, mileage.Odometer], with_runs: Iterable[int] = ()
) -> dict[int, Line]:
    """Each locomotive's readings in and beside its span, and all its repairs.

    Where there are km run, or will be, all the later readings come too, since they follow from it.
    """
    lines = {key: Line(meters[key]) for key in spans}
    readings = mileage.readings_around(spans)
    extents = [(key, min(own), max(own)) for key, own in readings.items() if own]
    wider = {
        key: (spans[key][0] - dt.timedelta(TRIMMED_DAYS), LATEST_DATE)
        for key in {*with_runs, *mileage.readings_within(extents, "run_km")}
    }
    readings |= mileage.readings_around(wider)
    extents = [(key, min(readings[key]), LATEST_DATE) for key in wider if readings[key]]
    runs = mileage.readings_within(extents, "run_km")
    for key, line in lines.items():
        line.km = {(day, None): km for day, km in readings[key].items()}
        if key in wider:
            line.runs, line.settled_before = runs[key], wider[key][0]
    repairs = CompletedRepair.objects.filter(locomotive__in=spans)
    for key, day, level, km in repairs.values_list("locomotive", "date", "level", "km"):
        lines[key].km[day, level] = km
    return lines
