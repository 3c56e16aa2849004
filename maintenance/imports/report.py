"""What an import does, or would do, as plain data for its page and its command."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

CHANGES_LISTED = 1000
ROWS_SHOWN = 10


@dataclass
class Report:
    # Each good row is in one of these four.
    added: int = 0
    already_stored: int = 0
    updated: int = 0
    unconfirmed: int = 0
    # Of the last two, those that the user decides.
    to_confirm: int = 0
    to_fill_in: int = 0
    gave_models: bool = False
    labels: list[str] = field(default_factory=list)
    first_rows: list[dict[str, Any]] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    names: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    merges: list[dict[str, Any]] = field(default_factory=list)
    # What the changes are, whatever is decided about them. Empty if there are none.
    fingerprint: str = ""

    def show_row(self, place: str, status: str, cells: Iterable[Any]) -> None:
        """`status` is "new", "stored" or "change"."""
        if len(self.first_rows) < ROWS_SHOWN:
            self.first_rows.append(
                {"place": place, "status": status, "cells": list(map(shown, cells))}
            )

    def show_change(
        self, place: str, subject: object, fields: Iterable[Sequence[Any]], **more: Any
    ) -> None:
        """`fields` has each one's name, label, stored value and value in the file.

        A change that awaits a verdict has a `key`.
        """
        if len(self.changes) < CHANGES_LISTED:
            differences = [
                {"field": name, "label": str(label), "stored": shown(old), "file": shown(new)}
                for name, label, old, new in fields
            ]
            self.changes.append(
                {"place": place, "subject": str(subject), "fields": differences, **more}
            )

    def sign(self, *facts: Any) -> None:
        self.fingerprint = hashlib.sha256(repr((self.fingerprint, facts)).encode()).hexdigest()


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)


def describe_change(change: dict[str, Any]) -> str:
    fields = (f"{f['label']} “{f['stored']}” → “{f['file']}”" for f in change["fields"])
    return f"{change['place']}: {change['subject']}: {'; '.join(fields)}"
