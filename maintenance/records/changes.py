"""Keeping a value that is made from a depot's records up to date, without reading them all again.

Records are only added, and each change to one adds a version that holds its former values. So the
rows after the last ids seen say all that happened. A merge or an undo changes the depot's
`rewrite_revision` instead, and then everything is read again.
"""

import datetime as dt
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.models import IntegerField, QuerySet, Value
from django.db.models.functions import Cast

from depots.models import Depot
from depots.toolkit.cache import cache
from maintenance.records.models import Record, RecordVersion

T = TypeVar("T")
# The id and time of the last row of a table that had been read, if there was one.
LastRow = tuple[int, dt.datetime] | None

MOST_VERSIONS = 500  # beyond which all records are read again


class Changes(NamedTuple):
    current: list[QuerySet[Record]]  # those added or changed, as they now are, voided ones too
    former: list[QuerySet[RecordVersion]]  # the changed ones that had been standing, as they were


class _Followed(NamedTuple):
    value: Any
    revision: str
    rewrite_revision: str
    last_record: LastRow
    last_version: LastRow

    @property
    def nbytes(self) -> int:
        return getattr(self.value, "nbytes", 0)


def followed(
    depot: Depot, key: Hashable, read_all: Callable[[], T], catch_up: Callable[[T, Changes], T]
) -> T:
    """What `read_all()` would give now."""

    def update(known: _Followed | None) -> _Followed:
        with _one_moment():
            stored = Depot.objects.filter(pk=depot.pk).values_list("revision", "rewrite_revision")
            revision, rewrite_revision = stored.first() or ("", "")
            if known and known.revision == revision:
                return known
            if known and not (known.rewrite_revision == rewrite_revision and _still_stands(known)):
                known = None
            record, version = (known.last_record, known.last_version) if known else (None, None)
            added = _after(record, Record.with_voided.all(), "depot", depot)
            versions = _after(version, RecordVersion.objects.all(), "record__depot", depot)
            newest_record = added.values_list("pk", "created_at").last()
            newest_version = versions.values_list("pk", "changed_at").last()
            changes = None
            if known:
                changes = _changes(versions, record) if newest_version else Changes([], [])
            if known and changes:
                changes.current.extend([added] if newest_record else [])
                value = catch_up(known.value, changes)
            else:
                value = read_all()
        last_rows = newest_record or record, newest_version or version
        return _Followed(value, revision, rewrite_revision, *last_rows)

    return cache.keep((depot.pk, key), update).value


def in_table_order(depot: Depot) -> QuerySet[Record]:
    """All the standing records, for reading every column of them."""
    return _after(None, Record.objects.all(), "depot", depot)


def _changes(versions: QuerySet[RecordVersion], last_record: LastRow) -> Changes | None:
    """To the records that were known. None if they are too many to be worth it."""
    rows = list(versions.values_list("record", "pk", "action")[: MOST_VERSIONS + 1])
    if len(rows) > MOST_VERSIONS:
        return None
    last = last_record[0] if last_record else 0
    earliest = {record: (pk, action) for record, pk, action in reversed(rows) if record <= last}
    stood = [pk for pk, action in earliest.values() if action != RecordVersion.Action.REINSTATED]
    return Changes(
        [Record.with_voided.filter(pk__in=list(earliest))] if earliest else [],
        [RecordVersion.objects.filter(pk__in=stood)] if stood else [],
    )


def _after(last: LastRow, rows: QuerySet, owner: str, depot: Depot) -> QuerySet:
    # The sum hides the depot from the planner, which then walks the table by id, not by an index.
    rows = rows.alias(owner=Cast(owner, IntegerField()) + Value(0))
    return rows.filter(owner=depot.pk, pk__gt=last[0] if last else 0).order_by("pk")


def _still_stands(known: _Followed) -> bool:
    """False if the last writes that it saw were rolled back, or lost to a restored backup."""
    return all(
        last is None or rows.filter(pk=last[0], **{time: last[1]}).exists()
        for last, rows, time in (
            (known.last_record, Record.with_voided, "created_at"),
            (known.last_version, RecordVersion.objects, "changed_at"),
        )
    )


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query inside sees the same data, or a save in between would be counted twice."""
    if connection.in_atomic_block:
        yield  # a write, which holds the depot's lock
        return
    # Not `atomic`, which on SQLite would wait for the write lock.
    isolation = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
