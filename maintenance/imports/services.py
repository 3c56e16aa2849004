"""The write of an import. Pages, commands and the demo all come through `accept`."""

import secrets
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot
from depots.toolkit.jobs import Progress, no_progress
from maintenance.records.models import Record
from maintenance.tabular import Column, Question, Table, read_file

from . import bulk, names
from .bad_rows import MOST_NAMED, require_consent
from .choices import Choices, Decisions, Verdict
from .kinds import KINDS, Kind
from .models import COUNTS, Batch
from .report import Report, describe_change
from .source import DIGEST_LENGTH, Source, read_source

# The audit log of release 0.1.0 has these, and they still need their translations.
FORMER_ACTIONS = (gettext_noop("Imported records"), gettext_noop("Imported a fleet table"))


def import_file(
    access: Access,
    source: str | Path | bytes,
    choices: Choices | None = None,
    decisions: Decisions | None = None,
    *,
    kind: str = "records",
    file_name: str = "",
    subject: int | None = None,
) -> Batch:
    """The batch has this file's own counts, also where its rows joined an earlier import."""
    data = source if isinstance(source, bytes) else read_file(source)
    name = file_name or ("" if isinstance(source, bytes) else Path(source).name)
    read = read_source(access.depot, KINDS[kind], data, name, choices or Choices(), subject=subject)
    return accept(access, read.kind(read), decisions or Decisions())[0]


def import_columns(access: Access, title: str, columns: Mapping[str, Sequence[Any]]) -> Batch:
    """Import records that a program made, with the same checks as a file's. Names are text."""
    size, kind = len(columns["date"]), KINDS["records"]
    packed = [
        Column.of(name, ["" if cell is None else str(cell) for cell in cells], from_text_file=False)
        for name, cells in columns.items()
    ]
    lines = np.arange(1, size + 1, dtype=np.int32)
    table = Table(packed, lines, [""], np.zeros(size, np.int32), titles=[""])
    choices, digest = (
        Choices({name: name for name in columns}),
        secrets.token_hex(DIGEST_LENGTH // 2),
    )
    source = Source(access.depot, kind, kind.fields, title, table, choices, digest)
    return accept(access, kind(source), Decisions())[0]


def check(access: Access, file: Kind, decisions: Decisions) -> Report:
    """What accepting would do. Nothing is kept."""
    access.require(file.role)
    if report := file.check(access, decisions):
        return report
    with transaction.atomic():
        file.is_trial = True
        _batch, report = _store(
            replace(access, depot=copy(access.depot)), file, decisions, no_progress
        )
        transaction.set_rollback(True)
    return report


def accept(
    access: Access, file: Kind, decisions: Decisions, progress: Progress = no_progress
) -> tuple[Batch, Report]:
    """Store all or nothing. An unsaved depot is saved."""
    with transaction.atomic():
        batch, report = _store(access, file, decisions, progress)
        require_consent(file.source, decisions)
        if report.to_confirm and file.needs_verdict and not decisions.changes:
            doubtful = [each for each in report.changes if "key" in each][:MOST_NAMED]
            lines = [str(file.changes_hint), *map(describe_change, doubtful)]
            raise Question("\n".join(lines), "changes", dict(Verdict.choices))
        if report.fingerprint and decisions.previewed not in (None, report.fingerprint):
            raise Refusal(_("What is stored has changed since the check. Check the file again."))
    return batch, report


def _store(
    access: Access, file: Kind, decisions: Decisions, progress: Progress
) -> tuple[Batch, Report]:
    """Call inside a transaction."""
    source = file.source
    if access.depot.pk is None:
        # Another import may have created it since this one began.
        access = replace(access, depot=Depot.objects.get_or_create(name=access.depot.name)[0])
    with access.writing(file.role), bulk.roomy_cache(names.last_id(Record)):
        access.depot.refresh_from_db()
        standing = Batch.objects.filter(depot=access.depot, kind=file.name, undone_at=None)
        twin = standing.filter(digest=source.digest).first()
        original = standing.filter(digest=source.mends).first() if source.mends else None
        newest = {name: names.last_id(model) for name, model in names.NAME_MODELS.items()}
        batch = Batch.objects.create(
            depot=access.depot,
            user=access.user,
            kind=file.name,
            file_name=source.file_name,
            digest=source.digest,
            mends=source.mends,
            joined=original and (original.joined or original),
            layout=source.layout(),
        )
        report = file.store(access, batch, decisions, progress)
        for name, model in names.NAME_MODELS.items():
            if ends := names.ids_after(model, newest[name]):
                batch.cover(name, ends)
        if batch.id_ranges:
            access.depot.touch(only_added=True)
        report.names = report.names or names.describe_created(batch)
        for count in COUNTS:
            setattr(batch, count, getattr(report, count, 0))
        batch.skipped = int(source.bad().sum())
        is_idle = not (batch.added or batch.updated or batch.id_ranges or report.gave_models)
        return _keep(access, batch, twin if is_idle else None), report


def _keep(access: Access, batch: Batch, twin: Batch | None) -> Batch:
    """A file that adds nothing still holds its rows, unless it is a standing import over again."""
    if twin:
        batch.delete()
        batch.pk, batch.joined = twin.pk, twin.joined
        return batch
    batch.save()
    if whole := batch.joined:
        whole.added, whole.updated = whole.added + batch.added, whole.updated + batch.updated
        whole.skipped = max(whole.skipped - batch.added - batch.updated, 0)
        if "record" in batch.id_ranges:
            whole.cover("record", batch.id_ranges["record"])
        whole.save()
    access.audit(gettext_noop("Imported a file"), batch)
    return batch
