"""The records that an import holds: those that it added, and those that it found stored."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from maintenance.imports.models import Batch, Trace
from maintenance.records.models import Record

from .pairing import Ints

TABLE = "records"


class Holding(NamedTuple):
    batch: Batch
    ids: Ints
    agreed: Ints  # those whose values were then the file's own


def note_held(batch: Batch, ids: Ints, agrees: np.ndarray) -> None:
    # Ids mostly run on, so their differences compress to almost nothing.
    signed = np.sort(np.where(agrees, ids, -ids)).astype("<i8")
    data = zlib.compress(np.diff(signed, prepend=0).astype("<i8").tobytes(), 1)
    Trace.objects.create(batch=batch, table=TABLE, data=data)


def holdings(batches: QuerySet[Batch]) -> Iterator[Holding]:
    """Oldest first."""
    traces = Trace.objects.filter(batch__in=batches, table=TABLE).select_related("batch")
    for trace in traces.order_by("pk").iterator(chunk_size=20):
        signed = np.frombuffer(zlib.decompress(trace.data), "<i8").cumsum()
        yield Holding(trace.batch, abs(signed), signed[signed > 0])


def held_by_relatives(depot_id: int | None, digest: str, mends: str) -> Ints:
    """A file and its corrected bad rows are different rows, however alike they are."""
    standing = Batch.objects.filter(depot=depot_id, kind=TABLE, undone_at=None).exclude(digest="")
    links = set(standing.values_list("digest", "mends"))
    relatives: set[str] = set()
    for found, steps in (({mends}, links), ({digest}, {link[::-1] for link in links})):
        while more := {to for start, to in steps if start in found} - found:
            found |= more
        relatives |= found
    batches = standing.filter(digest__in=relatives - {digest, ""})
    return np.concatenate([np.zeros(0, np.int64), *(each.ids for each in holdings(batches))])


def records_of(batch: Batch) -> QuerySet[Record]:
    """Those that are the import's own, voided ones too. The id range spares a search."""
    ends = batch.id_ranges.get("record", (0, 0))
    return Record.with_voided.filter(pk__range=ends, batch=batch.number)
