"""Two people corrected one record at once."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from depots.names import clean_name
from maintenance.records.history import as_seen, readable
from maintenance.records.models import TEXT_FIELDS, Content, Record, RecordValues, RecordVersion


class Difference(NamedTuple):
    label: str
    seen: Any
    theirs: Any
    mine: Any


class Merge(NamedTuple):
    values: dict[str, Any]  # their changes, with mine on top
    differences: list[Difference]


def merge(record: Record, edition: int, typed: dict[str, Any]) -> Merge:
    """`typed` is a correction to the record as it was at `edition`."""
    seen = as_seen(record, edition)
    texts = {name: clean_name(typed[name]) for name in TEXT_FIELDS}
    unsaved = {name: Content(name=text) if text else None for name, text in texts.items()}
    mine = RecordVersion(**typed | unsaved)
    labels = [str(field.verbose_name) for field in RecordValues._meta.fields]
    shown = [[str(value) for value in readable(each).values()] for each in (seen, record, mine)]
    rows = dict(zip(record.values(), map(Difference, labels, *shown), strict=True))
    changed = {name for name, row in rows.items() if row.mine != row.seen}
    # A subgroup belongs to its team, so the two come from the same person.
    if changed & (crew := {"team", "subgroup"}):
        changed |= crew
    differences = [row for row in rows.values() if not row.seen == row.theirs == row.mine]
    if record.voided_at:
        differences.append(Difference(_("Status"), "—", _("Voided"), "—"))
    return Merge(record.values() | {name: typed[name] for name in changed}, differences)
