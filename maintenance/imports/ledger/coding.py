"""A file's rows and the stored records as integers, which are equal where the two agree."""

from array import array
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import CharField, Q, QuerySet
from django.db.models.functions import Cast
from numpy.typing import NDArray

from depots.models import Depot, Subgroup
from depots.names import name_key
from maintenance.imports import bulk
from maintenance.records.models import Record, RecordVersion
from maintenance.tabular.table import factorize

from . import naming
from .fields import NAME_FIELDS
from .pairing import Ints
from .rows import Cells, Rows

EMPTY = 0
ABSENT = -1  # the code of a stored value that the file does not have
LISTED_IN_QUERY = 2000  # more values than this are filtered here rather than by the database
REMEMBERED = 100_000  # values per field; tickets seldom repeat, and would only fill the memory

Codes = dict[str, NDArray[Any]]


class Coder(dict[Any, int]):
    """One field. `identify` turns a stored value into one of `identities`, or None if empty."""

    def __init__(self, cells: Cells, identities: Iterable[Any], identify: Callable[[Any], Any]):
        distinct, codes = factorize(chain([None], identities))
        self.row_codes = codes[1:][cells.codes]
        self.index = dict(zip(distinct, range(len(distinct)), strict=True))
        self.identify = identify

    def __missing__(self, stored_value: Any) -> int:
        code = self.index.get(self.identify(stored_value), ABSENT)
        if len(self) < REMEMBERED:
            self[stored_value] = code
        return code


def coder_of(depot: Depot, name: str, rows: Rows) -> Coder:
    cells = rows[name]
    if name == "subgroup":
        return _subgroup_coder(depot, rows)
    if name in NAME_FIELDS:
        ids: dict[str, Any] = {"": None, **naming.known_ids(depot, name, cells.keys)}
        return Coder(cells, (ids.get(key, key) for key in cells.keys), lambda pk: pk)
    if name in ("ticket", "worker"):
        return Coder(cells, (key or None for key in cells.keys), lambda t: name_key(t) or None)
    identify: Any = {"date": str, "fault": bool, "hours": rounded, "cost": rounded}.get(
        name, lambda word: word or None
    )
    return Coder(cells, map(identify, cells.values), identify)


def rounded(number: Any) -> float | None:
    return None if number is None else round(float(number), 6)


def _subgroup_coder(depot: Depot, rows: Rows) -> Coder:
    """By name rather than id, because a file may name subgroups without their teams."""
    keys: dict[Any, str] = dict(Subgroup.objects.of(depot).values_list("pk", "key"))
    team_keys = rows["team"].keys if "team" in rows else [""]
    team_ids, known = naming.known_ids(depot, "team", team_keys), naming.known_subgroups(depot)
    crews, names = naming.crews(rows), []
    for team, subgroup in crews.values:
        key = rows["subgroup"].keys[subgroup]
        found = known.get((team_ids.get(team_keys[team]), key))
        names.append(keys.get(found, key) if found else key or None)
    return Coder(crews, names, keys.get)


def load_days(
    depot: Depot, coders: dict[str, Coder], days: list[Any], **filters: Any
) -> tuple[Ints, Codes, int]:
    """The records of these days, then the voided ones and earlier values, and how many stand."""
    dated = Q(date__in=days) if len(days) <= LISTED_IN_QUERY else Q(date__range=(days[0], days[-1]))
    records = Record.with_voided.filter(dated, depot=depot, **filters)
    of_records = {f"record__{name}": value for name, value in {"depot": depot, **filters}.items()}
    # Asked for apart, since the index has the voiding time before the date.
    standing, standing_codes = load(coders, (records.filter(voided_at=None), "pk"))
    former, codes = load(
        coders,
        (records.filter(voided_at__isnull=False), "pk"),
        (RecordVersion.objects.filter(dated, **of_records), "record"),
    )
    for name in coders:
        codes[name] = np.append(standing_codes.pop(name), codes[name])
    return np.append(standing, former), codes, len(standing)


def load(coders: dict[str, Coder], *sources: tuple[QuerySet[Any], str]) -> tuple[Ints, Codes]:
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
