"""Writes to a locomotive's dated km: readings, completed repairs and meter replacements.

All three are points on one line, so each is checked against the others.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import ProtectedError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots import mileage
from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Level, Locomotive, MeterChange, Reading, Role, User
from depots.toolkit.dates import EARLIEST_DATE
from depots.toolkit.jobs import Progress, no_progress
from maintenance.planning.fleet.models import CompletedRepair, DueSettings

LOCOMOTIVES_AT_A_TIME = 200
AUDITED_CORRECTIONS = 1000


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

    def __str__(self) -> str:
        summary = _("New: %(added)s. Changed: %(changed)s. Already there: %(unchanged)s.")
        return summary % {name: f"{count:,}" for name, count in self._asdict().items()}


class RowsRefused(Refusal):
    """Nothing was saved. `problems` has the reason for each place."""

    def __init__(self, problems: dict[int, str]) -> None:
        super().__init__(next(iter(problems.values())))
        self.problems = problems


Mark = tuple[dt.date, int | None]  # a day and a repair's level, which for a reading is None
Line = dict[Mark, int | None]  # one locomotive's meter km


@dataclass
class _Changes:
    added: list[Entry] = field(default_factory=list)
    corrected: list[tuple[Entry, int | None]] = field(default_factory=list)  # with the old km
    following: list[Entry] = field(default_factory=list)

    def apply(self, line: Line, entries: Iterable[Entry]) -> dict[Any, int]:
        """Put `entries` on `line`. Returns the place that each new or changed km came from."""
        places, repairs = {}, [key for key in line if key[1] is not None]
        for entry in entries:
            key = entry.day, entry.level
            if key not in line:
                self.added.append(entry)
            elif entry.km is None or entry.km == (was := line[key]):
                continue
            else:
                self.corrected.append((entry, was))
                for day, level in _copies(line, repairs, key):
                    self.following.append(entry._replace(day=day, level=level))
                    line[day, level], places[day, level] = entry.km, entry.place
            line[key], places[key] = entry.km, entry.place
        return places


def _copies(line: Line, repairs: list[Mark], original: Mark) -> list[Mark]:
    """The entries that repeat the km of `original`, and so are corrected with it.

    They are that day's and, for a reading, those of the repairs up to the next reading: a work
    order takes its km from the reading on arrival, which may be days before its acceptance.
    """
    (day, level), km = original, line[original]
    equal = [key for key in [(day, None), *repairs] if km is not None and line.get(key) == km]
    last = day
    if level is None and any(other > day for other, _level in equal):
        later = (other for other, its_level in line if its_level is None and other > day)
        last = min(later, default=dt.date.max) - dt.timedelta(1)
    return [key for key in equal if key != original and day <= key[0] <= last]


def save_entries(
    access: Access, entries: Iterable[Entry], progress: Progress = no_progress
) -> Tally:
    """Save all or none. An entry replaces the one of the same locomotive, day and level."""
    by_locomotive = defaultdict(list)
    for entry in entries:
        by_locomotive[entry.locomotive].append(entry)
    depot = access.depot
    keys, today = sorted(by_locomotive), depot.today()
    total = sum(map(len, by_locomotive.values()))
    problems: dict[int, str] = {}
    added, corrected = 0, []
    with access.writing(Role.STAFF):
        meters, limit = mileage.odometers(depot), DueSettings.of(depot).max_daily_km
        for start in range(0, len(keys), LOCOMOTIVES_AT_A_TIME):
            progress(start / len(keys), _("Checking and saving"))
            batch = {}
            for key in keys[start : start + LOCOMOTIVES_AT_A_TIME]:
                if faults := dict(_faults_in_themselves(by_locomotive[key], today)):
                    problems.update(faults)
                else:
                    batch[key] = by_locomotive[key]
            lines = _lines({key: _span(own) for key, own in batch.items()})
            changes = _Changes()
            for key, own in batch.items():
                places = changes.apply(lines[key], own)
                problems.update(mileage.conflicts(_points(lines[key], meters[key], places), limit))
            if not problems:
                replaced = [entry for entry, _was in changes.corrected]
                _store(access.user, [*changes.added, *changes.following, *replaced])
            added += len(changes.added)
            corrected += changes.corrected
        _refuse_any(problems)
        _audit_corrections(access, corrected)
    return Tally(added, len(corrected), total - added - len(corrected))


def record_reading(access: Access, locomotive: Locomotive, day: dt.date, km: int) -> None:
    save_entries(access, [Entry(0, locomotive.pk, day, km)])


def record_repair(
    access: Access, locomotive: Locomotive, level: Level, day: dt.date, km: int | None = None
) -> CompletedRepair:
    """A repair that no work order stands behind, which takes a dispatcher's word."""
    access.require(Role.DISPATCHER)
    return complete_repair(access, locomotive, level, day, km)


