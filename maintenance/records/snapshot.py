"""A depot's records as arrays in this process, brought up to date before each use.

Forecasts need every fault's date, which no grouped query gives quickly.
"""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from django.db.models import Case, F, IntegerField, Q, QuerySet, When
from django.db.models.functions import Cast, Coalesce, Round
from numpy.typing import NDArray

from depots.models import Depot
from depots.toolkit.cache import Cache
from maintenance.records.changes import Changes, followed, in_table_order
from maintenance.records.columns import Columns, read_columns
from maintenance.records.models import IS_UNPLANNED, Record

NAMES = ("locomotive", "team", "component", "subgroup", "content", "level")
NO_HOURS = -1


@dataclass(frozen=True)
class Snapshot:
    """Columns in order of date, then entry.

    They are `id`, `day` (an ordinal), `centihours`, 0 or 1 for `fault` and `unplanned`, and an id
    or 0 for each of `NAMES`.
    """

    columns: Columns
    results: Cache = field(default_factory=Cache)  # of what was worked out from these columns

    def __len__(self) -> int:
        return len(self.columns["day"])

    def of_faults(self, name: str) -> NDArray[np.int32]:
        """A column, for the records with a fault."""
        rows = self.results.remember("faults", lambda: np.flatnonzero(self.columns["fault"] == 1))
        return self.results.remember(("faults", name), lambda: self.columns[name].take(rows))


def snapshot_of(depot: Depot) -> Snapshot:
    def read_all() -> Snapshot:
        columns = _read(in_table_order(depot))
        del columns["voided"]
        return Snapshot(columns)

    def catch_up(known: Snapshot, changes: Changes) -> Snapshot:
        return Snapshot(reduce(_replaced, map(_read, changes.current), known.columns))

    return followed(depot, "snapshot", read_all, catch_up)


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


def _read(records: QuerySet[Record]) -> Columns:
    def flag(condition: Q) -> Case:
        return Case(When(condition, then=1), default=0)

    numbers = {
        "id": F("pk"),
        "fault": flag(Q(fault=True)),
        "unplanned": flag(IS_UNPLANNED),
        "voided": flag(Q(voided_at__isnull=False)),
        "centihours": Coalesce(Cast(Round(F("hours") * 100), IntegerField()), NO_HOURS),
        **{name: Coalesce(name, 0, output_field=IntegerField()) for name in NAMES},
        "content": Coalesce("content", "symptom", 0, output_field=IntegerField()),
    }
    columns = read_columns(records, **numbers)
    order = _in_order(columns)
    return {name: column[order] for name, column in columns.items()}
