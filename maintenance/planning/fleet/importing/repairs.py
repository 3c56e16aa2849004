"""The table of past repairs."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Level, Locomotive, Role
from depots.toolkit.jobs import Progress
from maintenance.imports.choices import Decisions, Verdict
from maintenance.imports.journal import Journal
from maintenance.imports.locomotives import Fleet
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.planning.fleet.importing.columns import DATE, LEVEL, LOCOMOTIVE, METER_KM, MODEL
from maintenance.planning.fleet.importing.corrections import likely_corrections
from maintenance.planning.fleet.importing.distances import parse_km, title_factor
from maintenance.planning.fleet.importing.entries import EntryKind
from maintenance.planning.fleet.lines import Entry
from maintenance.planning.fleet.logbook import require_rule
from maintenance.planning.fleet.models import CompletedRepair


class Repairs(EntryKind):
    name = "repairs"
    label = _("Past repairs")
    hint = _("When each locomotive last had each level of repair, and at what km.")
    changes_hint = _(
        "Each of these rows seems to correct the date or the level of a repair that was imported "
        "before. If both stay, the wrong one may hide an overdue repair."
    )
    needs_verdict = True
    role = Role.DISPATCHER
    fields = {
        "locomotive": LOCOMOTIVE,
        "level": LEVEL,
        "date": DATE,
        "km": METER_KM,
        "model": MODEL,
    }
    sheet_words = ("修程", "检修", "repair")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()
        self.fleet, self.levels = Fleet(source), source.names("level")
        self.days, self.km = source.dates().values, np.full(len(source.table), np.nan)
        if source.has("km"):
            column = source.column("km")
            self.km = source.checked(parse_km(column, title_factor(source.title, column))).values

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        report, journal = Report(), Journal(batch)
        self.fleet.look_up(access.depot)
        rows, ids = self.locomotives(access, journal, report, self.source.good_rows())
        levels = self._level_ids(access, rows, ids)
        groups = list(self.groups(rows[levels[rows] > 0], ids, levels))
        corrections = likely_corrections(batch, groups)

        def decided(entries: list[Entry]) -> Iterator[Entry]:
            for entry in entries:
                if not (wrong := corrections.get(entry.place)):
                    yield entry
                    continue
                self._show_correction(report, entry, wrong)
                verdict = decisions.verdict(wrong.pk)
                if verdict == Verdict.UPDATE:
                    yield entry._replace(replaces=(wrong.date, wrong.level_id))
                elif verdict == Verdict.ADD:
                    yield entry
                else:
                    report.unconfirmed += 1

        kept = [own for entries in groups if (own := list(decided(entries)))]
        self.write(access, journal, report, kept, progress)
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return reverse("planning:due", args=[batch.depot_id])

    def _level_ids(self, access: Access, rows: Any, ids: Any) -> Any:
        """Each row's, or 0 where its model has no rule for that level."""
        models = dict(Locomotive.objects.filter(depot=access.depot).values_list("pk", "model"))

        @cache
        def level_for(model: int | None, code: int) -> int | str:
            name, depot = self.levels.names[code], access.depot
            try:
                require_rule(
                    Locomotive(model_id=model), Level.objects.find(depot, name) or Level(name=name)
                )
            except Refusal as refusal:
                return str(refusal)
            return Level.objects.obtain(depot, name).pk  # type: ignore[union-attr]

        levels = np.zeros(len(ids), np.int64)
        for row in rows.tolist():
            if isinstance(found := level_for(models[ids[row]], self.levels.values[row]), str):
                self.source.reject(row, f"{self.fleet.name_at(row)}: {found}")
            else:
                levels[row] = found
        return levels

    def _show_correction(self, report: Report, entry: Entry, wrong: CompletedRepair) -> None:
        level = self.levels.names[self.levels.values[entry.place]]
        fields = [
            (
                "level",
                _("Repair level"),
                wrong.level,
                wrong.level if entry.level == wrong.level_id else level,
            ),
            ("date", _("Date"), wrong.date, entry.day),
            ("km", _("Meter km"), wrong.km, entry.km),
        ]
        report.to_confirm += 1
        report.sign(entry.place, wrong.pk)
        report.show_change(
            self.source.table.place(entry.place),
            wrong,
            [field for field in fields if field[2] != field[3]],
            key=wrong.pk,
            url=reverse("planning:logbook", args=[wrong.locomotive.depot_id, wrong.locomotive_id]),
        )
