"""Writes to a locomotive's dated km: readings, completed repairs and meter replacements."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots import mileage
from depots.access import Access
from depots.errors import Refusal
from depots.models import Level, Locomotive, MeterChange, Reading, Role, User
from depots.references import references
from depots.toolkit.dates import EARLIEST_DATE
from maintenance.imports.bulk import chunks
from maintenance.planning.fleet.lines import Entry, Line, Mark, faults_in_themselves, load_lines
from maintenance.planning.fleet.models import CompletedRepair, DueSettings

LOCOMOTIVES_AT_A_TIME = 100
AUDITED_CORRECTIONS = 1000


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


class Written(NamedTuple):
    """What became of one locomotive's entries."""

    locomotive: int
    entries: Sequence[Entry]
    problems: dict[int, str]  # by place; those entries were left out
    before: Line
    after: Line

    def outcomes(self) -> Iterator[tuple[Entry, Any, Any]]:
        """Each entry that was taken, with its value before and after. A repeat changes nothing."""
        seen: set[Mark] = set()
        for entry in self.entries:
            if entry.place not in self.problems:
                new = self.after.value(mark := entry.mark)
                yield entry, new if mark in seen else self.before.value(mark), new
                seen.add(mark)


def write_entries(
    access: Access, groups: Iterable[Sequence[Entry]], *, is_trial: bool = False
) -> Iterator[Written]:
    """Store the entries that fit, given in one group for each locomotive. Hold the write lock."""
    depot = access.depot
    meters, limit = mileage.odometers(depot), DueSettings.of(depot).max_daily_km
    today = depot.today()
    for part in chunks(groups, LOCOMOTIVES_AT_A_TIME):
        batch = {own[0].locomotive: own for own in part}
        with_runs = [key for key, own in batch.items() if any(each.is_run for each in own)]
        lines = load_lines(
            {key: _span(own, today) for key, own in batch.items()}, meters, with_runs
        )
        written = []
        for key, own in batch.items():
            problems = dict(_held_by_orders(own))
            after, unfit = lines[key].changed_by(
                [e for e in own if e.place not in problems], today, limit
            )
            written.append(Written(key, own, problems | unfit, lines[key], after))
        if not is_trial:
            _store(access.user, {each.locomotive: (each.before, each.after) for each in written})
        yield from written


def save_entries(access: Access, entries: Iterable[Entry]) -> Tally:
    """Save all or none. An entry replaces the one of the same locomotive, day and level."""
    by_locomotive = defaultdict(list)
    for entry in entries:
        by_locomotive[entry.locomotive].append(entry)
    problems: dict[int, str] = {}
    added, total, corrected = 0, 0, []
    with access.writing(Role.STAFF):
        for written in write_entries(access, by_locomotive.values()):
            problems |= written.problems
            for entry, old, new in written.outcomes():
                added, total = added + (old is None), total + 1
                if old and new and old != new:
                    corrected.append((entry, old[0] if old[1] is None else f"+{old[1]}"))
        _refuse_any(problems)
        _audit_corrections(access, corrected)
    return Tally(added, len(corrected), total - added - len(corrected))


def record_reading(
    access: Access,
    locomotive: Locomotive,
    day: dt.date,
    km: int,
    *,
    is_run: bool = False,
    corrects: bool = False,
) -> None:
    with access.writing(Role.STAFF, locomotive):
        save_entries(access, [Entry(0, locomotive.pk, day, km, is_run=is_run, corrects=corrects)])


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
            _refuse_any(dict(faults_in_themselves([Entry(0, 0, day, km)], depot.today())))
        if correcting:
            MeterChange.objects.filter(pk=correcting.pk).delete()
        change, _created = MeterChange.objects.update_or_create(
            locomotive=locomotive, date=day, defaults={"old_km": old_km, "new_km": new_km}
        )
        for affected in {day, correcting.date if correcting else day}:
            _check_meter_day(access, locomotive, affected)
        access.audit(gettext_noop("Recorded a meter replacement"), change)


