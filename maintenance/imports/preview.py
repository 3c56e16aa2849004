"""The long steps of an import in the browser. What they find is kept in `Upload.state`.

Each step reads the stored file afresh, so no server has to remember anything.
"""

from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.toolkit.jobs import Progress, no_progress
from depots.toolkit.spreadsheets import Sheet
from maintenance.tabular import Question, Table

from . import bad_rows, services
from .choices import Choices, Decisions
from .kinds import KINDS
from .models import Batch, Upload
from .report import Report
from .source import DIGEST_LENGTH, Source, read_source
from .uploads import upload_bytes

SAMPLE_ROWS = 5
LISTED = 100


def source_of(
    upload: Upload, progress: Progress = no_progress, choices: Choices | None = None, **more: Any
) -> Source:
    """By default, read as its last check read it."""
    choices = choices or Choices(**upload.state.get("choices", {}))
    kind, data = KINDS[upload.kind], upload_bytes(upload)
    more |= {"subject": upload.subject, "progress": progress}
    return read_source(upload.depot, kind, data, upload.name, choices, **more)


def check_upload(
    access: Access, upload: Upload, choices: Choices, progress: Progress = no_progress
) -> None:
    """A refusal becomes part of the preview."""
    last = upload.state.get("file")
    # If this reading fails, the last one's sheets and columns are still there to choose from.
    state: dict[str, Any] = {"file": last}
    source = None

    def on_read(table: Table) -> None:
        state["file"] = _describe_file(table)
        # Another encoding, sheet or header has brought other columns, so the gaps are guessed anew.
        if last and last["read"] != table.headers:
            kept = {name: text for name, text in choices.mapping.items() if text in table.headers}
            choices.mapping = kept
            choices.options["fill_down"] = []

    try:
        recall = not (last and choices.mapping)
        source = source_of(upload, progress, choices, recall=recall, on_read=on_read)
        choices = source.choices
        state["file"] |= {"headers": source.table.headers, "gappy": source.lost_merges()}
        report = services.check(access, source.kind(source), Decisions())
        state["check"] = _describe_check(source, report)
    except Refusal as refusal:
        state["problem"] = str(refusal)
        if isinstance(refusal, Question):
            answers = [(value, str(text)) for value, text in refusal.answers.items()]
            state["question"] = {"option": refusal.option, "answers": answers}
    upload.state = state | {"choices": asdict(choices), "words": source and source.words}
    upload.save(update_fields=["state"])


def accept_upload(access: Access, upload: Upload, decisions: Decisions, progress: Progress) -> str:
    """Returns the address of what comes next."""
    source = source_of(upload, progress)
    file = source.kind(source)
    if url := file.next_step(upload, progress):
        return url
    decisions.previewed = upload.state["check"]["fingerprint"]
    batch, _report = services.accept(access, file, decisions, progress)
    upload.state["batch"] = batch.number
    upload.save(update_fields=["state"])
    if not batch.skipped:
        upload.parts.all().delete()
    return (batch.joined or batch).get_absolute_url()


def note_import(access: Access, upload: Upload, **made: int) -> None:
    """For a kind with a `next_step`: give what was made of the file its place under Imports."""
    Batch.objects.create(
        depot=access.depot,
        user=access.user,
        kind=upload.kind,
        file_name=upload.name,
        digest=upload.pk.hex[:DIGEST_LENGTH],
        layout={"headers": [], "mapping": {}, "options": {}, "titles": []},
        **made,
    )


def bad_rows_of(access: Access, upload: Upload) -> Sheet:
    if "check" not in upload.state:
        raise Refusal(_("Check the file first."))
    source = source_of(upload)
    services.check(access, source.kind(source), Decisions())
    return bad_rows.as_sheet(source)


def _describe_file(table: Table) -> dict[str, Any]:
    columns = [[cell[:80] for cell in islice(column, SAMPLE_ROWS)] for column in table.columns]
    return {
        "read": table.headers,
        "headers": table.headers,
        "header_line": table.header_line,
        "sample": list(zip(table.lines[:SAMPLE_ROWS].tolist(), *columns, strict=True)),
        "encoding": table.encoding,
        "sheets": list(filter(None, table.sheets)),
        "all_sheets": table.all_sheets,
    }


def _describe_check(source: Source, report: Report) -> dict[str, Any]:
    dates, bad = source.read_dates, source.bad()
    days = dates.values[~bad & ~np.isnat(dates.values)] if dates else []
    return (
        asdict(report)
        | {
            "rows": len(source.table),
            "bad": int(bad.sum()),
            "days": [str(days.min()), str(days.max())] if len(days) else [],  # type: ignore[union-attr]
            "date_order": dates and dates.order,
            "notes": source.all_notes(report)[: 10 * LISTED],
            "changes": report.changes[:LISTED],
            "bad_rows": bad_rows.listed(source, LISTED),
        }
    )
