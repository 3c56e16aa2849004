"""Records grouped in SQL into the weighted rows that trees and paths are mined from."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import connection
from django.db.models import Count, Q, QuerySet

from depots.models import Depot
from depots.toolkit.cache import until_records_change
from maintenance.mining.grouping import Ints
from maintenance.records.changes import Changes, followed
from maintenance.records.selection import DIMENSIONS, Selection, narrow, select

COLUMNS = {**{name: name for name in DIMENSIONS}, "model": "locomotive__model", "fault": "fault"}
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


def count_records(depot: Depot, selection: Selection, attributes: Sequence[str]) -> Counts:
    key = ("counts", frozenset(selection.items()), tuple(attributes))
    return until_records_change(depot, key, lambda: _count(depot, selection, tuple(attributes)))


def count_faults(depot: Depot, selection: Selection) -> int:
    return int(tally(depot, {**selection, "fault": True}, ["fault"])[:, -1].sum())


def in_index_order(fields: Iterable[str]) -> list[str]:
    return sorted(set(fields), key=_INDEX_ORDER.index)


def tally(
    depot: Depot, selection: Selection, fields: Sequence[str], since: Sequence[dt.date] = ()
) -> Ints:
    """A row for each group, in order: its `fields` with 0 for null, then how many records it has.

    Further columns count its records from each day in `since`.
    """
    totals = {f"since{n}": Count("date", filter=Q(date__gte=day)) for n, day in enumerate(since)}

    def grouped(records: QuerySet, sign: int = 1) -> Ints:
        columns = [COLUMNS[name] for name in fields]
        if at := "content" in fields and fields.index("content") + 1:
            # Grouping by COALESCE would leave the index's order, so the two are joined afterwards.
            columns.insert(at, "symptom")
        query = records.order_by().values_list(*columns).annotate(n=Count("*"), **totals)
        # The ORM's per-row conversions would take longer than the counting.
        with connection.cursor() as cursor:
            cursor.execute(*query.query.sql_with_params())
            rows = np.array(cursor.fetchall(), float).reshape(-1, len(columns) + 1 + len(since))
        table = np.nan_to_num(rows).astype(np.int64)
        if at:
            table[:, at - 1] = np.where(table[:, at - 1], table[:, at - 1], table[:, at])
            table = np.delete(table, at, axis=1)
        table[:, len(fields) :] *= sign
        return table

    def read_all() -> Ints:
        records = select(depot, selection, by_path=set(fields) != {"fault"})
        return _summed([grouped(records)], len(fields))

    def catch_up(known: Ints, changes: Changes) -> Ints:
        standing = [records.filter(voided_at=None) for records in changes.current]
        parts = [
            grouped(narrow(rows, depot, selection, scan=True), sign)
            for queries, sign in ((standing, 1), (changes.former, -1))
            for rows in queries
        ]
        return _summed([known, *parts], len(fields)) if any(map(len, parts)) else known

    key = ("tally", frozenset(selection.items()), tuple(fields), tuple(since))
    return followed(depot, key, read_all, catch_up)


def rows_starting(table: Ints, ids: Sequence[int]) -> Ints:
    """The rows of a tally whose first fields are `ids`."""
    for column, pk in enumerate(ids):
        first, last = np.searchsorted(table[:, column], [pk, pk + 1])
        table = table[first:last]
    return table


def _summed(tables: Sequence[Ints], width: int) -> Ints:
    """One sorted row for each value of the first `width` columns that has any records left."""
    table = np.concatenate(tables)
    # As big-endian bytes, whole rows compare in one step; a stable sort is quick on sorted ones.
    keys = table[:, :width].astype(">u4", order="C").view(f"S{4 * width}").ravel()
    order = np.argsort(keys, kind="stable")
    table, keys = table[order], keys[order]
    starts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    summed = table[starts]
    summed[:, width:] = np.add.reduceat(table[:, width:], starts)
    return summed[summed[:, width] > 0]


def names_of(attribute: str, ids: Iterable[int]) -> dict[int, str]:
    wanted = sorted(set(ids))
    names: dict[int, str] = {}
    for start in range(0, len(wanted), _IDS_PER_QUERY):
        batch = DIMENSIONS[attribute].objects.filter(pk__in=wanted[start : start + _IDS_PER_QUERY])
        names.update(batch.order_by().values_list("pk", "name"))
    return names


def _count(depot: Depot, selection: Selection, attributes: tuple[str, ...]) -> Counts:
    fields = in_index_order([*attributes, "fault"])
    table = tally(depot, selection, fields)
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
