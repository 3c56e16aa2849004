"""Every write to single records. Values are keyed by `VALUE_FIELDS`, with names as instances."""

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Named, Role
from depots.names import clean_name, name_key
from depots.toolkit.dates import EARLIEST_DATE
from maintenance.records.models import (
    MAX_COST,
    MAX_HOURS,
    TEXT_FIELDS,
    TICKET_LENGTH,
    Content,
    Record,
    RecordVersion,
)
from maintenance.records.owners import OWNERS, owner_of

Values = Mapping[str, Any]

DUPLICATES_SHARE = ("date", "locomotive", "component", "fault")


class Conflict(Refusal):
    """Someone else has changed the record since it was read."""


def add_records(access: Access, rows: Iterable[Values]) -> list[Record]:
    """Store all of the rows or none. `TEXT_FIELDS` may be text."""
    depot = access.depot
    with access.writing(Role.STAFF, only_records=True):
        records = [
            Record(depot=depot, created_by=access.user, **_resolved(depot, row)) for row in rows
        ]
        for place, record in enumerate(records, start=1):
            try:
                _check(record, depot)
            except Refusal as refusal:
                raise Refusal(f"#{place}: {refusal}" if len(records) > 1 else refusal) from None
        Record.objects.bulk_create(records, batch_size=500)
        depot.touch(only_added=True)
    return records


def add_record(access: Access, values: Values) -> Record:
    return add_records(access, [values])[0]


def correct_record(
    access: Access, record: Record, changes: Values, reason: str = "", *, by_owner: bool = False
) -> Record:
    """Refused if the stored record has changed since `record.edition`.

    The order that wrote it follows, unless that is what makes the change, `by_owner`.
    """
    depot = access.depot
    with access.writing(Role.STAFF, record, only_records=True):
        stored = _unchanged(record)
        if stored.voided_at:
            raise Refusal(_("This record is voided. Reinstate it first."))
        before = stored.values()
        respelt = [said for n in TEXT_FIELDS if (said := _respell(before[n], changes.get(n)))]
        reason = " · ".join(filter(None, [reason, *respelt]))
        for name, value in _resolved(depot, changes).items():
            setattr(stored, name, value)
        if respelt or stored.values() != before:
            _check(stored, depot)
            _save_change(access, stored, RecordVersion.Action.CORRECTED, before, reason, by_owner)
            if not by_owner and owner_of(stored):
                changed = {name for name, now in stored.values().items() if now != before[name]}
                with access.writing(Role.STAFF):
                    for owner in OWNERS.values():
                        owner.follow(access, stored, changed, reason)
                stored.refresh_from_db()
    return stored


def void_record(access: Access, record: Record, reason: str, *, by_owner: bool = False) -> Record:
    if not reason.strip():
        raise Refusal(_("Give a reason for voiding the record."))
    return _set_voided(access, record, timezone.now(), reason.strip(), by_owner)


def reinstate_record(access: Access, record: Record, *, by_owner: bool = False) -> Record:
    return _set_voided(access, record, None, "", by_owner)


def likely_duplicates(depot: Depot, values: Values) -> QuerySet[Record]:
    same = {name: values.get(name) for name in DUPLICATES_SHARE}
    return Record.objects.filter(depot=depot, **same)


_AUDITED = {
    RecordVersion.Action.CORRECTED: gettext_noop("Corrected a record"),
    RecordVersion.Action.VOIDED: gettext_noop("Voided a record"),
    RecordVersion.Action.REINSTATED: gettext_noop("Reinstated a record"),
}


def _set_voided(
    access: Access, record: Record, at: dt.datetime | None, reason: str, by_owner: bool
) -> Record:
    with access.writing(Role.STAFF, record, only_records=True):
        stored = _unchanged(record)
        if bool(stored.voided_at) != bool(at):
            if not by_owner and (owner := owner_of(stored)):
                raise Refusal(
                    _(
                        "This record stands or falls with %s. On that order, cancel it, take off "
                        "the line, or take back its cancellation."
                    )
                    % owner
                )
            stored.voided_at = at
            action = RecordVersion.Action.VOIDED if at else RecordVersion.Action.REINSTATED
            _save_change(access, stored, action, stored.values(), reason, by_owner)
    return stored


def _unchanged(record: Record) -> Record:
    stored = Record.with_voided.filter(pk=record.pk, edition=record.edition).first()
    if stored is None:
        raise Conflict(_("Someone changed this record meanwhile, so nothing was saved."))
    stored.depot = record.depot
    return stored


def _save_change(
    access: Access,
    record: Record,
    action: RecordVersion.Action,
    before: Values,
    reason: str,
    by_owner: bool,
) -> None:
    RecordVersion.objects.create(
        record=record, action=action, reason=reason, changed_by=access.user, **before
    )
    record.edition += 1
    record.save()
    if not by_owner:  # which has its own trail
        access.audit(_AUDITED[action], record)
    access.depot.touch(only_added=True)


def _resolved(depot: Depot, values: Values) -> dict[str, Any]:
    resolved = dict(values)
    for name in TEXT_FIELDS:
        if isinstance(resolved.get(name), str):
            resolved[name] = Content.objects.obtain(depot, resolved[name])
    return resolved


def _respell(content: Content | None, typed: Any) -> str:
    """A text is stored once in any letter case, so a new spelling reaches all of its records."""
    if not (content and isinstance(typed, str)):
        return ""
    old, new = content.name, clean_name(typed)
    if name_key(new) != content.key or new == old:
        return ""
    content.name = new
    content.save()
    return f"{old} → {new}"


def _check(record: Record, depot: Depot) -> None:
    if record.date > depot.today():
        raise Refusal(_("The date %s is in the future.") % record.date)
    if record.date < EARLIEST_DATE:
        raise Refusal(_("The date %s is too long ago to be right.") % record.date)
    if any(isinstance(v, Named) and v.depot_id != depot.pk for v in record.values().values()):
        raise Refusal(_("A record can use only its own depot's names."))
    if record.subgroup and record.subgroup.team_id != record.team_id:
        raise Refusal(_("The subgroup “%s” belongs to another team.") % record.subgroup)
    if record.hours is not None and not 0 <= record.hours <= MAX_HOURS:
        raise Refusal(_("Labour hours must be between 0 and %d.") % MAX_HOURS)
    if record.cost is not None and abs(record.cost) > MAX_COST:
        raise Refusal(_("A cost can be at most %s.") % f"{MAX_COST:,}")
    if len(record.ticket) > TICKET_LENGTH:
        raise Refusal(_("A ticket number has at most %d characters.") % TICKET_LENGTH)