def complete_repair(
    access: Access,
    locomotive: Locomotive,
    level: Level,
    day: dt.date,
    km: int | None = None,
) -> CompletedRepair:
    """Reset `level` and the lower ones from `day`. `km` is what the meter showed."""
    with access.writing(Role.STAFF, locomotive, level):
        tally = save_entries(access, [Entry(0, locomotive.pk, day, km, level.pk)])
        repair = CompletedRepair.objects.get(locomotive=locomotive, level=level, date=day)
        if tally.added:
            access.audit(gettext_noop("Recorded a completed repair"), repair)
    return repair


def require_rule(locomotive: Locomotive, level: Level) -> None:
    """A typed or imported repair of a level with no rule would reset nothing, without a word."""
    levels = Level.objects.filter(rules__model=locomotive.model_id or 0)
    if levels and level not in levels:
        raise Refusal(
            _("Its model has no rule for “%(level)s”, only for %(levels)s. Add that rule first.")
            % {"level": level, "levels": ", ".join(map(str, levels))}
        )


def replace_meter(
    access: Access,
    locomotive: Locomotive,
    day: dt.date,
    old_km: int,
    new_km: int = 0,
    *,
    correcting: MeterChange | None = None,
) -> None:
    depot = access.depot
    with access.writing(Role.STAFF, locomotive):
        for km in (old_km, new_km):
            _refuse_any(dict(_faults_in_themselves([Entry(0, 0, day, km)], depot.today())))
        if correcting:
            MeterChange.objects.filter(pk=correcting.pk).delete()
        change, _created = MeterChange.objects.update_or_create(
            locomotive=locomotive, date=day, defaults={"old_km": old_km, "new_km": new_km}
        )
        for affected in {day, correcting.date if correcting else day}:
            _check_meter_day(depot, locomotive, affected)
        access.audit(gettext_noop("Recorded a meter replacement"), change)


def remove_entry(access: Access, entry: Reading | CompletedRepair | MeterChange) -> None:
    role = Role.DISPATCHER if isinstance(entry, CompletedRepair) else Role.STAFF
    with access.writing(role, entry.locomotive):
        access.audit(gettext_noop("Removed a mileage or repair entry"), entry)
        try:
            entry.delete()
        except ProtectedError:
            raise Refusal(_("This repair was accepted on a work order, so it stays.")) from None
        if isinstance(entry, MeterChange):
            try:
                _check_meter_day(access.depot, entry.locomotive, entry.date)
            except RowsRefused:
                raise Refusal(
                    _("Later km were read from the new meter, so this replacement stays.")
                ) from None


def _check_meter_day(depot: Depot, locomotive: Locomotive, day: dt.date) -> None:
    """Refuse unless the km still run forward across `day`, with the replacements now stored."""
    line = _lines({locomotive.pk: (day, day)})[locomotive.pk]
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
        elif day < EARLIEST_DATE:
            yield place, _("%s is too long ago. Check the year.") % day
        elif km is None:
            if level is None:
                yield place, _("The km are missing.")
        elif not 0 <= km <= mileage.MAX_KM:
            yield place, _("Km must be between 0 and %s.") % f"{mileage.MAX_KM:,}"
        elif (other := seen.setdefault((locomotive, day, level), km)) != km:
            values = {"day": day, "km": f"{km:,}", "other": f"{other:,}"}
            yield place, _("%(day)s is given twice, as %(other)s km and as %(km)s km.") % values


def _lines(spans: dict[int, tuple[dt.date, dt.date]]) -> dict[int, Line]:
    """Each locomotive's readings in and beside its span, and all its repairs."""
    lines: dict[int, Line] = defaultdict(dict)
    for locomotive, readings in mileage.readings_around(spans).items():
        lines[locomotive] = {(day, None): km for day, km in readings.items()}
    repairs = CompletedRepair.objects.filter(locomotive__in=spans)
    for locomotive, day, level, km in repairs.values_list("locomotive", "date", "level", "km"):
        lines[locomotive][day, level] = km
    return lines


def _span(entries: list[Entry]) -> tuple[dt.date, dt.date]:
    days = [entry.day for entry in entries]
    return min(days), max(days)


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
    readings = {(each.locomotive, each.day): each.km or 0 for each in entries if each.level is None}
    mileage.store_readings(user, ((*key, km) for key, km in readings.items()))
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


def _audit_corrections(access: Access, changed: list[tuple[Entry, Any]]) -> None:
    if not changed:
        return
    names = dict(Locomotive.objects.filter(depot=access.depot).values_list("pk", "name"))
    corrections = "; ".join(
        f"{names[entry.locomotive]} {entry.day}: {'–' if was is None else was} → {entry.km}"
        for entry, was in changed[:AUDITED_CORRECTIONS]
    )
    if len(changed) > AUDITED_CORRECTIONS:
        corrections += f"; … ({len(changed)})"
    access.audit(gettext_noop("Corrected km"), corrections)
