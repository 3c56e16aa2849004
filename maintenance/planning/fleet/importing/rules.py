"""The table of repair rules."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Level, LocomotiveModel, Role
from depots.toolkit.jobs import Progress
from maintenance.imports.choices import Decisions
from maintenance.imports.journal import Journal
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.planning.fleet.importing.columns import RULE_FIELDS
from maintenance.planning.fleet.importing.instances import (
    InstanceKind,
    Row,
    note_levels_without_rule,
)
from maintenance.planning.fleet.importing.rule_cells import (
    number_at,
    parse_rule_columns,
    rule_fault,
)
from maintenance.planning.fleet.models import Rule
from maintenance.planning.fleet.rulebook import LIMIT_FIELDS


class Rules(InstanceKind):
    name = "rules"
    label = _("Repair rules")
    hint = _("A row for each model and repair level, with its rank and its distance or time.")
    role = Role.ADMIN
    fields = RULE_FIELDS
    sheet_words = ("规则", "周期", "rule")
    stored = ("model", "level", "rank", *LIMIT_FIELDS, "pause_days")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()
        self.require_few_rows()
        self.models, self.levels = source.names("model"), source.names("level")
        numeric = [n for n, each in self.fields.items() if each.holds == "number" and source.has(n)]
        parsed = parse_rule_columns({name: source.column(name) for name in numeric})
        self.values = {name: source.checked(each) for name, each in parsed.items()}

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        depot, report, journal = access.depot, Report(), Journal(batch)
        rules = {(each.model_id, each.level_id): each for each in Rule.objects.filter(depot=depot)}
        names: dict[tuple[str, int], str] = {}

        @cache
        def obtain(model: Any, field: str, name: str) -> int:
            found = model.objects.obtain(depot, name)
            names[field, found.pk] = found.name
            return found.pk

        def rows() -> Iterator[Row]:
            models, levels = self.models.texts(), self.levels.texts()
            for row in self.source.good_rows().tolist():
                values = self._values_at(row)
                model, level = (
                    LocomotiveModel.objects.find(depot, models[row]),
                    Level.objects.find(depot, levels[row]),
                )
                trial = copy(rules.get((model and model.pk, level and level.pk))) or Rule()  # type: ignore[arg-type]
                vars(trial).update(values)
                if problem := rule_fault(trial):
                    self.source.reject(row, problem)
                else:
                    key = (
                        obtain(LocomotiveModel, "model_id", models[row]),
                        obtain(Level, "level_id", levels[row]),
                    )
                    yield row, key, values

        def shown(name: str, value: Any) -> Any:
            if name == "is_example":
                return gettext("Yes") if value else gettext("No")
            return names.get((name, value), value)

        key: Any
        for row, key, values in self.without_contradictions(rows()):
            rule = rules.setdefault(key, Rule(depot=depot, model_id=key[0], level_id=key[1]))
            is_new, replaced = rule.pk is None, journal.save(rule, values)
            self.count(report, row, rule, None if is_new else replaced, shown)
        journal.close()
        note_levels_without_rule(depot, report)
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return reverse("planning:rules", args=[batch.depot_id])

    def _values_at(self, row: int) -> dict[str, Any]:
        given: dict[str, Any] = {name: number_at(each, row) for name, each in self.values.items()}
        for name in ("tolerance_percent", "shop_days"):
            if given.get(name, 0) is None:
                given[name] = getattr(Rule(), name)
        # Spreadsheets often have 0 for "no such limit".
        optional = ("km", "days", "months", "pause_days")
        given |= {name: None for name in optional if given.get(name) == 0}
        return given | {"is_example": False}
