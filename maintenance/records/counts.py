"""Records grouped in SQL into the weighted rows that trees and paths are mined from."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from django.core.cache import cache
from django.db import connection
from django.db.models import Count, QuerySet

from depots.models import Depot
from maintenance.mining.grouping import Ints
from maintenance.records.selection import DIMENSIONS, Selection, select

T = TypeVar("T")

COLUMNS = {**{name: name for name in DIMENSIONS}, "model": "locomotive__model"}
# Grouping in the order of the record_by_path index lets the database count without sorting.
_INDEX_ORDER = ("component", "team", "subgroup", "fault", "content", "model", "level")
_IDS_PER_QUERY = 900


@dataclass(frozen=True)
class Counts:
    """Codes number each attribute's values in name order, with "unassigned" last."""

    attributes: tuple[str, ...]
    codes: Ints  # (rows, attributes)
    is_fault: Ints  # (rows,)
    weights: Ints  # (rows,)
    ids: list[list[int | None]]  # by attribute, then by code
    names: list[list[str | None]]

    @property
    def records(self) -> int:
        return int(self.weights.sum())

    @property
    def faults(self) -> int:
        return int(self.weights @ self.is_fault)


def until_changed(depot: Depot, key: Any, compute: Callable[[], T]) -> T:
    """`compute()`, remembered until the depot's records or names next change."""
    digest = hashlib.sha256(repr(key).encode()).hexdigest()
    return cache.get_or_set(f"{depot.pk}:{depot.revision}:{digest}", compute, 3600)  # type: ignore[return-value]


def count_records(depot: Depot, selection: Selection, attributes: Sequence[str]) -> Counts:
    key = ("counts", sorted(selection.items()), tuple(attributes))
    return until_changed(depot, key, lambda: _count(depot, selection, tuple(attributes)))


def in_index_order(fields: Iterable[str]) -> list[str]:
    return sorted(set(fields), key=_INDEX_ORDER.index)


def grouped(records: QuerySet, fields: Sequence[str], **totals: Any) -> Ints:
    """One row of integers per group: its `fields`, with 0 for null, then its totals."""
    query = records.values_list(*(COLUMNS.get(name, name) for name in fields)).annotate(**totals)
    # The ORM's per-row conversions would take longer than the counting.
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        table = np.array(cursor.fetchall(), dtype=float).reshape(-1, len(fields) + len(totals))
    return np.nan_to_num(table).astype(np.int64)


def names_of(attribute: str, ids: Iterable[int]) -> dict[int, str]:
    wanted = sorted(set(ids))
    names: dict[int, str] = {}
    for start in range(0, len(wanted), _IDS_PER_QUERY):
        batch = DIMENSIONS[attribute].objects.filter(pk__in=wanted[start : start + _IDS_PER_QUERY])
        names.update(batch.order_by().values_list("pk", "name"))
    return names


def _count(depot: Depot, selection: Selection, attributes: tuple[str, ...]) -> Counts:
    fields = in_index_order([*attributes, "fault"])
    table = grouped(select(depot, selection, by_path=True), fields, n=Count("*"))
    codes = np.empty((len(table), len(attributes)), dtype=np.int32)
    ids, names = [], []
    for position, attribute in enumerate(attributes):
        distinct, place = np.unique(table[:, fields.index(attribute)], return_inverse=True)
        pks = distinct.tolist()
        known = names_of(attribute, pks)
        order = sorted(range(len(pks)), key=lambda i: (not pks[i], known.get(pks[i], "")))
        codes[:, position] = np.argsort(order)[place]
        ids.append([pks[i] or None for i in order])
        names.append([known.get(pks[i]) for i in order])
    is_fault = table[:, fields.index("fault")].astype(np.int8)
    return Counts(attributes, codes, is_fault, table[:, -1].copy(), ids, names)
