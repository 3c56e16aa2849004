"""The list of locomotives."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Grade, LocomotiveModel, Role
from depots.toolkit.jobs import Progress
from maintenance import tabular
from maintenance.imports.choices import Decisions
from maintenance.imports.journal import Journal
from maintenance.imports.kinds import Field
from maintenance.imports.locomotives import Fleet
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.planning.fleet.importing.columns import LOCOMOTIVE, REQUIRED_MODEL
from maintenance.planning.fleet.importing.instances import (
    InstanceKind,
    Row,
    note_levels_without_rule,
)
from maintenance.tabular import Column

LOOSE_HEADERS = ("状态", "机车状态", "线路", "交路")
GRADE_WORDS = {
    **dict.fromkeys(["good", "良好", "好", "良", "优"], Grade.GOOD.value),
    **dict.fromkeys(["medium", "fair", "中等", "中", "一般"], Grade.MEDIUM.value),
    **dict.fromkeys(["poor", "bad", "较差", "差", "不良"], Grade.POOR.value),
}


def _has_grades(column: Column) -> bool:
    """In a roster, 线路 may as well hold the names of lines, and 状态 whether it is in service."""
    is_loose = tabular.header_key(column.header) in LOOSE_HEADERS
    return not is_loose or any(tabular.parse_words(column, GRADE_WORDS).values)


def _grade(label: Any, headers: str) -> Field:
    return Field(label, headers.split(","), words=Grade.labels, confirms=_has_grades)


class Locomotives(InstanceKind):
    name = "locomotives"
    label = _("Locomotives")
    hint = _("Each locomotive with its model.")
    role = Role.DISPATCHER
    fields = {
        "locomotive": LOCOMOTIVE._replace(headers=[*LOCOMOTIVE.headers, "name", "名称"]),
        "model": REQUIRED_MODEL,
        "condition": _grade(_("Condition"), "车况,机车状况,机车状态,技术状态,状况,状态"),
        "route": _grade(_("Route"), "线路,路况,线路状况,线路条件,线况,交路"),
    }
    sheet_words = ("配属", "名册", "清单", "locomotives", "roster", "fleet")
    stored = ("name", "model", "condition", "route")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()
        self.require_few_rows()
        self.fleet = Fleet(source, keep_bare=True)
        self.grades = {
            name: source.checked(tabular.parse_words(source.column(name), GRADE_WORDS))
            for name in ("condition", "route")
            if source.has(name)
        }

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        depot, fleet, report, journal = access.depot, self.fleet, Report(), Journal(batch)
        fleet.look_up(depot)

        def values_at(row: int) -> Row:
            given = {name: parsed.values[row] for name, parsed in self.grades.items()}
            given["model_id"] = (model := fleet.model_at(row)) and fleet.model_id(model)
            return row, int(fleet.codes[row]), {name: each for name, each in given.items() if each}

        rows = list(self.without_contradictions(map(values_at, self.source.good_rows().tolist())))
        names: dict[Any, Any] = dict(
            LocomotiveModel.objects.filter(depot=depot).values_list("pk", "name")
        )
        names |= dict(Grade.choices)

        def shown(name: str, value: Any) -> Any:
            return value if name == "name" else names.get(value)

        code: Any
        for row, code, values in rows:
            is_new = fleet.identities[code].pk is None
            locomotive, replaced = fleet.obtain(code, journal, **values)
            self.count(report, row, locomotive, None if is_new else replaced, shown)
        journal.close()
        if report.updated:
            depot.touch()
        report.merges = fleet.merges()
        note_levels_without_rule(depot, report)
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return reverse("planning:due", args=[batch.depot_id])
