"""Pairing a file's rows with stored records, as multisets. Plain arrays in and out."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
UNPAIRED = -1


def signatures(columns: Iterable[Ints]) -> Ints:
    """One small number for each distinct row of these columns. Exact: no hash can collide."""
    combined, span = np.zeros(1, np.int64), 1
    for column in columns:
        codes = column - column.min(initial=0)
        size = int(codes.max(initial=0)) + 1
        if size >= 2**31:
            codes, size = _renumber(column)
        if span * size >= 2**62:
            combined, span = _renumber(combined)
        combined, span = combined * size + codes, span * size
    return _renumber(combined)[0]


def pair(rows: Ints, stored: Ints, owners: Ints) -> Ints:
    """For each row, the record with the same signature, or UNPAIRED. No record is used twice.

    `owners` names the record behind each stored signature. A corrected record has several, and
    may stand for any one of them. As many rows as possible are paired, the earliest first.
    """
    _ids, owner_codes, counts = np.unique(owners, return_inverse=True, return_counts=True)
    plain = counts[owner_codes] == 1
    paired = _pair_in_order(rows, stored[plain], owners[plain])
    left = paired == UNPAIRED
    useful = ~plain & np.isin(stored, rows[left]) if not plain.all() else ~plain
    if useful.any():
        choice = _choose_signatures(rows[left], stored[useful], owners[useful])
        paired[left] = _pair_in_order(rows[left], *choice)
    return paired


def _pair_in_order(rows: Ints, stored: Ints, owners: Ints) -> Ints:
    """The n-th row of a signature gets that signature's n-th record."""
    paired = np.full(len(rows), UNPAIRED)
    if len(rows) and len(stored):
        size = int(max(rows.max(), stored.max())) + 1
        row_counts, stored_counts = (np.bincount(side, minlength=size) for side in (rows, stored))
        order = np.argsort(rows, kind="stable")
        signature = rows[order]
        rank = np.arange(len(rows)) - (row_counts.cumsum() - row_counts)[signature]
        found = rank < stored_counts[signature]
        position = (stored_counts.cumsum() - stored_counts)[signature] + rank
        paired[order[found]] = owners[np.argsort(stored, kind="stable")][position[found]]
    return paired


def _choose_signatures(rows: Ints, stored: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """One signature for each record, so that most rows are covered: a maximum flow.

    Choosing greedily could spend a record on a row that another record also covers, and so
    store a second copy of the row that only it covers.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    ids, owner_nodes = np.unique(owners, return_inverse=True)
    kinds, kind_nodes = np.unique(stored, return_inverse=True)
    source = len(ids) + len(kinds)
    sink = source + 1
    tails = [np.full(len(ids), source), owner_nodes, np.arange(len(ids), source)]
    heads = [np.arange(len(ids)), kind_nodes + len(ids), np.full(len(kinds), sink)]
    capacities = np.concatenate([np.ones(len(ids) + len(owners)), np.bincount(rows)[kinds]])
    edges = tuple(np.concatenate(ends).astype(np.int32) for ends in (tails, heads))
    graph = csr_array((capacities.astype(np.int32), edges), shape=(sink + 1, sink + 1))
    used = maximum_flow(graph, source, sink).flow[: len(ids), len(ids) : source] > 0
    owner_nodes, kind_nodes = used.nonzero()
    return kinds[kind_nodes], ids[owner_nodes]


def _renumber(values: Ints) -> tuple[Ints, int]:
    distinct, codes = np.unique(values, return_inverse=True)
    return codes, len(distinct)


def pair_loosely(
    rows: Mapping[str, Ints],
    stored: Mapping[str, Ints],
    unknown: Mapping[str, NDArray[np.bool_]],
    owners: Ints,
) -> Ints:
    """As `pair`, on codes by field, but a stored value that is `unknown` agrees with any.

    The records with the fewest unknown values choose first.
    """
    size = len(next(iter(rows.values())))
    paired, optional = np.full(size, UNPAIRED), list(unknown)

    def numbered(names: Iterable[str], left: Ints, free: Ints) -> list[Ints]:
        both = (np.append(rows[n][left], stored[n][free]).astype(np.int64) for n in names)
        return np.split(signatures(both), [len(left)])

    left, free = np.arange(size), np.arange(len(owners))
    ours, theirs = numbered(rows.keys() - unknown.keys(), left, free)
    left, free = left[np.isin(ours, theirs)], free[np.isin(theirs, ours)]
    patterns = np.zeros(len(free), np.int64)
    for bit, name in enumerate(optional):
        patterns |= unknown[name][free].astype(np.int64) << bit
    for pattern in sorted(np.unique(patterns).tolist(), key=int.bit_count):
        chosen = free[patterns == pattern]
        chosen, left = chosen[~np.isin(owners[chosen], paired)], left[paired[left] == UNPAIRED]
        names = rows.keys() - {name for bit, name in enumerate(optional) if pattern >> bit & 1}
        ours, theirs = numbered(names, left, chosen)
        paired[left] = pair(ours, theirs, owners[chosen])
    return paired
