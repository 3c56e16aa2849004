"""What the tables of past repairs and of mileage share: each row is an entry in a logbook."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from depots import mileage
from depots.access import Access
from depots.models import Level, Locomotive
from depots.toolkit.jobs import Progress
from maintenance.imports.journal import Journal
from maintenance.imports.kinds import Kept, Kind
from maintenance.imports.locomotives import Fleet
from maintenance.imports.report import CHANGES_LISTED, ROWS_SHOWN, Report
from maintenance.planning.fleet.lines import Entry, Mark, Value, load_lines
from maintenance.planning.fleet.logbook import Written, write_entries

TABLE = "logbook"


def key_of(mark: Mark) -> str:
    return f"{mark[0]}/{mark[1] or ''}"


def mark_of(key: str) -> Mark:
    day, _slash, level = key.partition("/")
    return dt.date.fromisoformat(day), int(level) if level else None


class EntryKind(Kind):
    fleet: Fleet
    days: NDArray[np.datetime64]
    km: NDArray[np.float64]
    is_run = False

    def locomotives(self, access: Access, journal: Journal, report: Report, rows: Any) -> Any:
        """The rows that are still good, and each row's locomotive.

        A mistyped number must not swallow another's km, so it is new only while there is no
        list of locomotives to check it against.
        """
        fleet = self.fleet
        ids = np.zeros(len(fleet.identities), np.int64)
        report.notes += fleet.notes(rows)
        without_model = 0
        for code in fleet.used(rows):
            pk, is_open = fleet.identities[code].pk, not fleet.roster.has_models
            if pk and not (code in fleet.models and access.is_dispatcher):
                ids[code] = pk
            elif pk or is_open:
                locomotive, replaced = fleet.obtain(code, journal)
                ids[code] = locomotive.pk
                without_model += not locomotive.model_id
                report.gave_models |= bool(replaced)
        if report.gave_models:
            access.depot.touch()
        if without_model:
            note = gettext("New locomotives, with no model yet, so nothing falls due for them: %d.")
            report.notes.append(note % without_model)
        of_rows = np.append(ids, 0)[fleet.codes]
        cause = gettext(
            "There is no such locomotive. Check the number, or import the locomotives first."
        )
        for row in rows[of_rows[rows] == 0].tolist():
            self.source.reject(row, f"{fleet.name_at(row)}: {cause}")
        return rows[of_rows[rows] > 0], of_rows

    def groups(self, rows: Any, ids: Any, levels: Any = None) -> Iterator[list[Entry]]:
        """One locomotive's at a time, since there may be millions in all."""
        rows = rows[np.argsort(ids[rows], kind="stable")]
        for own in np.split(rows, np.flatnonzero(np.diff(ids[rows])) + 1) if len(rows) else ():
            key = int(ids[own[0]])
            kms = [None if km != km else int(km) for km in self.km[own].tolist()]
            of_level = [None] * len(own) if levels is None else levels[own].tolist()
            cells = zip(own.tolist(), self.days[own].tolist(), kms, of_level, strict=True)
            yield [Entry(row, key, day, km, level, self.is_run) for row, day, km, level in cells]

    def write(
        self,
        access: Access,
        journal: Journal,
        report: Report,
        groups: Iterable[Sequence[Entry]],
        progress: Progress,
    ) -> None:
        self._levels = dict(Level.objects.filter(depot=access.depot).values_list("pk", "name"))
        shown: list[tuple[Entry, str, int | None]] = []
        for written in write_entries(access, groups, is_trial=self.is_trial):
            done = report.added + report.updated + report.already_stored
            progress(0.2 + 0.8 * done / len(self.source.table), gettext("Checking and saving"))
            for row, cause in written.problems.items():
                self.source.reject(row, f"{self.fleet.name_at(row)}: {cause}")
            noted = self._count(report, written, shown)
            shown = sorted(shown)[:ROWS_SHOWN]
            if not self.is_trial:
                journal.note(TABLE, written.locomotive, noted)
        journal.close()
        has_level = "level" in self.fields
        labels = [_("Locomotive"), _("Date"), *[_("Repair level")] * has_level]
        report.labels = list(
            map(str, [*labels, *[_("Km run that day")] * self.is_run, _("Meter km")])
        )
        for entry, status, km in shown:
            cells = [
                self.fleet.name_at(entry.place),
                entry.day,
                *[self._levels.get(entry.level or 0)] * has_level,
            ]
            report.show_row(
                self.source.table.place(entry.place),
                status,
                [*cells, *[entry.km] * self.is_run, km],
            )

    def _count(self, report: Report, written: Written, shown: list[Any]) -> dict[str, list[Any]]:
        noted: dict[str, list[Any]] = {}
        for at, (entry, old, new) in enumerate(written.outcomes()):
            if entry.is_run and new[1] is None:
                status = "stored"  # a meter reading stands in its place, which it does not hold
            else:
                noted.setdefault(key_of(entry.mark), [old, new])
                status = (
                    "change"
                    if entry.replaces
                    else "new"
                    if old is None
                    else "stored"
                    if old == new
                    else "change"
                )
            if at < ROWS_SHOWN:
                shown.append((entry, status, written.after.km[entry.mark]))
            if status == "new":
                report.added += 1
            elif status == "stored":
                report.already_stored += 1
            elif entry.replaces:
                report.updated += 1
                noted[key_of(entry.replaces)] = [written.before.value(entry.replaces), None]
            else:
                report.updated += 1
                self._show_change(report, entry, old, new)
        return noted

    def _show_change(self, report: Report, entry: Entry, old: Value, new: Value) -> None:
        if report.updated <= CHANGES_LISTED:
            level = self._levels.get(entry.level or 0, "")
            subject = f"{self.fleet.name_at(entry.place)} {entry.day} {level}".strip()
            fields = zip(
                ("km", "run_km"), (_("Meter km"), _("Km run that day")), old, new, strict=True
            )
            report.sign(subject, old, new)
            report.show_change(
                self.source.table.place(entry.place), subject, [f for f in fields if f[2] != f[3]]
            )


