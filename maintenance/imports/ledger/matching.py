"""Which of a file's rows are stored already, which are new, and which change a stored record."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from depots.models import Depot
from maintenance.imports.models import Batch
from maintenance.imports.source import Source
from maintenance.records.models import Record, RecordVersion
from maintenance.records.owners import OWNERS

from . import coding
from .coding import EMPTY, Codes
from .holding import held_by_relatives
from .misread import pair_misread
from .pairing import UNPAIRED, Ints, pair, pair_loosely, signatures
from .rows import Rows, take
from .tickets import pair_by_ticket

REQUIRED = ("date", "locomotive", "fault")
# These tell one repair from the next, so a gap in them is filled only if its file had no column.
TELLING = ("component", "content")


class Match(IntEnum):
    NEW = 0
    STORED = 1
    FILLS_IN = 2  # it has values that its record lacks
    MISREAD = 3
    CHANGE = 4  # it differs from the record of its ticket


@dataclass
class Matches:
    revision: str  # of the depot, when it was looked at
    kinds: NDArray[np.int8]
    records: Ints  # each row's, or UNPAIRED
    agrees: NDArray[np.bool_]  # with the record as it now stands
    owned: Any = np.False_  # by a work order, so that no file may update the record

    def left(self) -> Ints:
        return np.flatnonzero(self.kinds == Match.NEW)

    def settle(self, rows: Ints, records: Ints, kind: Match) -> None:
        found = records != UNPAIRED
        self.kinds[rows[found]], self.records[rows[found]] = kind, records[found]


def match_rows(depot: Depot, source: Source, rows: Rows, positions: Ints) -> Matches:
    """Only the fields in `rows` count. Earlier values and voided records match too."""
    revision = Depot.objects.filter(pk=depot.pk).values_list("revision", flat=True).first() or ""
    size = len(positions)
    matches = Matches(
        revision, np.zeros(size, np.int8), np.full(size, UNPAIRED), np.zeros(size, bool)
    )
    if not size or not Record.with_voided.filter(depot=depot.pk).exists():
        return matches
    coders = {name: coding.coder_of(depot, name, rows) for name in rows}
    ours = {name: coder.row_codes for name, coder in coders.items()}
    days = [rows["date"].values[code] for code in rows["date"].used()]
    owners, stored, standing = coding.load_days(depot, coders, days)
    standing_ids, others = (
        owners[:standing],
        held_by_relatives(depot.pk, source.digest, source.mends),
    )

    def spoken_for() -> Ints:
        return np.append(others, matches.records)

    numbers = signatures(np.append(ours[name], stored[name]).astype(np.int64) for name in rows)
    free = ~np.isin(owners, others)
    paired = pair(numbers[:size], numbers[size:][free], owners[free])
    matches.settle(np.arange(size), paired, Match.STORED)
    matches.agrees = paired != UNPAIRED
    if standing < len(owners):
        now = standing_ids * len(numbers) + numbers[size : size + standing]
        matches.agrees = np.isin(paired * len(numbers) + numbers[:size], now)

    if len(left := matches.left()):
        misread = pair_misread(depot, source, take(rows, left), positions[left], spoken_for())
        matches.settle(left, misread, Match.MISREAD)
    if len(left := matches.left()):
        free = ~np.isin(owners, spoken_for())
        theirs = {name: codes[free] for name, codes in stored.items()}
        unknown = _unknown(depot, theirs, owners[free])
        filling = pair_loosely({n: ours[n][left] for n in ours}, theirs, unknown, owners[free])
        matches.settle(left, filling, Match.FILLS_IN)
    _leave_settled_records(depot, matches)
    if "ticket" in rows and len(left := matches.left()):
        changes = pair_by_ticket(depot, rows, coders, left, spoken_for())
        matches.settle(np.array([*changes], int), np.array([*changes.values()], int), Match.CHANGE)
    if (matches.kinds > Match.STORED).any():
        owned = [pk for owner in OWNERS.values() for pk in owner.record_ids(depot)]
        matches.owned = np.isin(matches.records, owned)
    return matches


def _unknown(depot: Depot, stored: Codes, owners: Ints) -> dict[str, NDArray[np.bool_]]:
    unknown = {name: codes == EMPTY for name, codes in stored.items() if name not in REQUIRED}
    batches = Batch.objects.filter(depot=depot, kind="records", undone_at=None)
    for name in unknown.keys() & TELLING:
        lacked = np.zeros(len(owners), bool)
        for layout, ranges in (
            batches.values_list("layout", "id_ranges") if unknown[name].any() else ()
        ):
            if "record" in ranges and not layout["mapping"].get(name):
                lacked |= (ranges["record"][0] <= owners) & (owners <= ranges["record"][1])
        unknown[name] &= lacked
    return unknown


def _leave_settled_records(depot: Depot, matches: Matches) -> None:
    """An old file neither fills in what was voided, nor reads over what someone has corrected."""
    loose = np.isin(matches.kinds, [Match.FILLS_IN, Match.MISREAD])
    if loose.any():
        voided = Record.with_voided.filter(depot=depot, voided_at__isnull=False)
        corrected = RecordVersion.objects.filter(
            record__depot=depot, batch=None, action="corrected"
        )
        is_voided = np.isin(matches.records, list(voided.values_list("pk", flat=True)))
        is_corrected = np.isin(matches.records, list(corrected.values_list("record", flat=True)))
        matches.kinds[loose & is_corrected] = Match.FILLS_IN
        matches.kinds[loose & is_voided] = Match.STORED
