"""Rows that match no record, but have the ticket, locomotive and component of one."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Lower

from depots.models import Depot
from maintenance.records.models import Record, RecordVersion

from . import coding
from .coding import Coder
from .pairing import Ints, signatures
from .rows import Cells, Rows, take

TICKET_FIELDS = ("ticket", "locomotive", "component")
COMPARED_CLOSELY = 50  # rows of one ticket, locomotive and component
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def pair_by_ticket(
    depot: Depot, rows: Rows, coders: dict[str, Coder], left: Ints, spoken_for: Ints
) -> dict[int, int]:
    """For the rows `left`, the id of the record that each would change."""
    left = left[rows["ticket"].codes[left] != 0]
    if not len(left):
        return {}
    # No index has the ticket, and reading the table in order beats hopping about it from one.
    records = Record.objects.alias(unindexed=F("depot") + 0).filter(unindexed=depot.pk)
    versions = RecordVersion.objects.filter(record__depot=depot, record__voided_at=None)
    tickets = take(rows, left)["ticket"]
    ids, stored = coding.load(
        coders,
        (_with_tickets(records, tickets), "pk"),
        (_with_tickets(versions, tickets), "record"),
    )
    names = [name for name in TICKET_FIELDS if name in rows]
    groups = signatures(
        np.append(coders[name].row_codes[left], stored[name]).astype(np.int64) for name in names
    )
    row_groups, stored_groups = groups[: len(left)], groups[len(left) :]
    free = np.isin(stored_groups, row_groups) & ~np.isin(ids, spoken_for)
    members: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for at in np.flatnonzero(np.isin(row_groups, stored_groups[free])).tolist():
        members[row_groups[at]][0].append(int(left[at]))
    for at in np.flatnonzero(free).tolist():
        members[stored_groups[at]][1].append(at)

    def likeness(candidate: tuple[int, int]) -> int:
        row, at = candidate
        return sum(bool(coders[name].row_codes[row] == stored[name][at]) for name in rows)

    changes: dict[int, int] = {}
    taken: set[int] = set()
    for own_rows, own_records in members.values():
        candidates = list(zip(own_rows, own_records, strict=False))
        if 1 < max(len(own_rows), len(own_records)) <= COMPARED_CLOSELY:
            candidates = [(row, at) for row in own_rows for at in own_records]
            candidates.sort(key=likeness, reverse=True)
        for row, at in candidates:
            if row not in changes and ids[at] not in taken:
                changes[row] = int(ids[at])
                taken.add(changes[row])
    return changes


def _with_tickets(records: QuerySet[Any], tickets: Cells) -> QuerySet[Any]:
    used = tickets.used()
    if len(used) > coding.LISTED_IN_QUERY:
        return records.exclude(ticket="")
    # The database folds only plain letter case, so the other likely spellings are listed.
    spellings = {
        spelling
        for key, shown in ((tickets.keys[code], tickets.values[code]) for code in used)
        for spelling in (key, shown, key.translate(_FULL_WIDTH), key.upper().translate(_FULL_WIDTH))
    }
    return records.alias(folded=Lower("ticket")).filter(~Q(ticket=""), folded__in=spellings)
