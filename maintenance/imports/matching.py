"""Which of a file's rows are stored already, which are new, and which change a stored record."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import CharField, F, Q, QuerySet
from django.db.models.functions import Cast, Lower
from numpy.typing import NDArray

from depots.models import Depot, Subgroup
from depots.names import name_key
from maintenance.records.models import Record, RecordVersion
from maintenance.tabular.table import factorize

from . import bulk, naming
from .fields import NAME_FIELDS
from .pairing import UNPAIRED, Ints, pair, signatures
from .rows import Cells, Rows, take

TICKET_FIELDS = ("ticket", "locomotive", "component")
ABSENT = -1  # the code of a stored value that the file does not have
LISTED_IN_QUERY = 2000  # more values than this are filtered here rather than by the database
COMPARED_CLOSELY = 50  # rows of one ticket, locomotive and component
REMEMBERED = 100_000  # values per field; tickets seldom repeat, and would only fill the memory
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@dataclass
class Matches:
    revision: str  # of the depot, when it was looked at
    stored: NDArray[np.bool_]
    changes: dict[int, int]  # row: the id of the record that it would change

    @property
    def new(self) -> NDArray[np.bool_]:
        new = ~self.stored
        new[list(self.changes)] = False
        return new

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self.changes).encode()).hexdigest()


class Coder(dict[Any, int]):
    """One field's values as integers that are equal when a row and a record agree on it."""

    def __init__(self, cells: Cells, identities: Iterable[Any], identify: Callable[[Any], Any]):
        distinct, codes = factorize(identities)
        self.row_codes = codes[cells.codes]
        self.index = dict(zip(distinct, range(len(distinct)), strict=True))
        self.identify = identify

    def __missing__(self, stored_value: Any) -> int:
        code = self.index.get(self.identify(stored_value), ABSENT)
        if len(self) < REMEMBERED:
            self[stored_value] = code
        return code


def match_rows(depot: Depot, rows: Rows) -> Matches:
    """Only the fields in `rows` count. Earlier values and voided records match too."""
    revision = Depot.objects.filter(pk=depot.pk).values_list("revision", flat=True).first() or ""
    size = len(rows["date"].codes)
    if not size or not Record.with_voided.filter(depot=depot.pk).exists():
        return Matches(revision, np.zeros(size, bool), {})
    coders = {name: _coder(depot, name, rows) for name in rows}
    days = [rows["date"].values[code] for code in rows["date"].used()]
    dated = Q(date__in=days) if len(days) <= LISTED_IN_QUERY else Q(date__range=(days[0], days[-1]))
    versions = RecordVersion.objects.filter(dated, record__depot=depot)
    owners, stored = _load(
        coders,
        # Asked for apart, since the index has the voiding time before the date.
        (Record.objects.filter(dated, depot=depot), "pk"),
        (Record.with_voided.filter(dated, depot=depot, voided_at__isnull=False), "pk"),
        (versions, "record"),
    )
    numbers = signatures(np.append(coders[n].row_codes, stored[n]).astype(np.int64) for n in rows)
    paired = pair(numbers[:size], numbers[size:], owners)
    changes = _find_changes(depot, rows, coders, paired) if "ticket" in rows else {}
    return Matches(revision, paired != UNPAIRED, changes)


def _coder(depot: Depot, name: str, rows: Rows) -> Coder:
    cells = rows[name]
    if name == "subgroup":
        return _subgroup_coder(depot, rows)
    if name in NAME_FIELDS:
        ids: dict[str, Any] = {"": None, **naming.known_ids(depot, name, cells.keys)}
        return Coder(cells, (ids.get(key, key) for key in cells.keys), lambda pk: pk)
    if name == "ticket":
        return Coder(cells, cells.keys, name_key)
    identify = {"date": str, "fault": bool, "form": str, "hours": _rounded}[name]
    return Coder(cells, map(identify, cells.values), identify)  # type: ignore[call-overload, arg-type]


def _rounded(hours: float | None) -> float | None:
    return None if hours is None else round(hours, 6)


def _subgroup_coder(depot: Depot, rows: Rows) -> Coder:
    """By name rather than id, because a file may name subgroups without their teams."""
    keys: dict[Any, str] = {None: "", **dict(Subgroup.objects.of(depot).values_list("pk", "key"))}
    team_keys = rows["team"].keys if "team" in rows else [""]
    team_ids, known = naming.known_ids(depot, "team", team_keys), naming.known_subgroups(depot)
    crews, names = naming.crews(rows), []
    for team, subgroup in crews.values:
        key = rows["subgroup"].keys[subgroup]
        found = known.get((team_ids.get(team_keys[team]), key))
        names.append(keys.get(found, key) if found else key)
    return Coder(crews, names, keys.get)


def _load(
    coders: dict[str, Coder], *sources: tuple[QuerySet[Any], str]
) -> tuple[Ints, dict[str, NDArray[np.int32]]]:
    """The record ids and coded fields of each source: a query, and its field for the id."""
    # As text, so that the driver does not parse a million dates.
    columns = [Cast("date", CharField()) if name == "date" else name for name in coders]
    ids, codes = array("q"), {name: array("i") for name in coders}
    for query, id_field in sources:
        for owners, *values in bulk.fetch_columns(query.order_by().values_list(id_field, *columns)):
            ids.extend(owners)
            for (name, coder), cells in zip(coders.items(), values, strict=True):
                codes[name].extend(map(coder.__getitem__, cells))
    return np.array(ids, np.int64), {name: np.array(codes[name], np.int32) for name in coders}


def _find_changes(
    depot: Depot, rows: Rows, coders: dict[str, Coder], paired: Ints
) -> dict[int, int]:
    """Pair the rows and records left over on ticket, locomotive and component."""
    left = np.flatnonzero((paired == UNPAIRED) & (rows["ticket"].codes != 0))
    if not len(left):
        return {}
    # No index has the ticket, and reading the table in order beats hopping about it from one.
    records = Record.objects.alias(unindexed=F("depot") + 0).filter(unindexed=depot.pk)
    versions = RecordVersion.objects.filter(record__depot=depot, record__voided_at=None)
    tickets = take(rows, left)["ticket"]
    ids, stored = _load(
        coders,
        (_with_tickets(records, tickets), "pk"),
        (_with_tickets(versions, tickets), "record"),
    )
    names = [name for name in TICKET_FIELDS if name in rows]
    groups = signatures(
        np.append(coders[name].row_codes[left], stored[name]).astype(np.int64) for name in names
    )
    row_groups, stored_groups = groups[: len(left)], groups[len(left) :]
    free = np.isin(stored_groups, row_groups) & ~np.isin(ids, paired)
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
    return dict(sorted(changes.items()))


def _with_tickets(records: QuerySet[Any], tickets: Cells) -> QuerySet[Any]:
    used = tickets.used()
    if len(used) > LISTED_IN_QUERY:
        return records.exclude(ticket="")
    # The database folds only plain letter case, so the other likely spellings are listed.
    spellings = {
        spelling
        for key, shown in ((tickets.keys[code], tickets.values[code]) for code in used)
        for spelling in (key, shown, key.translate(_FULL_WIDTH), key.upper().translate(_FULL_WIDTH))
    }
    return records.alias(folded=Lower("ticket")).filter(~Q(ticket=""), folded__in=spellings)
