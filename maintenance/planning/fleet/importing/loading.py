"""From a table that has been read to saved rules, locomotives, repairs or readings."""

import datetime as dt
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Grade, Level, Locomotive, LocomotiveModel, Named
from depots.toolkit.jobs import Progress, no_progress
from maintenance import tabular
from maintenance.planning.fleet.importing.cells import (
    also_bad,
    number_at,
    parse_rule_columns,
    rule_fault,
)
from maintenance.planning.fleet.importing.columns import (
    LABELS,
    LOCOMOTIVES,
    MILEAGE,
    RULES,
    TableKind,
)
from maintenance.planning.fleet.importing.distances import parse_km, title_factor
from maintenance.planning.fleet.logbook import Entry, RowsRefused, Tally, require_rule, save_entries
from maintenance.planning.fleet.models import Rule
from maintenance.planning.fleet.rulebook import levels_without_rule
from maintenance.tabular import Column, Names, Parsed, Table

PROBLEMS_SHOWN = 20
# Rules and locomotives are saved one by one, and no railway has this many.
MOST_NAMED_ROWS = 50_000
GRADED = ("condition", "route")
LOOSE_HEADERS = ("状态", "机车状态", "线路", "交路")
GRADE_WORDS = {
    **dict.fromkeys(["good", "良好", "好", "良", "优"], Grade.GOOD),
    **dict.fromkeys(["medium", "fair", "中等", "中", "一般"], Grade.MEDIUM),
    **dict.fromkeys(["poor", "bad", "较差", "差", "不良"], Grade.POOR),
}


@dataclass(frozen=True)
class Options:
    mapping: dict[str, str] = field(default_factory=dict)  # field to header; "" leaves it out
    date_order: str = ""
    day: dt.date | None = None  # of readings in a table that has no dates

    def columns(self, kind: TableKind, table: Table) -> dict[str, str]:
        """The header of each field: as chosen, and otherwise as recognised."""
        chosen = {name: table.column(text).header for name, text in self.mapping.items() if text}
        free = [header for header in table.headers if header not in chosen.values()]
        wanted = {name: words for name, words in kind.synonyms.items() if name not in self.mapping}
        guessed = tabular.guess_columns(free, wanted)
        return {
            name: header
            for name, header in guessed.items()
            if _may_hold(name, table.column(header))
        } | chosen


def _may_hold(name: str, column: Column) -> bool:
    """In a roster, 线路 may as well hold the names of lines, and 状态 whether it is in service."""
    if name not in GRADED or tabular.header_key(column.header) not in LOOSE_HEADERS:
        return True
    return any(tabular.parse_words(column, GRADE_WORDS).values)


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    notes: list[str]


def import_table(
    access: Access,
    kind: TableKind,
    table: Table,
    options: Options,
    progress: Progress = no_progress,
) -> Outcome:
    """A row that is already there is brought up to date, so a file can be imported again."""
    with transaction.atomic():
        if (depot := access.depot).pk is None:
            depot.save()
        with access.writing(kind.role):
            loader = _Loader(access, kind, table, options, progress)
            try:
                tally = getattr(loader, kind.name)()
            except RowsRefused as refusal:
                raise Refusal(loader.explain(refusal.problems)) from None
            if kind in (RULES, LOCOMOTIVES) and (levels := levels_without_rule(depot)):
                note = _("Past repairs of these levels have no rule, so they reset nothing: %s.")
                loader.notes.append(note % ", ".join(levels))
            if tally.added or tally.changed:
                summary = f"{kind.label}. {tally}"
                access.audit(gettext_noop("Imported a fleet table"), summary)
    return Outcome(tally, loader.notes)


def try_table(access: Access, kind: TableKind, table: Table, options: Options) -> Outcome:
    """What `import_table` would do. Nothing is kept."""
    with transaction.atomic():
        outcome = import_table(
            replace(access, depot=Depot.objects.get(pk=access.depot.pk)), kind, table, options
        )
        transaction.set_rollback(True)
    return outcome


