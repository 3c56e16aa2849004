"""Writes to a locomotive's dated km: readings, completed repairs and meter replacements.

All three are points on one line, so each is checked against the others.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import ProtectedError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots import mileage
from depots.audit import audit
from depots.errors import Refusal
from depots.models import Depot, Level, Locomotive, MeterChange, Reading, User
from maintenance.planning.fleet.models import CompletedRepair, DueSettings

EARLIEST_DAY = dt.date(1950, 1, 1)


class Entry(NamedTuple):
    """A reading, or with `level` a completed repair. `place` is its row, for error messages."""

    place: int
    locomotive: int
    day: dt.date
    km: int | None
    level: int | None = None


class Tally(NamedTuple):
    added: int = 0
    changed: int = 0
    unchanged: int = 0


class RowsRefused(Refusal):
    """Nothing was saved. `problems` has the reason for each place."""

    def __init__(self, problems: dict[int, str]) -> None:
        super().__init__(next(iter(problems.values())))
        self.problems = problems


# A locomotive's meter km by (day, level). The level of a reading is None.
Line = dict[tuple[dt.date, int | None], int | None]


def save_entries(depot: Depot, user: User | None, entries: Sequence[Entry]) -> Tally:
    """Save all or none. An entry replaces the one of the same locomotive, day and level."""
    with depot.writing():
        _refuse_any(dict(_faults_in_themselves(entries, depot.today())))
        by_locomotive = defaultdict(list)
        for entry in entries:
            by_locomotive[entry.locomotive].append(entry)
        spans = {
            key: (min(entry.day for entry in own), max(entry.day for entry in own))
            for key, own in by_locomotive.items()
        }
        lines, meters = _lines(depot, spans), mileage.odometers(depot)
        limit = DueSettings.of(depot).max_daily_km
        problems: dict[int, str] = {}
        added, changed, following = [], [], []
        for locomotive, own in by_locomotive.items():
            line, places = lines[locomotive], {}
            for entry in own:
                key = entry.day, entry.level
                if key not in line:
                    added.append(entry)
                elif entry.km is None or entry.km == line[key]:
                    continue
                else:
                    changed.append((entry, line[key]))
                    for copy in _copies(line, entry):
                        following.append(copy)
                        line[copy.day, copy.level], places[copy.day, copy.level] = copy.km, None
                line[key], places[key] = entry.km, entry.place
            problems.update(mileage.conflicts(_points(line, meters[locomotive], places), limit))
        _refuse_any(problems)
        _store(user, [*added, *following, *(entry for entry, _was in changed)])
        _audit_corrections(depot, user, changed)
    return Tally(len(added), len(changed), len(entries) - len(added) - len(changed))


def record_reading(
    depot: Depot, user: User | None, locomotive: Locomotive, day: dt.date, km: int
) -> None:
    save_entries(depot, user, [Entry(0, locomotive.pk, day, km)])


def record_repair(
    depot: Depot,
    user: User | None,
    locomotive: Locomotive,
    level: Level,
    day: dt.date,
    km: int | None = None,
) -> CompletedRepair:
    """Reset `level` and the lower ones from `day`. `km` is what the meter showed."""
    with depot.writing():
        tally = save_entries(depot, user, [Entry(0, locomotive.pk, day, km, level.pk)])
        repair = CompletedRepair.objects.get(locomotive=locomotive, level=level, date=day)
        if tally.added:
            audit(depot, user, gettext_noop("Recorded a completed repair"), repair)
    return repair


def replace_meter(
    depot: Depot, user: User | None, locomotive: Locomotive, day: dt.date, old_km: int, new_km: int
) -> None:
    with depot.writing():
        _refuse_any(dict(_faults_in_themselves([Entry(0, 0, day, old_km)], depot.today())))
        change, _created = MeterChange.objects.update_or_create(
            locomotive=locomotive, date=day, defaults={"old_km": old_km, "new_km": new_km}
        )
        _check_meter_day(depot, locomotive, day)
        audit(depot, user, gettext_noop("Recorded a meter replacement"), change)


def remove_entry(
    depot: Depot, user: User | None, entry: Reading | CompletedRepair | MeterChange
) -> None:
    with depot.writing():
        audit(depot, user, gettext_noop("Removed a mileage or repair entry"), entry)
        try:
            entry.delete()
        except ProtectedError:
            raise Refusal(_("This repair was accepted on a work order, so it stays.")) from None
        if isinstance(entry, MeterChange):
            _check_meter_day(depot, entry.locomotive, entry.date)


def _check_meter_day(depot: Depot, locomotive: Locomotive, day: dt.date) -> None:
    """Refuse unless the km still run forward across `day`, with the replacements now stored."""
    line = _lines(depot, {locomotive.pk: (day, day)})[locomotive.pk]
    points = _points(line, mileage.odometers(depot)[locomotive.pk], {})
    first = max((point.day for point in points if point.day < day), default=day)
    last = min((point.day for point in points if point.day > day), default=day)
    near = [point._replace(source=0) for point in points if first <= point.day <= last]
    _refuse_any(dict(mileage.conflicts(near, DueSettings.of(depot).max_daily_km)))


def _refuse_any(problems: dict[int, str]) -> None:
    if problems:
        raise RowsRefused(dict(sorted(problems.items())))


def _faults_in_themselves(entries: Sequence[Entry], today: dt.date) -> Iterator[tuple[int, str]]:
    seen: dict[tuple[Any, ...], int] = {}
    for place, locomotive, day, km, level in entries:
        if day > today:
            yield place, _("%s is in the future.") % day
        elif day < EARLIEST_DAY:
            yield place, _("%s is too long ago. Check the year.") % day
        elif km is None:
            if level is None:
                yield place, _("The km are missing.")
        elif not 0 <= km <= mileage.MAX_KM:
            yield place, _("Km must be between 0 and %s.") % f"{mileage.MAX_KM:,}"
        elif (other := seen.setdefault((locomotive, day, level), km)) != km:
            values = {"day": day, "km": f"{km:,}", "other": f"{other:,}"}
            yield place, _("%(day)s is given twice, as %(other)s km and as %(km)s km.") % values


def _lines(depot: Depot, spans: dict[int, tuple[dt.date, dt.date]]) -> dict[int, Line]:
    """Each locomotive's readings in and beside its span, and all its repairs."""
    lines: dict[int, Line] = defaultdict(dict)
    for locomotive, readings in mileage.readings_around(spans).items():
        lines[locomotive] = {(day, None): km for day, km in readings.items()}
    repairs = CompletedRepair.objects.filter(locomotive__depot=depot)
    if len(spans) <= mileage.LOCOMOTIVES_PER_QUERY:
        repairs = repairs.filter(locomotive__in=spans)
    for locomotive, day, level, km in repairs.values_list("locomotive", "date", "level", "km"):
        lines[locomotive][day, level] = km
    return lines


