"""What a check found, as plain data for the preview page and the command."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.names import name_key
from depots.toolkit.spreadsheets import Sheet
from maintenance.records.models import Form, Record

from . import naming
from .checking import Check
from .fields import FIELDS, NAME_FIELDS, label, name_model
from .lookalikes import find_lookalikes
from .rows import ParsedTable, take

ROWS_SHOWN = 10
NAMES_SHOWN = 100
NAMES_COMPARED = 20_000


def shown(name: str, value: Any) -> str:
    if name == "fault":
        return _("Fault") if value else _("No fault")
    if value is None or value == "":
        return ""
    if name == "form":
        return str(Form(value).label)
    return f"{value:g}" if name == "hours" else str(value)


def first_rows(check: Check) -> dict[str, Any]:
    """The first good rows as they were understood, and the first new ones if those come later."""
    rows, matches = check.parsed.rows, check.matches
    names, new = [name for name in FIELDS if name in rows], matches.new
    first_new = np.flatnonzero(new)[: ROWS_SHOWN // 2].tolist()
    chosen = list(dict.fromkeys([*first_new, *range(min(len(new), ROWS_SHOWN))]))[:ROWS_SHOWN]
    return {
        "labels": [label(name) for name in names],
        "rows": [
            {
                "place": check.parsed.place(row),
                "status": "new" if new[row] else "stored" if matches.stored[row] else "change",
                "cells": [shown(name, rows[name][row]) for name in names],
            }
            for row in sorted(chosen)
        ],
    }


def names_to_create(check: Check) -> list[dict[str, Any]]:
    """By field: how many names are new, the first of them, and those that look like another."""
    kinds = []
    rows = take(check.parsed.rows, ~check.matches.stored)
    for name, new in naming.new_names(check.depot, rows).items():
        alike = [] if name == "content" else list(_lookalikes(check, name, new[:NAMES_COMPARED]))
        kinds.append(
            {
                "field": name,
                "label": str(name_model(name)._meta.verbose_name_plural),
                "count": len(new),
                "names": [" › ".join(filter(None, pair)) for pair in new[:NAMES_SHOWN]],
                "lookalikes": alike[:NAMES_SHOWN],
            }
        )
    return kinds


def _lookalikes(check: Check, name: str, new: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    existing = name_model(name).objects.filter(depot=check.depot.pk, merged_into=None)
    by_team: dict[str, tuple[list[str], list[str]]] = {}
    for team, text in new:
        by_team.setdefault(name_key(team), ([], []))[0].append(text)
    for text, *team in existing.values_list("name", *(["team__key"] * (name == "subgroup"))):
        by_team.get("".join(filter(None, team)), ([], []))[1].append(text)
    for texts, others in by_team.values():
        yield from find_lookalikes(texts, others).items()


def changes(check: Check, limit: int) -> list[dict[str, Any]]:
    rows, pairs = check.parsed.rows, list(islice(check.matches.changes.items(), limit))
    records = Record.with_voided.select_related(*NAME_FIELDS).in_bulk(pk for _row, pk in pairs)
    described = []
    for row, pk in pairs:
        if record := records.get(pk):
            texts = [(n, shown(n, getattr(record, n)), shown(n, rows[n][row])) for n in rows]
            described.append(
                {
                    "place": check.parsed.place(row),
                    "record": pk,
                    "ticket": record.ticket,
                    "locomotive": str(record.locomotive),
                    "fields": [
                        {"field": name, "label": label(name), "stored": old, "file": new}
                        for name, old, new in texts
                        if name_key(old) != name_key(new)
                    ],
                }
            )
    return described


def bad_rows(parsed: ParsedTable, limit: int | None = None) -> list[dict[str, Any]]:
    table = parsed.table
    return [
        {
            "place": table.place(at),
            "sheet": table.sheets[table.sheet_codes[at]] or None,
            "line": int(table.lines[at]),
            "cause": cause,
        }
        for at, cause in islice(parsed.problems(), limit)
    ]


def bad_rows_sheet(parsed: ParsedTable) -> Sheet:
    """The bad rows under the file's own headers, so that they can be corrected and imported."""
    table = parsed.table
    rows = (
        [*cells, table.place(at), cause, *table.overflow.get(at, [])]
        for cells, (at, cause) in zip(table.rows(parsed.bad), parsed.problems(), strict=True)
    )
    return Sheet(_("Bad rows"), [*table.headers, _("Where"), _("Cause")], rows)
