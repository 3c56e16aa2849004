"""What the tables of rules and of locomotives share: each row is one stored thing."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot
from maintenance.imports.kinds import Kind
from maintenance.imports.report import Report
from maintenance.planning.fleet.rulebook import levels_without_rule

# Each is saved on its own, and no railway has this many.
MOST_ROWS = 50_000

# A row's place in the table, what identifies its thing, and the values that it gives.
Row = tuple[int, Hashable, dict[str, Any]]


class InstanceKind(Kind):
    stored: tuple[str, ...]  # the fields that the check shows

    def require_few_rows(self) -> None:
        if len(self.source.table) > MOST_ROWS:
            raise Refusal(_("A table may have at most %s rules or locomotives.") % f"{MOST_ROWS:,}")

    def without_contradictions(self, rows: Iterable[Row]) -> Iterable[Row]:
        firsts: dict[Hashable, tuple[int, dict[str, Any]]] = {}
        for row, key, values in rows:
            first, earlier = firsts.setdefault(key, (row, values))
            if earlier == values:
                yield row, key, values
            else:
                cause = _("It contradicts an earlier row (%s).") % self.source.table.place(first)
                self.source.reject(row, cause)

    def count(
        self,
        report: Report,
        row: int,
        thing: Any,
        replaced: dict[str, Any] | None,
        shown: Callable[[str, Any], Any],
    ) -> None:
        """`replaced` holds the former values of what the row changed; None if its thing is new."""
        place, fields = (
            self.source.table.place(row),
            [thing._meta.get_field(n) for n in self.stored],
        )
        report.labels = [str(field.verbose_name) for field in fields]
        status = "new" if replaced is None else "change" if replaced else "stored"
        report.show_row(
            place, status, (shown(f.attname, getattr(thing, f.attname)) for f in fields)
        )
        report.added += status == "new"
        report.already_stored += status == "stored"
        if replaced:
            report.updated += 1
            report.sign(thing.pk, replaced)
            changes = [
                (
                    name,
                    thing._meta.get_field(name).verbose_name,
                    shown(name, old),
                    shown(name, getattr(thing, name)),
                )
                for name, old in replaced.items()
            ]
            report.show_change(place, thing, changes)


def note_levels_without_rule(depot: Depot, report: Report) -> None:
    if levels := levels_without_rule(depot):
        note = _("Past repairs of these levels have no rule, so they reset nothing: %s.")
        report.notes.append(note % ", ".join(levels))
