"""A depot's records as arrays in this process, brought up to date before each use.

Forecasts need every fault's date, which no grouped query gives quickly. So the records are read
once; after that, only those added since. A correction or a merge reads them all again.
"""

import datetime as dt
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from django.db.models import Aggregate, F, IntegerField, Max, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce, Round
from numpy.typing import NDArray

from depots.models import Depot
from maintenance.records.models import Record

T = TypeVar("T")
Columns = dict[str, NDArray[np.int32]]

NAMES = ("locomotive", "team", "component", "subgroup", "content", "level")
NO_HOURS = -1
MOST_REMEMBERED = 48
UNIX_EPOCH = dt.date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Snapshot:
    """Columns in order of date, then entry.

    They are `day` (an ordinal), `fault`, `centihours`, and an id or 0 for each of `NAMES`.
    """

    columns: Columns
    revision: str
    rewrite_revision: str
    newest: tuple[int, dt.datetime] | None  # the id and entry time of the last record read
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
        # Read before the records: a write in between then only causes one more catch-up.
        stored = Depot.objects.filter(pk=depot.pk).values_list("revision", "rewrite_revision")
        revision, rewrite_revision = stored.first() or (depot.revision, depot.rewrite_revision)
        known = _snapshots.get(depot.pk)
        if known and known.revision == revision:
            return known
        if known and known.rewrite_revision == rewrite_revision and _still_stands(known):
            assert known.newest
            added, newest = _read(depot, after=known.newest[0])
            places = np.searchsorted(known.columns["day"], added["day"], side="right")
            columns = {
                name: _insert(old, places, added[name]) for name, old in known.columns.items()
            }
            newest = newest or known.newest
        else:
            columns, newest = _read(depot, after=0)
        _snapshots[depot.pk] = Snapshot(columns, revision, rewrite_revision, newest)
        return _snapshots[depot.pk]


def _still_stands(known: Snapshot) -> bool:
    """False if its last records were rolled back, or lost to a restored backup."""
    if known.newest is None:
        return False
    return Record.objects.filter(pk=known.newest[0], created_at=known.newest[1]).exists()


def _insert(old: NDArray[np.int32], places: Any, new: NDArray[np.int32]) -> NDArray[np.int32]:
    # New records are mostly recent, so all but the tail is one plain copy.
    head = places.min(initial=len(old))
    return np.concatenate([old[:head], np.insert(old[head:], places - head, new)])


class Joined(Aggregate):
    """A whole column as one text: several times quicker to fetch and parse than its rows."""

    template = "STRING_AGG(CAST(%(expressions)s AS text), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **extra)


def _read(depot: Depot, after: int) -> tuple[Columns, tuple[int, dt.datetime] | None]:
    # The sum hides the depot from the planner, which then walks the table by id, not by an index.
    records: QuerySet[Record] = Record.objects.alias(owner=F("depot_id") + Value(0)).filter(
        owner=depot.pk, pk__gt=after
    )
    numbers = {
        "id": F("pk"),
        "fault": Cast("fault", IntegerField()),
        "centihours": Coalesce(Cast(Round(F("hours") * 100), IntegerField()), NO_HOURS),
        **{name: Coalesce(name, 0, output_field=IntegerField()) for name in NAMES},
    }
    texts = records.aggregate(
        dates=Joined("date"),
        last=Max("pk"),
        **{f"all_{name}": Joined(number) for name, number in numbers.items()},
    )
    columns = {
        name: np.fromstring(texts[f"all_{name}"] or "", np.int64, sep=",") for name in numbers
    }
    dates = np.frombuffer(f"{texts['dates']},".encode() if texts["dates"] else b"", "S11")
    columns["day"] = dates.astype("S10").astype("datetime64[D]").astype(np.int64) + UNIX_EPOCH
    order = np.lexsort((columns.pop("id"), columns["day"]))
    newest = Record.with_voided.filter(pk=texts["last"]).values_list("pk", "created_at").first()
    return {name: column.astype(np.int32)[order] for name, column in columns.items()}, newest
