"""The table of locomotive states."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Locomotive, Role, ServiceState, StateChange
from depots.state_changes import Moves, write_states
from depots.toolkit.jobs import Progress
from maintenance import tabular
from maintenance.imports.choices import Decisions
from maintenance.imports.journal import Journal
from maintenance.imports.kinds import Field, Kept
from maintenance.imports.locomotives import Fleet
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.planning.fleet.importing.columns import DATE, LOCOMOTIVE, MODEL
from maintenance.planning.fleet.importing.entries import EntryKind, standing_locomotive
from maintenance.planning.fleet.wording import STATE

TABLE = "states"
_WORDS = {
    ServiceState.IN_SERVICE: "in_service,运用,運用,在用,解备,启封",
    ServiceState.RESERVE: "reserve,in reserve,备用,備用,段备,局备",
    ServiceState.STORED: "stored,封存",
    ServiceState.LEASED: "leased,leased out,出租",
    ServiceState.AT_WORKS: "at_works,at the works,送厂,送廠",
    ServiceState.LEFT: "left,scrapped,调出,調出,报废,報廢,调出或报废",
}
STATE_WORDS = {word: state.value for state, words in _WORDS.items() for word in words.split(",")}


class States(EntryKind):
    name = "states"
    label = _("Locomotive states")
    hint = _("From which day each locomotive is in service, in reserve, stored or away.")
    role = Role.DISPATCHER
    fields = {
        "locomotive": LOCOMOTIVE,
        "state": Field(
            STATE,
            ["状态", "机车状态", "运用状态", "使用状态", "status"],
            required=True,
            words=ServiceState.labels,
        ),
        "date": DATE._replace(
            headers=["日期", "起始日期", "开始日期", "生效日期", "变更日期", "since", "from", "day"]
        ),
        "model": MODEL,
    }
    sheet_words = ("状态", "动态", "state", "status")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()
        self.fleet, self.days = Fleet(source), source.dates().values
        words = tabular.parse_words(source.column("state"), STATE_WORDS, required=True)
        self.states = source.checked(words).values

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        report, journal = Report(), Journal(batch)
        report.labels = list(map(str, [_("Locomotive"), _("Date"), STATE]))
        self.fleet.look_up(access.depot)
        rows, ids = self.locomotives(access, journal, report, self.source.good_rows())
        by_locomotive = defaultdict(list)
        for row in rows.tolist():
            by_locomotive[int(ids[row])].append(row)
        fleet = Locomotive.objects.filter(depot=access.depot).in_bulk()
        for done, (key, own) in enumerate(by_locomotive.items()):
            progress(0.2 + 0.8 * done / len(by_locomotive), gettext("Checking and saving"))
            stored = dict(fleet[key].state_changes.values_list("date", "state"))
            given = self._compare(fleet[key], own, stored, report)
            if changed := {day: new for day, new in given.items() if stored.get(day) != new}:
                write_states(access, fleet[key], changed)
            journal.note(TABLE, key, {str(day): [stored.get(day), given[day]] for day in given})
        journal.close()
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return f"{reverse('planning:roster', args=[batch.depot_id])}?state=all"

    def _compare(
        self, locomotive: Locomotive, rows: list[int], stored: dict[dt.date, str], report: Report
    ) -> dict[dt.date, str]:
        """One locomotive's good rows as its state by day, each counted in the report."""
        moves, table, labels = Moves(locomotive), self.source.table, dict(ServiceState.choices)
        firsts: dict[dt.date, int] = {}
        for row in rows:
            day, new = self.days[row].item(), self.states[row]
            old = self.states[firsts[day]] if day in firsts else stored.get(day)
            if old != new and day in firsts:
                cause = gettext("It contradicts an earlier row (%s).") % table.place(firsts[day])
                self.source.reject(row, cause)
            elif old != new and (objection := moves.objection(day, new)):
                self.source.reject(row, f"{locomotive}: {objection}")
            else:
                firsts.setdefault(day, row)
                status = "stored" if old == new else "change" if old else "new"
                report.show_row(table.place(row), status, [locomotive, day, labels[new]])
                report.added += status == "new"
                report.already_stored += status == "stored"
                if old and old != new:
                    report.updated += 1
                    report.sign(locomotive.name, day, old, new)
                    change = ("state", STATE, labels[old], labels[new])
                    report.show_change(table.place(row), f"{locomotive} {day}", [change])
        return {day: self.states[row] for day, row in firsts.items()}


class StateFacts:
    """For the journal. A group is a locomotive, and a key is a date."""

    def current(self, group: int, keys: Collection[str]) -> dict[str, Any]:
        changes = StateChange.objects.filter(locomotive=standing_locomotive(group))
        return {str(day): state for day, state in changes.values_list("date", "state")}

    def restore(
        self, access: Access, group: int, values: dict[str, Any], changed: Collection[str]
    ) -> Iterator[Kept]:
        if not (values or changed) or not (locomotive := standing_locomotive(group)):
            return
        url = reverse("planning:states", args=[locomotive.depot_id, locomotive.pk])
        for key in changed:
            yield Kept(None, gettext("%s has been changed since.") % f"{locomotive} {key}", url)
        moves, states = Moves(locomotive), {}
        for key, state in values.items():
            day = dt.date.fromisoformat(key)
            if objection := moves.objection(day, state):
                yield Kept(None, f"{locomotive}: {objection}", url)
            else:
                states[day] = state
        write_states(access, locomotive, states)
