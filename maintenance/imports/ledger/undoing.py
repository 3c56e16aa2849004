"""Taking back an import's records and updates. What a later import also holds passes to it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
from django.db.models import ProtectedError, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.references import references
from maintenance.imports import bulk
from maintenance.imports.kinds import Kept
from maintenance.imports.models import Batch
from maintenance.records.models import VALUE_FIELDS, Record, RecordVersion

from .holding import holdings, records_of
from .storing import UPDATE_ROWS, Values, differences, rewrite_records, stored_values

MOST_NAMED = 900  # fewer than the fields that Django takes from one form
BY_PEOPLE = RecordVersion.objects.filter(batch=None, action=RecordVersion.Action.CORRECTED)


def later_imports(batch: Batch) -> QuerySet[Batch]:
    standing = Batch.objects.filter(depot=batch.depot_id, kind=batch.kind, undone_at=None)
    return standing.filter(pk__gt=batch.pk).exclude(joined=batch)


def corrected_records(batch: Batch) -> list[Kept]:
    """Of those that its undo would remove."""
    ids = np.array(_corrected(batch).values_list("pk", flat=True), np.int64)
    for holding in holdings(later_imports(batch)) if len(ids) else ():
        ids = ids[~np.isin(ids, holding.ids)]
    return _named(ids.tolist())


def undo_records(batch: Batch, chosen: Collection[int] | None) -> list[Kept]:
    built_on = list(_revert_updates(batch))
    _hand_over(batch)
    corrected = _corrected(batch).values_list("pk", flat=True)
    kept = [] if chosen is None else sorted(set(corrected) - set(chosen))
    for part in bulk.chunks(chosen or (), UPDATE_ROWS):
        _delete(records_of(batch).filter(pk__in=part))
    _delete(records_of(batch).exclude(pk__in=corrected) if kept else records_of(batch))
    return _named([*kept, *built_on])


def _corrected(batch: Batch) -> QuerySet[Record]:
    return records_of(batch).filter(voided_at=None, pk__in=BY_PEOPLE.values("record"))


def _named(ids: list[int]) -> list[Kept]:
    records = Record.with_voided.select_related("locomotive", "component")
    return [
        Kept(
            pk,
            f"{record} {record.component or ''}".strip(),
            reverse("records:detail", args=[record.depot_id, pk]),
        )
        for pk, record in sorted(records.in_bulk(ids[:MOST_NAMED]).items())
    ]


def _hand_over(batch: Batch) -> None:
    ids = None
    for holding in holdings(later_imports(batch)):
        if ids is None:
            ids = np.fromiter(records_of(batch).values_list("pk", flat=True), np.int64)
        is_held = np.isin(ids, holding.ids)
        passed, ids = ids[is_held], ids[~is_held]
        if len(passed):
            heir = Batch.objects.get(pk=holding.batch.number)
            for part in bulk.chunks(passed.tolist(), 20 * UPDATE_ROWS):
                Record.with_voided.filter(pk__in=part).update(batch=heir.pk)
            heir.cover("record", (passed.min(), passed.max()))
            heir.added, moving = heir.added + len(passed), len(passed)
            for count in ("already_stored", "unconfirmed", "updated"):
                moved = min(moving, getattr(heir, count))
                setattr(heir, count, getattr(heir, count) - moved)
                moving -= moved
            heir.save()


def _revert_updates(batch: Batch) -> Iterator[int]:
    """Yields the records that stay as they are, because someone has corrected them since."""
    own = RecordVersion.objects.filter(batch=batch.pk, record__depot=batch.depot_id)
    ids = np.unique(np.array(own.values_list("record", flat=True), np.int64))
    heirs = [
        (holding.batch, set(ids[np.isin(ids, holding.agreed)].tolist()))
        for holding in (holdings(later_imports(batch)) if len(ids) else ())
    ]
    for part in bulk.chunks(ids.tolist(), UPDATE_ROWS):
        records = stored_values(Record.with_voided.filter(pk__in=part), "edition")
        versions = RecordVersion.objects.filter(record__in=part).order_by("pk")
        histories = defaultdict(list)
        for pk, version in stored_values(versions, "record", "batch", "action").items():
            histories[version["record"]].append(version | {"pk": pk})
        spent, changed = set(), []
        for pk, history in histories.items():
            holders = [heir for heir, agreed in heirs if pk in agreed]
            for at in reversed(
                [at for at, each in enumerate(history) if each["batch"] == batch.pk]
            ):
                version, later = history[at], history[at + 1 :]
                if any(each["action"] == "corrected" and not each["batch"] for each in later):
                    yield pk
                    break
                version["batch"] = _revert(version, [*later, records[pk]], holders)
                changed += [version, *later]
                if not version["batch"]:
                    # Otherwise the file's values would count as stored, and never be offered again.
                    spent.add(history.pop(at)["pk"])
        RecordVersion.objects.filter(pk__in=spent).delete()
        names = [*VALUE_FIELDS, "batch"]
        rows = [
            [*(each[n] for n in names), each["pk"]] for each in changed if each["pk"] not in spent
        ]
        bulk.update(RecordVersion, names, rows)
        rewrite_records(records)


def _revert(version: Values, later: list[Values], holders: list[Batch]) -> int | None:
    """Put back the fields that no later import holds. Returns the import that has the others."""
    heirs = []
    for name in list(differences(version, later[0])):
        fields = {"work_class": ("class", "level"), "subgroup": ("subgroup", "team")}.get(
            name, [name]
        )
        holding = [each for each in holders if any(map(each.layout["mapping"].get, fields))]
        heirs += [each.number for each in holding[:1]]
        written = later[0][name]
        for state in later if not holding else ():
            if state[name] == written:
                state[name] = version[name]
    return min(heirs, default=None)


def _delete(records: QuerySet[Record]) -> None:
    try:
        for model, name in references(Record):
            records.filter(pk__in=model._base_manager.exclude(**{name: None}).values(name)).delete()
    except ProtectedError:
        raise Refusal(_("Other data depends on records of this import.")) from None
    # Nothing points at the rest, so Django need not load each one to find that out.
    records._raw_delete(records.db)
