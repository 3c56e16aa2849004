"""Rows whose records release 0.1.0 stored from the same file, but read in another way.

It took no model, cell format, ditto mark or unit of time into account, and took a symptom for the
content. Those records must neither be doubled nor be changed unasked.
"""

import datetime as dt
import re
from typing import Any

import numpy as np

from depots.models import Depot, Locomotive
from maintenance import tabular
from maintenance.imports.models import COUNTS, Batch
from maintenance.imports.source import Source
from maintenance.tabular.table import DITTO_MARKS

from . import coding
from .coding import Coder
from .fields import name_model
from .pairing import UNPAIRED, Ints, pair_loosely
from .rows import Rows, cells_of, take

COMPARED = ("component", "team", "subgroup", "content", "locomotive")
DITTO = -2


def pair_misread(
    depot: Depot, source: Source, rows: Rows, positions: Ints, spoken_for: Ints
) -> Ints:
    """For each of `rows`, which are at these `positions` in the table, its record or UNPAIRED."""
    paired = np.full(len(positions), UNPAIRED)
    by_content: dict[str, list[Batch]] = {}
    for batch in Batch.objects.filter(depot=depot, kind="records", digest=""):
        if not batch.undone_at and set(batch.layout["headers"]) <= set(source.table.headers):
            by_content.setdefault(batch.layout["content"], []).append(batch)
    for header, batches in by_content.items():
        former = {
            name: rows[name] for name in ("date", "fault", "ticket", *COMPARED) if name in rows
        }
        former.pop("content", None)
        if header:
            texts = tabular.parse_names(source.table.column(header), max_length=2**15)
            former |= take({"content": cells_of(texts)}, positions)
        coders = _coders(depot, former, swapped=source.choices["swapped_dates"] == "yes")
        days = {former["date"].values[code] for code in former["date"].used()}
        days |= {dt.date(day.year, day.day, day.month) for day in days if day.day <= 12}
        same_file = [batch for batch in batches if _is_same_file(batch, source)]
        # Where nothing else agrees, as under a wrong encoding, the file's name and length do.
        for names, among in ((list(coders), batches), (["date", "fault"], same_file)):
            left = np.flatnonzero(paired == UNPAIRED)
            chosen = {name: coders[name] for name in names}
            owners, stored, _n = coding.load_days(
                depot, chosen, sorted(days), batch__in=_ids(among)
            )
            free = ~np.isin(owners, np.append(spoken_for, paired))
            stored = {name: codes[free] for name, codes in stored.items()}
            unknown = {name: stored[name] == DITTO for name in names if name in COMPARED}
            ours = {name: coders[name].row_codes[left] for name in names}
            paired[left] = pair_loosely(ours, stored, unknown, owners[free])
    return paired


def _ids(batches: list[Batch]) -> list[int]:
    return [batch.pk for batch in batches] or [0]


def _is_same_file(batch: Batch, source: Source) -> bool:
    rows = sum(getattr(batch, count) for count in COUNTS)
    return batch.file_name == source.file_name and rows == len(source.table)


def _coders(depot: Depot, rows: Rows, *, swapped: bool) -> dict[str, Coder]:
    coders = {name: coding.coder_of(depot, name, rows) for name in rows}
    keys = dict(Locomotive.objects.filter(depot=depot).values_list("pk", "key"))
    numbers = map(_number, rows["locomotive"].keys)
    coders["locomotive"] = Coder(rows["locomotive"], numbers, lambda pk: _number(keys[pk]))
    if swapped:
        coders["date"] = Coder(rows["date"], map(_either_way, rows["date"].values), _either_way)
    for name in coders.keys() & COMPARED:
        marks = name_model(name).objects.filter(depot=depot, name__in=DITTO_MARKS)
        coders[name].update(dict.fromkeys(marks.values_list("pk", flat=True), DITTO))
    return coders


def _number(key: str) -> str:
    match = re.search(r"(?<!\d)0*(\d+[a-z]?)$", key)
    return match[1] if match else key


def _either_way(day: Any) -> tuple[str, ...]:
    return tuple(sorted(str(day).split("-")))