def _copies(line: Line, correction: Entry) -> list[Entry]:
    """The same day's other entries that hold the figure being corrected, with the new one."""
    was = line[correction.day, correction.level]
    return [
        correction._replace(level=level)
        for (day, level), km in line.items()
        if km == was and day == correction.day and level != correction.level and was is not None
    ]


def _points(line: Line, meter: mileage.Odometer, places: dict[Any, Any]) -> list[mileage.Point]:
    return [
        mileage.Point(key[0], meter.lifetime(key[0], km), km, places.get(key))
        for key, km in line.items()
        if km is not None
    ] + [
        mileage.Point(day, km, swap.old_km)
        for (day, km), swap in zip(meter.points(), meter.swaps, strict=True)
    ]


def _store(user: User | None, entries: list[Entry]) -> None:
    mileage.store_readings(
        user, ((each.locomotive, each.day, each.km or 0) for each in entries if each.level is None)
    )
    repairs = {
        (locomotive, level, day): CompletedRepair(
            locomotive_id=locomotive, level_id=level, date=day, km=km, entered_by=user
        )
        for _place, locomotive, day, km, level in entries
        if level is not None
    }
    CompletedRepair.objects.bulk_create(
        repairs.values(),
        update_conflicts=True,
        unique_fields=["locomotive", "level", "date"],
        update_fields=["km", "entered_by"],
    )


def _audit_corrections(depot: Depot, user: User | None, changed: list[tuple[Entry, Any]]) -> None:
    if not changed:
        return
    names = dict(Locomotive.objects.filter(depot=depot).values_list("pk", "name"))
    corrections = "; ".join(
        f"{names[entry.locomotive]} {entry.day}: {'–' if was is None else was} → {entry.km}"
        for entry, was in changed
    )
    audit(depot, user, gettext_noop("Corrected km"), corrections)
