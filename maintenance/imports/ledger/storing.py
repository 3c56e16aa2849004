"""Writing many records at once."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.models import Subgroup
from depots.toolkit.jobs import Progress
from maintenance.imports import bulk
from maintenance.imports.models import Batch
from maintenance.imports.names import ids_after, last_id
from maintenance.records.models import VALUE_FIELDS, Record, RecordVersion

from . import naming
from .coding import rounded
from .holding import records_of
from .pairing import Ints
from .rows import Rows

INSERT_ROWS = 20_000
UPDATE_ROWS = 900
MATCHED = 0.4  # roughly the share of an import's time that has passed when the writing starts

Values = dict[str, Any]


def insert_records(batch: Batch, rows: Rows, progress: Progress) -> Ints:
    """Returns their ids."""
    count, newest = len(rows["date"].codes), last_id(Record)
    rows = naming.obtain_ids(batch.depot, rows)
    values = {
        name: np.array([*map(str, cells.values)] if name == "date" else cells.values, object)
        for name, cells in rows.items()
    }
    shared = {"batch": batch.number, "created_by": batch.user, "created_at": batch.created_at}
    # Rebuilding also sorts the records that were there, so it pays only if those are few.
    with bulk.indexes_rebuilt(Record) if count > max(INSERT_ROWS, 4 * newest) else nullcontext():
        for start in range(0, count, INSERT_ROWS):
            progress(MATCHED + (1 - MATCHED) * start / count, _("Storing the records"))
            part = slice(start, start + INSERT_ROWS)
            columns = {
                name: values[name][cells.codes[part]].tolist() for name, cells in rows.items()
            }
            bulk.insert(Record, columns, depot=batch.depot, **shared)
    if not count:
        return np.zeros(0, np.int64)
    first, last = ids_after(Record, newest) or (0, 0)
    batch.cover("record", (first, last))
    if last - first + 1 == count:
        return np.arange(first, last + 1)
    return np.fromiter(records_of(batch).values_list("pk", flat=True), np.int64)


def update_records(
    batch: Batch, rows: Rows, ids: Ints, only_gaps: NDArray[np.bool_], former_content: bool
) -> None:
    """Correct each record from its row, with a version that holds what it was.

    `former_content` says that a content equal to the row's symptom was that symptom.
    """
    depot, subgroups = batch.depot, rows.get("subgroup")
    resolved = naming.obtain_ids(depot, {n: cells for n, cells in rows.items() if n != "subgroup"})

    @cache
    def subgroup_in(team: int | None, text: str | None, stored: int | None) -> int | None:
        """A file may have only one of the two, and a subgroup must be in the record's team."""
        text = str(Subgroup.objects.get(pk=stored)) if stored else text
        return getattr(Subgroup.objects.obtain(depot, text or "", team_id=team), "pk", None)

    def corrected(row: int, old: Values) -> Values:
        given = {name: cells[row] for name, cells in resolved.items()}
        if only_gaps[row]:
            given = {name: value for name, value in given.items() if old[name] in (None, "")}
        new = old | given
        if former_content and "content" not in given and given.get("symptom") == old["content"]:
            new["content"] = None
        keeps = subgroups is None or (only_gaps[row] and old["subgroup"])
        named = (None, old["subgroup"]) if keeps else (subgroups[row], None)  # type: ignore[index]
        return new | {"subgroup": subgroup_in(new["team"], *named)}

    for start in range(0, len(ids), UPDATE_ROWS):
        part = ids[start : start + UPDATE_ROWS].tolist()
        stored = stored_values(Record.objects.filter(pk__in=part), "edition")
        pairs = [(pk, stored[pk], corrected(start + at, stored[pk])) for at, pk in enumerate(part)]
        pairs = [(pk, old, new) for pk, old, new in pairs if any(differences(old, new))]
        versions = {name: [old[name] for _pk, old, _new in pairs] for name in VALUE_FIELDS}
        bulk.insert(
            RecordVersion,
            versions | {"record": [pk for pk, _old, _new in pairs]},
            action=RecordVersion.Action.CORRECTED,
            reason=f"#{batch.number} {batch.file_name}",
            batch=batch.number,
            changed_by=batch.user,
            changed_at=timezone.now(),
        )
        rewrite_records({pk: new for pk, _old, new in pairs})


def stored_values(rows: Any, *more: str) -> dict[int, Values]:
    """Of records or versions, by id, with names as ids."""
    return {row.pop("pk"): row for row in rows.values("pk", *VALUE_FIELDS, *more)}


def differences(old: Values, new: Values) -> Iterator[str]:
    for name in VALUE_FIELDS:
        pair = [
            rounded(each[name]) if name in ("hours", "cost") else each[name] for each in (old, new)
        ]
        if pair[0] != pair[1]:
            yield name


def rewrite_records(records: dict[int, Values]) -> None:
    rows = [
        [*(values[name] for name in VALUE_FIELDS), values["edition"] + 1, pk]
        for pk, values in records.items()
    ]
    bulk.update(Record, [*VALUE_FIELDS, "edition"], rows)