def remove_entry(access: Access, entry: Reading | CompletedRepair | MeterChange) -> None:
    role = Role.DISPATCHER if isinstance(entry, CompletedRepair) else Role.STAFF
    with access.writing(role, entry.locomotive):
        access.audit(gettext_noop("Removed a mileage or repair entry"), entry)
        if not isinstance(entry, MeterChange):
            level = getattr(entry, "level_id", None)
            save_entries(
                access, [Entry(0, entry.locomotive_id, entry.date, None, level, removes=True)]
            )
        else:
            entry.delete()
            try:
                _check_meter_day(access, entry.locomotive, entry.date)
            except RowsRefused:
                raise Refusal(
                    _("Later km were read from the new meter, so this replacement stays.")
                ) from None


def _check_meter_day(access: Access, locomotive: Locomotive, day: dt.date) -> None:
    """Refuse unless the km still run forward across `day`, with the replacements now stored."""
    key, limit = locomotive.pk, DueSettings.of(access.depot).max_daily_km
    stored = load_lines({key: (day, day)}, mileage.odometers(access.depot))[key]
    line = replace(stored, km=dict(stored.km))
    _refuse_any(dict(line.follow_runs({}, limit)))
    points = line.points({})
    first = max((point.day for point in points if point.day < day), default=day)
    last = min((point.day for point in points if point.day > day), default=day)
    near = [point._replace(source=0) for point in points if first <= point.day <= last]
    _refuse_any(dict(mileage.conflicts(near, limit)))
    _store(access.user, {key: (stored, line)})


def _refuse_any(problems: dict[int, str]) -> None:
    if problems:
        raise RowsRefused(dict(sorted(problems.items())))


def _span(entries: Sequence[Entry], today: dt.date) -> tuple[dt.date, dt.date]:
    days = [entry.day for entry in entries]
    return max(min(days), EARLIEST_DATE), min(max(days), today)


def _held_by_orders(entries: Sequence[Entry]) -> Iterator[tuple[int, str]]:
    for entry in entries:
        day, level = entry.replaces or (entry.mark if entry.removes else (entry.day, None))
        if level and any(
            model._base_manager.filter(**{f"{name}__in": _repair(entry.locomotive, day, level)})
            for model, name in references(CompletedRepair)
        ):
            yield entry.place, _("This repair was accepted on a work order, so it stays.")


def _repair(locomotive: int, day: dt.date, level: int) -> QuerySet[CompletedRepair]:
    return CompletedRepair.objects.filter(locomotive=locomotive, date=day, level=level)


def _store(user: User | None, lines: dict[int, tuple[Line, Line]]) -> None:
    """Whatever differs between each locomotive's line before and after."""
    readings: list[Any] = []
    shifted: list[Any] = []  # km run that stay as they were, but add to another total
    repairs = []
    for key, (before, after) in lines.items():
        gone = before.km.keys() - after.km.keys()
        for days in chunks((day for day, level in gone if level is None), mileage.ROWS_PER_QUERY):
            Reading.objects.filter(locomotive=key, date__in=days).delete()
        for day, level in gone:
            if level:
                _repair(key, day, level).delete()
        for (day, level), km in after.km.items():
            run = None if level else after.runs.get(day)
            is_same_run = level or run == before.runs.get(day)
            if is_same_run and before.km.get((day, level), -1) == km:
                continue
            if level:
                repair = {"locomotive_id": key, "level_id": level, "date": day, "km": km}
                repairs.append(CompletedRepair(**repair, entered_by=user))
            else:
                (shifted if is_same_run and run is not None else readings).append(
                    (key, day, km or 0, run)
                )
    mileage.store_readings(user, readings)
    mileage.store_readings(user, shifted, keep_author=True)
    CompletedRepair.objects.bulk_create(
        repairs,
        update_conflicts=True,
        unique_fields=["locomotive", "level", "date"],
        update_fields=["km", "entered_by"],
    )


def _audit_corrections(access: Access, changed: list[tuple[Entry, Any]]) -> None:
    if not changed:
        return
    names = dict(Locomotive.objects.filter(depot=access.depot).values_list("pk", "name"))
    corrections = "; ".join(
        f"{names[entry.locomotive]} {entry.day}: "
        f"{'–' if was is None else was} → {'+' * entry.is_run}{entry.km}"
        for entry, was in changed[:AUDITED_CORRECTIONS]
    )
    if len(changed) > AUDITED_CORRECTIONS:
        corrections += f"; … ({len(changed)})"
    access.audit(gettext_noop("Corrected km"), corrections)