class _Loader:
    """Has one method for each kind of table."""

    def __init__(
        self,
        access: Access,
        kind: TableKind,
        table: Table,
        options: Options,
        progress: Progress,
    ) -> None:
        self.access, self.depot, self.table = access, access.depot, table
        self.options, self.progress = options, progress
        self.notes = list(table.notes)
        headers = options.columns(kind, table)
        self.columns = {name: table.column(header) for name, header in headers.items()}
        for name in kind.required:
            if name not in headers and not (name == "date" and kind is MILEAGE and options.day):
                raise Refusal(
                    _("No column was recognised as “%(label)s” (%(name)s). The file has: %(all)s.")
                    % {"label": LABELS[name], "name": name, "all": ", ".join(table.headers)}
                )
        if unused := [header for header in table.headers if header not in headers.values()]:
            self.notes.append(_("Columns left out: %s.") % ", ".join(unused))

    def explain(self, problems: dict[int, str]) -> str:
        names = self.columns["locomotive"].texts() if "locomotive" in self.columns else None
        lines = [
            f"{self.table.place(row)}{f' ({names[row]})' if names else ''}: {problems[row]}"
            for row in sorted(problems)[:PROBLEMS_SHOWN]
        ]
        if len(problems) > PROBLEMS_SHOWN:
            lines.append(_("… and %d more.") % (len(problems) - PROBLEMS_SHOWN))
        return "\n".join([_("Nothing was imported."), *lines])

    def rules(self) -> Tally:
        values = parse_rule_columns(
            {name: each for name, each in self.columns.items() if name not in ("model", "level")}
        )
        models, levels = self._names("model"), self._names("level")
        self.table.require(models, levels, *values.values())
        stored = {
            (each.model_id, each.level_id): each for each in Rule.objects.filter(depot=self.depot)
        }

        def rows() -> Iterator[tuple[Rule, dict[str, Any]]]:
            pairs = zip(
                self._obtain(LocomotiveModel, models), self._obtain(Level, levels), strict=True
            )
            for row, (model, level) in enumerate(pairs):
                fresh = Rule(depot=self.depot, model=model, level=level)
                given = {name: number_at(parsed, row) for name, parsed in values.items()}
                for name in ("tolerance_percent", "shop_days"):
                    if given.get(name, 0) is None:
                        given[name] = getattr(fresh, name)
                # Spreadsheets often have 0 for "no such limit".
                given |= {name: None for name in ("km", "days", "months") if given.get(name) == 0}
                yield stored.setdefault((model.pk, level.pk), fresh), given | {"is_example": False}

        return self._save_rows(rows())

    def locomotives(self) -> Tally:
        names = self._names("locomotive")
        models = tabular.parse_names(self.columns["model"])
        grades = {
            name: tabular.parse_words(self.columns[name], GRADE_WORDS)
            for name in GRADED
            if name in self.columns
        }
        self.table.require(names, models, *grades.values())
        stored = self._known(Locomotive)

        def rows() -> Iterator[tuple[Locomotive, dict[str, Any]]]:
            for row, model in enumerate(self._obtain(LocomotiveModel, models)):
                code = names.values[row]
                fresh = Locomotive(depot=self.depot, name=names.names[code])
                given: dict[str, Any] = {
                    name: parsed.values[row] for name, parsed in grades.items()
                }
                given["model_id"] = model and model.pk
                yield (
                    stored.setdefault(names.keys[code], fresh),
                    {name: value for name, value in given.items() if value is not None},
                )

        tally = self._save_rows(rows())
        if tally.added or tally.changed:
            self.depot.touch(only_added=not tally.changed)
        return tally

    def repairs(self) -> Tally:
        levels = self._names("level")
        locomotives, days, kms = self._dated_km(levels)
        entries, allowed = [], set()
        problems: dict[int, str] = {}
        for row, level in enumerate(self._obtain(Level, levels)):
            locomotive = locomotives[row]
            entries.append(Entry(row, locomotive.pk, days[row], kms[row], level.pk))
            if (locomotive.model_id, level.pk) not in allowed and len(problems) < PROBLEMS_SHOWN:
                try:
                    require_rule(locomotive, level)
                    allowed.add((locomotive.model_id, level.pk))
                except Refusal as refusal:
                    problems[row] = str(refusal)
        if problems:
            raise RowsRefused(problems)
        return save_entries(self.access, entries, self.progress)

    def mileage(self) -> Tally:
        locomotives, days, kms = self._dated_km()
        if blank := kms.count(None):
            self.notes.append(_("Rows left out because they have no km: %d.") % blank)
        entries = (
            Entry(row, locomotive.pk, day, km)
            for row, (locomotive, day, km) in enumerate(zip(locomotives, days, kms, strict=True))
            if km is not None
        )
        return save_entries(self.access, entries, self.progress)

    def _dated_km(self, *others: Parsed) -> tuple[list[Locomotive], list[Any], list[int | None]]:
        names = self._names("locomotive")
        parsed = [names, *others]
        days: list[Any] = [self.options.day] * len(self.table)
        kms: list[int | None] = [None] * len(self.table)
        if "date" in self.columns:
            dates = tabular.parse_dates(
                self.columns["date"], order=self.options.date_order, required=False
            )
            distinct, codes = np.unique(dates.values, return_inverse=True)
            days = distinct.astype(object)[codes].tolist()
        if "km" in self.columns:
            km = self.columns["km"]
            parsed.append(parse_km(km, title_factor(self.table.left_out, km)))
            kms = [None if math.isnan(km) else int(km) for km in parsed[-1].values.tolist()]
        if "date" in self.columns:
            # A locomotive that did not report may have neither.
            undated = np.isnat(dates.values) & ~dates.bad
            if not others:
                undated &= ~np.isnan(parsed[-1].values)
            parsed.append(also_bad(dates, undated, _("the date is missing.")))
        self.table.require(*parsed)
        return self._fleet(names), days, kms

    def _fleet(self, names: Names) -> list[Locomotive]:
        """Each row's locomotive. A mistyped number must not swallow another's km."""
        known = self._known(Locomotive)
        # Until the table of locomotives is in, there is no list to check a number against.
        if not any(each.model_id for each in known.values()):
            if new := len(set(names.keys) - known.keys()):
                note = _("New locomotives, with no model yet, so nothing falls due for them: %d.")
                self.notes.append(note % new)
            return self._obtain(Locomotive, names)
        first_rows = np.unique(names.values, return_index=True)[1].tolist()
        message = _(
            "There is no such locomotive. Check the number, or import the locomotives first."
        )
        unknown = {
            row: message
            for row, key in zip(first_rows, names.keys, strict=True)
            if key not in known
        }
        if unknown:
            raise RowsRefused(unknown)
        found = [known[key] for key in names.keys]
        return [found[code] for code in names.values.tolist()]

    def _names(self, name: str) -> Names:
        return tabular.parse_names(
            self.columns[name], required=True, identifier=name == "locomotive"
        )

    def _known(self, model: type[Named]) -> dict[str, Any]:
        """By key, with each alias leading to the name that it was merged into."""
        by_id: dict[int, Any] = {each.pk: each for each in model.objects.filter(depot=self.depot)}
        return {each.key: by_id[each.merged_into_id or each.pk] for each in by_id.values()}

    def _obtain(self, model: type[Named], names: Names) -> list[Any]:
        _check_count(len(names.names))
        known = self._known(model)
        found = [
            known.get(key) or model.objects.create(depot=self.depot, name=name)
            for key, name in zip(names.keys, names.names, strict=True)
        ]
        if not known.keys() >= set(names.keys):
            self.depot.touch(only_added=True)
        return [found[code] if code >= 0 else None for code in names.values.tolist()]

    def _save_rows(self, rows: Iterator[tuple[Any, dict[str, Any]]]) -> Tally:
        _check_count(len(self.table))
        seen: dict[int, tuple[int, dict[str, Any]]] = {}
        problems, added, changed = {}, 0, 0
        for row, (thing, values) in enumerate(rows):
            first, earlier = seen.setdefault(id(thing), (row, values))
            if earlier != values:
                problems[row] = _("It contradicts an earlier row (%s).") % self.table.place(first)
            elif thing.pk is None or any(getattr(thing, k) != v for k, v in values.items()):
                for name, value in values.items():
                    setattr(thing, name, value)
                if isinstance(thing, Rule) and (problem := rule_fault(thing)):
                    problems[row] = problem
                    continue
                added, changed = added + (thing.pk is None), changed + (thing.pk is not None)
                thing.save()
        if problems:
            raise RowsRefused(problems)
        return Tally(added, changed, len(self.table) - added - changed)


def _check_count(count: int) -> None:
    if count > MOST_NAMED_ROWS:
        raise Refusal(
            _("A table may have at most %s rules or locomotives.") % f"{MOST_NAMED_ROWS:,}"
        )
