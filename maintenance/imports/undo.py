"""Taking an import back."""

from collections.abc import Iterator
from typing import Any

from django.db.models import ProtectedError, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from depots.references import references
from maintenance.records.models import Record, RecordVersion

from . import bulk
from .models import Batch

# Records have no index on their names, so the database reads them all for each name deleted.
MOST_ROWS_READ = 100_000_000


def undo_batch(access: Access, batch: Batch) -> None:
    """Remove its records and unused names, and take back updates that nobody has built on."""
    with access.writing(Role.DISPATCHER, batch), bulk.roomy_cache():
        batch.refresh_from_db()
        if batch.undone_at:
            raise Refusal(_("This import has already been undone."))
        _revert_updates(batch)
        _delete_records(batch.records())
        _delete_unused_names(batch)
        batch.undone_at, batch.undone_by = timezone.now(), access.user
        batch.save()
        access.audit(gettext_noop("Undid an import"), batch)
        access.depot.touch()


def _revert_updates(batch: Batch) -> None:
    for version in RecordVersion.objects.in_bulk(batch.version_ids).values():
        record = version.record
        if record.versions.latest("pk") == version:
            Record.with_voided.filter(pk=record.pk).update(
                edition=record.edition + 1, **version.values()
            )
            # Otherwise the file's values would count as stored, and never be offered again.
            version.delete()


def _delete_records(records: QuerySet[Record]) -> None:
    try:
        for ids in _ids_in_use(Record):
            records.filter(pk__in=ids).delete()
    except ProtectedError:
        raise Refusal(_("Other data depends on records of this import.")) from None
    # Nothing points at the rest, so Django need not load each one to find that out.
    records._raw_delete(records.db)


def _delete_unused_names(batch: Batch) -> None:
    stored = Record.with_voided.count()
    for names in reversed(batch.created_names().values()):
        if not names.exists():
            continue
        untouched = {
            field.name: field.get_default()
            for field in names.model._meta.concrete_fields
            if field.name not in ("id", "depot", "name", "key", "team")
        }
        unused = names.filter(**untouched)
        for ids in _ids_in_use(names.model):
            unused = unused.exclude(pk__in=ids)
        if unused.count() * stored <= MOST_ROWS_READ:
            unused._raw_delete(unused.db)


def _ids_in_use(model: Any) -> Iterator[QuerySet[Any]]:
    """For each foreign key to the model, the ids that it holds."""
    for referring, name in references(model):
        yield referring._base_manager.exclude(**{name: None}).values(name)
