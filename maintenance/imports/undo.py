"""Taking an import back."""

from collections.abc import Collection

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from maintenance.records.models import Record

from . import bulk, journal
from .kinds import KINDS
from .models import Batch, Trace
from .names import delete_unused_names, last_id

MOST_KEPT_NAMED = 1000


def undo_batch(access: Access, batch: Batch, chosen: Collection[int] | None = ()) -> None:
    """What people have corrected since stays, unless it is `chosen`; None chooses it all."""
    kind = KINDS[batch.kind]
    with access.writing(kind.role, batch), bulk.roomy_cache(last_id(Record)):
        batch.refresh_from_db()
        if batch.undone_at:
            raise Refusal(_("This import has already been undone."))
        kept = kind.undo(access, batch, chosen) + journal.take_back(access, batch)
        Trace.objects.filter(batch__in=batch.family()).delete()
        batch.family().update(undone_at=timezone.now(), undone_by=access.user)
        batch.refresh_from_db()
        batch.kept = [each._asdict() for each in kept[:MOST_KEPT_NAMED]]
        batch.save()
        delete_unused_names(access.depot)
        access.audit(gettext_noop("Undid an import"), batch)
        access.depot.touch()
