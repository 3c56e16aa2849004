"""A depot's records as arrays in this process, brought up to date before each use.

Forecasts need every fault's date, which no grouped query gives quickly. So the records are read
once; after that, only those added or corrected since. A merge or an undo reads them all again.
"""

import datetime as dt
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from django.db.models import Aggregate, Case, F, IntegerField, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, Round
from numpy.typing import NDArray

from depots.models import Depot
from maintenance.records.models import Form, Record, RecordVersion

T = TypeVar("T")
Columns = dict[str, NDArray[np.int32]]
# The id and time of the last row of a table that had been read, if there was one.
Mark = tuple[int, dt.datetime] | None

NAMES = ("locomotive", "team", "component", "subgroup", "content", "level")
NO_HOURS = -1
MOST_REMEMBERED = 48
MOST_CORRECTIONS = 500  # beyond which all records are read again
UNIX_EPOCH = dt.date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Snapshot:
    """Columns in order of date, then entry.

    They are `id`, `day` (an ordinal), `centihours`, 0 or 1 for `fault` and `scheduled`, and an id
    or 0 for each of `NAMES`.
    """

    columns: Columns
    revision: str
    rewrite_revision: str
    last_record: Mark
    last_version: Mark
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns["day"])

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once for this state of the records."""
        if (result := self._results.get(key)) is None:
            if len(self._results) >= MOST_REMEMBERED:
                self._results.clear()
            result = self._results[key] = compute()
        return result

    def of_faults(self, name: str) -> NDArray[np.int32]:
        """A column, for the records with a fault."""
        rows = self.remember("faults", lambda: np.flatnonzero(self.columns["fault"] == 1))
        return self.remember(("faults", name), lambda: self.columns[name].take(rows))


_snapshots: dict[int, Snapshot] = {}
_locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)


def snapshot_of(depot: Depot) -> Snapshot:
    with _locks[depot.pk]:
        # Revisions, then marks, then records: a write in between is at worst read twice.
        stored = Depot.objects.filter(pk=depot.pk).values_list("revision", "rewrite_revision")
        revision, rewrite_revision = stored.first() or (depot.revision, depot.rewrite_revision)
        known = _snapshots.get(depot.pk)
        if known and known.revision == revision:
            return known
        if known and not (known.rewrite_revision == rewrite_revision and _still_stands(known)):
            known = None
        record, version = (known.last_record, known.last_version) if known else (None, None)
        added = _after(record, Record.with_voided.all(), "depot", depot)
        changes = _after(version, RecordVersion.objects.all(), "record__depot", depot)
        record = added.values_list("pk", "created_at").last() or record
        version = changes.values_list("pk", "changed_at").last() or version

        corrected = list(changes.values_list("record", flat=True)[: MOST_CORRECTIONS + 1])
        if known and len(corrected) <= MOST_CORRECTIONS:
            columns = known.columns
            for records in (added, Record.with_voided.filter(pk__in=corrected)):
                columns = _replaced(columns, _read(records))
        else:
            columns = _read(_after(None, Record.objects.all(), "depot", depot))
            del columns["voided"]
        _snapshots[depot.pk] = Snapshot(columns, revision, rewrite_revision, record, version)
        return _snapshots[depot.pk]


def _after(mark: Mark, rows: QuerySet, owner: str, depot: Depot) -> QuerySet:
    # The sum hides the depot from the planner, which then walks the table by id, not by an index.
    rows = rows.alias(owner=Cast(owner, IntegerField()) + Value(0))
    return rows.filter(owner=depot.pk, pk__gt=mark[0] if mark else 0).order_by("pk")


def _still_stands(known: Snapshot) -> bool:
    """False if the last writes that it saw were rolled back, or lost to a restored backup."""
    return all(
        mark is None or rows.filter(pk=mark[0], **{time: mark[1]}).exists()
        for mark, rows, time in (
            (known.last_record, Record.with_voided, "created_at"),
            (known.last_version, RecordVersion.objects, "changed_at"),
        )
    )


def _replaced(old: Columns, new: Columns) -> Columns:
    """`old` with the records of `new` as they now stand, each in its place by date and id."""
    if not len(new["id"]):
        return old
    outdated = np.flatnonzero(old["id"] >= new["id"].min())
    outdated = outdated[np.isin(old["id"][outdated], new["id"])]
    new = {name: column[new["voided"] == 0] for name, column in new.items()}
    # Changes are mostly to recent records, so all but the tail is one plain copy.
    head = np.append(outdated, np.searchsorted(old["day"], new["day"])).min(initial=len(old["id"]))
    tail = {
        name: np.concatenate([np.delete(column[head:], outdated - head), new[name]])
        for name, column in old.items()
    }
    order = _in_order(tail)
    return {name: np.concatenate([old[name][:head], tail[name][order]]) for name in old}


def _in_order(columns: Columns) -> NDArray[np.intp]:
    return np.argsort(columns["day"].astype(np.int64) << 32 | columns["id"], kind="stable")


class Joined(Aggregate):
    """A whole column as one text: several times quicker to fetch and parse than its rows."""

    template = "STRING_AGG(CAST(%(expressions)s AS text), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **extra)


def _read(records: QuerySet[Record]) -> Columns:
    def flag(condition: Q) -> Case:
        return Case(When(condition, then=1), default=0)

    numbers = {
        "id": F("pk"),
        "fault": flag(Q(fault=True)),
        "scheduled": flag(Q(form=Form.SCHEDULED) | Q(level__isnull=False)),
        "voided": flag(Q(voided_at__isnull=False)),
        "centihours": Coalesce(Cast(Round(F("hours") * 100), IntegerField()), NO_HOURS),
        **{name: Coalesce(name, 0, output_field=IntegerField()) for name in NAMES},
    }
    texts = records.order_by().aggregate(
        dates=Joined("date"), **{f"all_{name}": Joined(number) for name, number in numbers.items()}
    )
    columns = {
        name: np.fromstring(texts[f"all_{name}"] or "", np.int32, sep=",") for name in numbers
    }
    dates = np.frombuffer(f"{texts['dates']},".encode() if texts["dates"] else b"", "S11")
    columns["day"] = dates.astype("S10").astype("datetime64[D]").astype(np.int32) + UNIX_EPOCH
    order = _in_order(columns)
    return {name: column[order] for name, column in columns.items()}
