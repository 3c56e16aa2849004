"""A ledger's rows and changes, as its report shows them."""

from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.names import name_key
from maintenance.imports import report as reports
from maintenance.imports.report import CHANGES_LISTED, ROWS_SHOWN, Report
from maintenance.records.models import VALUE_FIELDS, Record
from maintenance.tabular import Table

from .fields import NAME_FIELDS, model_field
from .matching import Match, Matches
from .pairing import Ints
from .rows import Rows

STATUSES = {Match.NEW: "new", Match.STORED: "stored"}


def shown(name: str, value: Any) -> str:
    if name == "fault":
        return _("Fault") if value else _("No fault")
    if name == "cost" and value is not None:
        return f"{value:.2f}"
    if model_field(name).choices:
        return str(dict(model_field(name).choices).get(value, ""))
    return reports.shown(round(value, 4) if isinstance(value, float) else value)


def show_first_rows(report: Report, table: Table, rows: Rows, at: Ints, matches: Matches) -> None:
    """As they were understood, with the first new ones if those come later."""
    names = [name for name in VALUE_FIELDS if name in rows]
    report.labels = [str(model_field(name).verbose_name) for name in names]
    first_new = matches.left()[: ROWS_SHOWN // 2].tolist()
    for row in sorted(list(dict.fromkeys([*first_new, *range(len(at))[:ROWS_SHOWN]]))[:ROWS_SHOWN]):
        status = STATUSES.get(matches.kinds[row], "change")
        report.show_row(table.place(at[row]), status, (shown(n, rows[n][row]) for n in names))


def show_changes(report: Report, table: Table, rows: Rows, at: Ints, matches: Matches) -> None:
    differing = np.flatnonzero(matches.kinds > Match.STORED)
    # Those that need a verdict come first.
    listed = differing[np.argsort(-matches.kinds[differing], kind="stable")][:CHANGES_LISTED]
    stored = Record.with_voided.select_related(*NAME_FIELDS)
    records = stored.in_bulk(matches.records[listed].tolist())
    for row in listed.tolist():
        if record := records.get(matches.records[row]):
            kind = matches.kinds[row]
            texts = [(n, shown(n, getattr(record, n)), shown(n, rows[n][row])) for n in rows]
            report.show_change(
                table.place(at[row]),
                f"{record} {record.ticket}".strip(),
                [
                    (name, model_field(name).verbose_name, old, new)
                    for name, old, new in texts
                    if name_key(old) != name_key(new) and not (old and kind == Match.FILLS_IN)
                ],
                record=record.pk,
                ticket=record.ticket,
                locomotive=str(record.locomotive),
                url=reverse("records:detail", args=[record.depot_id, record.pk]),
                **({"key": record.pk} if kind == Match.CHANGE else {"fills_in": True}),
            )