class LogbookFacts:
    """For the journal. A group is a locomotive, which may have been merged into another since."""

    def current(self, group: int, keys: Collection[str]) -> dict[str, Any]:
        marks = {key: mark_of(key) for key in keys}
        if not marks or not (locomotive := standing_locomotive(group)):
            return {}
        days, pk = [day for day, _level in marks.values()], locomotive.pk
        line = load_lines({pk: (min(days), max(days))}, {pk: mileage.Odometer()})[pk]
        return {key: value for key, mark in marks.items() if (value := line.value(mark))}

    def restore(
        self, access: Access, group: int, values: dict[str, Any], changed: Collection[str]
    ) -> Iterator[Kept]:
        if not (values or changed) or not (locomotive := standing_locomotive(group)):
            return
        entries = []
        for place, (key, value) in enumerate(values.items()):
            (day, level), (km, run) = mark_of(key), value or (None, None)
            entry = Entry(
                place, locomotive.pk, day, km if run is None else run, level, run is not None
            )
            entries.append(entry._replace(removes=value is None, restores=True))
        url = reverse("planning:logbook", args=[locomotive.depot_id, locomotive.pk])
        for key in changed:
            yield Kept(
                None, gettext("%s has been changed since.") % f"{locomotive} {mark_of(key)[0]}", url
            )
        for written in write_entries(access, [entries] if entries else []):
            for place, cause in written.problems.items():
                yield Kept(None, f"{locomotive} {entries[place].day}: {cause}", url)


def standing_locomotive(pk: int) -> Any:
    locomotive = Locomotive.objects.filter(pk=pk).first()
    return locomotive and (locomotive.merged_into or locomotive)
