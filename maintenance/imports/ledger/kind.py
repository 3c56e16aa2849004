import hashlib
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
from django import forms
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, LocomotiveModel, Role
from depots.names import name_key
from depots.toolkit.jobs import Progress
from maintenance.imports import names
from maintenance.imports.bad_rows import require_consent
from maintenance.imports.choices import Choices, Decisions, Option, Verdict
from maintenance.imports.journal import Journal
from maintenance.imports.kinds import Kept, Kind
from maintenance.imports.locomotives import Fleet
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.tabular import Table

from . import naming, storing, summary, undoing
from .fault_words import split_words
from .fields import FIELDS
from .holding import note_held
from .matching import Match, match_rows
from .rows import locomotive_cells, parse_rows, require_columns, take

MOST_ROWS = 2_000_000  # as many as can be compared with their stored twins in 2 GB

Mask = NDArray[np.bool_]


class Ledger(Kind):
    name = "records"
    label = _("Repair records")
    hint = _("The ledger as you keep it. Each row needs a date, a locomotive and a fault state.")
    changes_hint = _(
        "Each of these rows has the ticket, locomotive and component of a stored record, but "
        "differs from it."
    )
    role = Role.DISPATCHER
    fields = FIELDS
    lists_what_it_added = True
    sheet_words = ("台账", "检修记录", "故障", "record", "ledger", "fault")
    options = {
        "all_faults": Option(
            {"action": "store_true", "help": "every row is a fault"},
            partial(forms.BooleanField, label=_("Every row is a fault"), required=False),
        ),
        "fault_values": Option(
            {
                "type": split_words,
                "metavar": "A,B",
                "help": "the values that mean a fault; every other value means no fault",
            }
        ),
        "blank_fault": Option(
            {"choices": ["yes", "no"], "help": "whether an empty fault cell means a fault"}
        ),
    }

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        require_columns(source)
        if len(source.table) > MOST_ROWS:
            message = gettext("The file has more than %(limit)s rows. Split it.")
            raise Refusal(message % {"limit": f"{MOST_ROWS:,}"})
        self._cells, self.fleet = parse_rows(source), Fleet(source)
        self._match(source.depot)

    @classmethod
    def reshape(cls, table: Table, choices: Choices) -> Table:
        if choices["all_faults"]:
            if choices.mapping.get("fault") or choices["fault_values"]:
                raise Refusal(
                    gettext("Choose either a fault column or “every row is a fault”, not both.")
                )
            choices.mapping["fault"] = ""
        return table

    def check(self, access: Access, decisions: Decisions) -> Report:
        """Without the lock, and without writing a million records only to take them back."""
        report, depot = self._report(decisions), access.depot
        new = naming.new_names(depot, take(self.rows, self.matches.kinds != Match.STORED))
        models = {self.fleet.models.get(code, "") for code in self.fleet.used(self.positions)}
        known = set(LocomotiveModel.objects.filter(depot=depot.pk).values_list("key", flat=True))
        unknown = [model for model in sorted(models) if model and name_key(model) not in known]
        stored = [self.fleet.identities[code] for code in self.fleet.models]
        report.gave_models = any(one.pk and not self.fleet.roster.has_model(one) for one in stored)
        new = {"model": [("", model) for model in unknown]} | new
        report.names = [
            names.describe(depot, n, each, len(each)) for n, each in new.items() if each
        ]
        return report

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        require_consent(self.source, decisions)
        depot = access.depot
        if depot.revision != self.matches.revision:
            self.fleet.look_up(depot)
            self._match(depot)
        report, matches = self._report(decisions), self.matches
        new, updated = self._sort_out(decisions)
        self._give_models(batch, report, written=new | updated)
        added = storing.insert_records(batch, take(self.rows, new), progress)
        only_gaps = matches.kinds[updated] == Match.FILLS_IN
        was_misread = bool((matches.kinds == Match.MISREAD).any())
        rows, ids = take(self.rows, updated), matches.records[updated]
        storing.update_records(batch, rows, ids, only_gaps, was_misread)
        held = updated | ~(new | (matches.kinds == Match.CHANGE))
        agrees = np.append(np.ones(len(added), bool), (matches.agrees | updated)[held])
        note_held(batch, np.append(added, matches.records[held]), agrees)
        if report.added or report.updated or report.gave_models:
            depot.touch(only_added=not report.gave_models)
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return f"{reverse('records:list', args=[batch.depot_id])}?batch={batch.pk}"

    @classmethod
    def corrected_since(cls, batch: Batch) -> list[Kept]:
        return undoing.corrected_records(batch)

    @classmethod
    def undo(cls, access: Access, batch: Batch, chosen: Collection[int] | None) -> list[Kept]:
        return undoing.undo_records(batch, chosen)

    def _match(self, depot: Depot) -> None:
        self.positions = self.source.good_rows()
        self.rows = take(self._cells | {"locomotive": locomotive_cells(self.fleet)}, self.positions)
        self.matches = match_rows(depot, self.source, self.rows, self.positions)

    def _sort_out(self, decisions: Decisions) -> tuple[Mask, Mask]:
        """The rows to add, and those that update their record."""
        kinds, records = self.matches.kinds, self.matches.records

        def given(verdict: str) -> Mask:
            own = [pk for pk, each in decisions.by_key.items() if each == verdict]
            by_default = ~np.isin(records, list(decisions.by_key)) & (decisions.changes == verdict)
            return (kinds == Match.CHANGE) & (np.isin(records, own) | by_default)

        filled = np.isin(kinds, [Match.FILLS_IN, Match.MISREAD]) & decisions.fill_in
        return (kinds == Match.NEW) | given(Verdict.ADD), (
            filled | given(Verdict.UPDATE)
        ) & ~self.matches.owned

    def _give_models(self, batch: Batch, report: Report, written: Mask) -> None:
        fleet, journal = self.fleet, Journal(batch)
        needed = set(fleet.used(self.positions[written]))
        for code in fleet.models.keys() & fleet.used(self.positions):
            if code in needed or fleet.identities[code].pk:
                report.gave_models |= bool(fleet.obtain(code, journal)[1])
        journal.close()

    def _report(self, decisions: Decisions) -> Report:
        matches, table = self.matches, self.source.table
        new, updated = self._sort_out(decisions)
        counts = np.bincount(matches.kinds, minlength=len(Match)).tolist()
        report = Report(int(new.sum()), counts[Match.STORED], int(updated.sum()))
        report.unconfirmed = len(new) - report.added - report.already_stored - report.updated
        report.to_confirm = counts[Match.CHANGE]
        report.to_fill_in = counts[Match.FILLS_IN] + counts[Match.MISREAD]
        if (differing := matches.kinds > Match.STORED).any():
            both = np.stack([matches.kinds, matches.records])[:, differing]
            report.sign(hashlib.sha256(both.tobytes() + differing.tobytes()).digest())
        summary.show_first_rows(report, table, self.rows, self.positions, matches)
        summary.show_changes(report, table, self.rows, self.positions, matches)
        report.notes = [*self._gaps(), *self.fleet.notes(self.positions)]
        if owned := int((matches.owned & differing).sum()):
            note = gettext(
                "Rows that differ from a work order's record, which only that order can change: %d."
            )
            report.notes.append(note % owned)
        report.merges = self.fleet.merges()
        return report

    def _gaps(self) -> Iterator[str]:
        for name in ("team", "component"):
            if name in self.rows and (empty := int((self.rows[name].codes == 0).sum())):
                note = gettext(
                    "Rows with an empty “%(column)s”, which show as unassigned: %(count)d."
                )
                yield note % {"column": self.source.choices.mapping[name], "count": empty}
