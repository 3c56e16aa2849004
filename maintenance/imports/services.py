"""The writes of an import. Pages, the command and the demo all come through `accept`."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max, Min, TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, ngettext
from numpy.typing import NDArray

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Role, Subgroup
from depots.toolkit.jobs import Progress, no_progress
from maintenance.records.models import Record
from maintenance.records.services import correct_record
from maintenance.tabular import read_file

from . import bulk, mapping, naming
from .checking import MATCHED, Check, check_table, read_records
from .fields import NAME_FIELDS, name_model
from .matching import Matches, match_rows
from .models import Batch
from .rows import Choices, ParsedTable, Rows, table_of, take

BAD_ROWS_NAMED = 10
# Each update is a correction with its own history, so it is far slower than a new row.
MOST_UPDATES = 10_000
INSERT_ROWS = 20_000


class Verdict(TextChoices):
    """What to do with a row that changes a stored record."""

    KEEP = "keep", gettext_lazy("Keep the stored record")
    UPDATE = "update", gettext_lazy("Update the stored record")
    ADD = "add", gettext_lazy("Add the row as another record")


@dataclass
class Decisions:
    skip_bad_rows: bool = False
    changes: str = Verdict.KEEP
    by_record: dict[int, str] = field(default_factory=dict)  # exceptions to `changes`
    # The changes that a preview showed, as a fingerprint. Others are never applied unseen.
    previewed: str | None = None


class BadRows(Refusal):
    pass


def import_file(
    access: Access,
    path: str | Path,
    choices: Choices | None = None,
    decisions: Decisions | None = None,
) -> Batch:
    depot, choices = access.depot, choices or Choices()
    check = check_table(depot, read_records(depot, read_file(path), choices), choices)
    return accept(access, check, Path(path).name, decisions or Decisions())


def import_columns(access: Access, title: str, columns: Mapping[str, Sequence[Any]]) -> Batch:
    """Import values that a program made: for each field a sequence, with names as text."""
    return accept(
        access, check_table(access.depot, table_of(columns), Choices()), title, Decisions()
    )


def accept(
    access: Access,
    check: Check,
    file_name: str,
    decisions: Decisions,
    progress: Progress = no_progress,
) -> Batch:
    """Store all or nothing. An unsaved depot is saved; a batch that changes nothing is not."""
    depot, parsed = access.depot, check.parsed
    draft_batch(check, decisions)  # so that a refusal comes before the lock is taken
    progress(MATCHED, _("Storing the records"))
    with transaction.atomic():
        if depot.pk is None:
            # Another import may have created it since this one began.
            depot = check.depot = Depot.objects.get_or_create(name=depot.name)[0]
            access = replace(access, depot=depot)
        with access.writing(Role.DISPATCHER), bulk.roomy_cache():
            depot.refresh_from_db()
            if depot.revision != check.matches.revision:
                check.matches = match_rows(depot, parsed.rows)
            if check.matches.changes and decisions.previewed not in (
                None,
                check.matches.fingerprint(),
            ):
                raise Refusal(
                    _("The stored records have changed since the check. Check the file again.")
                )
            batch = draft_batch(check, decisions)
            batch.user, batch.file_name = access.user, file_name
            if batch.added or batch.updated:
                _store(access, batch, parsed.rows, *_sort_out(check.matches, decisions), progress)
    return batch


def draft_batch(check: Check, decisions: Decisions) -> Batch:
    """The batch that accepting would make, with its counts. It is not saved."""
    bad = check.parsed.bad
    if bad.any() and (not decisions.skip_bad_rows or bad.all()):
        raise BadRows(_describe_bad_rows(check.parsed))
    new, updates = _sort_out(check.matches, decisions)
    added, stored = int(new.sum()), int(check.matches.stored.sum())
    return Batch(
        depot=check.depot,
        layout=mapping.layout_of(check.parsed.table, check.choices),
        added=added,
        already_stored=stored,
        updated=len(updates),
        unconfirmed=len(new) - added - stored - len(updates),
        skipped=int(bad.sum()),
    )


def _sort_out(matches: Matches, decisions: Decisions) -> tuple[NDArray[np.bool_], dict[int, int]]:
    """Which rows to add, and the row to update each record from."""
    new, updates = matches.new, {}
    for row, record_id in matches.changes.items():
        verdict = decisions.by_record.get(record_id, decisions.changes)
        if verdict == Verdict.UPDATE:
            updates[record_id] = row
        new[row] = verdict == Verdict.ADD
    if len(updates) > MOST_UPDATES:
        raise Refusal(
            _("One import can update at most %(limit)s records. Split the file.")
            % {"limit": f"{MOST_UPDATES:,}"}
        )
    return new, updates


def _store(
    access: Access,
    batch: Batch,
    rows: Rows,
    new: NDArray[np.bool_],
    updates: dict[int, int],
    progress: Progress,
) -> None:
    depot = batch.depot
    batch.save()
    models = {"record": Record} | {name: name_model(name) for name in NAME_FIELDS}
    newest = {name: naming.last_id(model) for name, model in models.items()}
    # Rebuilding also sorts the records that were there, so it pays only if those are few.
    is_bulk = batch.added > max(INSERT_ROWS, 4 * newest["record"])
    with bulk.indexes_rebuilt(Record) if is_bulk else nullcontext():
        _insert(batch, naming.obtain_ids(depot, take(rows, new)), progress)
    batch.version_ids = [
        v for pk, row in updates.items() if (v := _update(access, batch, pk, rows, row))
    ]
    for name, model in models.items():
        ids = model._base_manager.filter(pk__gt=newest[name])
        # In this form each end is read from the primary key, with no scan.
        ends = [ids.aggregate(end=end("pk"))["end"] for end in (Min, Max)]
        if ends[0]:
            batch.id_ranges[name] = ends
    batch.save()
    access.audit(gettext_noop("Imported records"), batch)
    depot.touch(only_added=not updates)


def _insert(batch: Batch, rows: Rows, progress: Progress) -> None:
    values = {
        name: np.array([*map(str, cells.values)] if name == "date" else cells.values, object)
        for name, cells in rows.items()
    }
    for start in range(0, batch.added, INSERT_ROWS):
        part = slice(start, start + INSERT_ROWS)
        bulk.insert(
            Record,
            {name: values[name][cells.codes[part]].tolist() for name, cells in rows.items()},
            depot=batch.depot,
            batch=batch.pk,
            created_by=batch.user,
            created_at=batch.created_at,
        )
        progress(MATCHED + (1 - MATCHED) * start / batch.added, _("Storing the records"))


def _update(access: Access, batch: Batch, record_id: int, rows: Rows, row: int) -> int | None:
    """Correct a record from a row, and return the id of the version that this made."""
    depot = batch.depot
    record = Record.objects.get(pk=record_id)
    record.depot = depot
    values = {name: cells[row] for name, cells in rows.items()}
    for name in NAME_FIELDS:
        if name in values and name != "subgroup":
            values[name] = name_model(name).objects.obtain(depot, values[name])
    # A file may have only one of the two, and a subgroup must be in the record's team.
    subgroup = values.get("subgroup", str(record.subgroup or ""))
    team = values.get("team", record.team)
    values["subgroup"] = Subgroup.objects.obtain(depot, subgroup, team=team)
    corrected = correct_record(access, record, values, reason=str(batch))
    return corrected.versions.latest("pk").pk if corrected.edition > record.edition else None


def _describe_bad_rows(parsed: ParsedTable) -> str:
    count = int(parsed.bad.sum())
    lines = [
        f"{parsed.table.place(at)}: {cause}"
        for at, cause in islice(parsed.problems(), BAD_ROWS_NAMED)
    ]
    total = ngettext(
        "%(count)d row is bad. Nothing was stored.",
        "%(count)d rows are bad. Nothing was stored.",
        count,
    )
    return "\n".join([*lines, total % {"count": count}])
