"""The long steps of an import in the browser. What they find is kept in `Upload.state`.

Each step reads the stored file afresh, so no server has to remember anything.
"""

from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.toolkit.jobs import Progress, no_progress
from depots.toolkit.spreadsheets import Sheet
from maintenance.tabular import Table

from . import mapping, summary
from .checking import Check, check_table, read_records
from .models import Batch, Upload
from .rows import Choices, parse_table
from .services import Decisions, accept
from .uploads import upload_bytes

SAMPLE_ROWS = 5
LISTED = 100


def check_upload(upload: Upload, choices: Choices | None, progress: Progress) -> None:
    """Without choices, offer last time's or guess. A refusal becomes part of the preview."""
    depot, first_look = upload.depot, choices is None
    choices = choices or Choices()
    # If this reading fails, the last one's sheets and columns are still there to choose from.
    state: dict[str, Any] = {"file": upload.state.get("file")}
    try:
        table = read_records(depot, upload_bytes(upload), choices, progress)
        state["file"] = _describe_file(table)
        if first_look:
            choices = mapping.recall(depot, table, choices)
        elif (upload.state["file"] or {}).get("headers") != table.headers:
            # Another encoding or sheet has brought other columns, so the gaps are guessed anew.
            kept = {name: text for name, text in choices.mapping.items() if text in table.headers}
            choices = replace(choices, mapping=kept)
        choices = mapping.complete(depot, table, choices)
        state["check"] = _describe_check(check_table(depot, table, choices, progress))
    except Refusal as refusal:
        state["problem"] = str(refusal)
    upload.state = state | {"choices": asdict(choices)}
    upload.save(update_fields=["state"])


def accept_upload(
    access: Access, upload: Upload, decisions: Decisions, progress: Progress
) -> Batch | None:
    """None if others have stored the same rows meanwhile. The preview then shows that."""
    choices = Choices(**upload.state["choices"])
    table = read_records(upload.depot, upload_bytes(upload), choices, progress)
    check = check_table(upload.depot, table, choices, progress)
    decisions.previewed = upload.state["check"]["fingerprint"]
    batch = accept(access, check, upload.name, decisions, progress)
    upload.refresh_from_db(fields=["state"])
    upload.state |= (
        {"batch": batch.pk}
        if batch.pk
        else {"check": _describe_check(check), "nothing_stored": True}
    )
    upload.save(update_fields=["state"])
    if batch.pk and not batch.skipped:
        upload.parts.all().delete()
    return batch if batch.pk else None


def bad_rows_of(upload: Upload) -> Sheet:
    if "check" not in upload.state:
        raise Refusal(_("Check the file first."))
    choices = Choices(**upload.state["choices"])
    table = read_records(upload.depot, upload_bytes(upload), choices, no_progress)
    return summary.bad_rows_sheet(parse_table(table, choices, upload.depot.today()))


def _describe_file(table: Table) -> dict[str, Any]:
    columns = [[cell[:80] for cell in islice(column, SAMPLE_ROWS)] for column in table.columns]
    return {
        "headers": table.headers,
        "sample": list(zip(*columns, strict=True)),
        "encoding": table.encoding,
        "sheets": list(filter(None, table.sheets)),
        "all_sheets": table.all_sheets,
    }


def _describe_check(check: Check) -> dict[str, Any]:
    dates = check.parsed.rows["date"]
    days = [str(dates.values[code]) for code in dates.used()]
    return {
        "rows": len(check.parsed.table),
        "new": int(check.matches.new.sum()),
        "stored": int(check.matches.stored.sum()),
        "changed": len(check.matches.changes),
        "bad": int(check.parsed.bad.sum()),
        "days": days[:1] + days[-1:],
        "date_order": check.parsed.date_order,
        "notes": list(islice(check.notes(), 10 * LISTED)),
        "first_rows": summary.first_rows(check),
        "names": summary.names_to_create(check),
        "changes": summary.changes(check, LISTED),
        "bad_rows": summary.bad_rows(check.parsed, LISTED),
        "fingerprint": check.matches.fingerprint(),
    }
