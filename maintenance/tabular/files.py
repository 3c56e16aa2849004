"""From a file to one table, joining the sheets that have the same columns."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from django.utils.translation import gettext as _

from depots.errors import Refusal

from . import limits
from .delimited import detect_encoding, text_sheet
from .headers import Synonyms, guess_columns, header_key, header_unit
from .sheets import Body, Progress, open_body
from .table import Column, Table, overflow_cause
from .workbooks import SIGNATURES, Workbook


def read_file(path: str | Path) -> bytes:
    try:
        limits.check_file_size(Path(path).stat().st_size)
        with open(path, "rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Refusal(
            _("Cannot read %(path)s: %(cause)s.") % {"path": path, "cause": error.strerror}
        ) from None


def read_table(
    source: bytes | str | Path,
    *,
    known: Synonyms | None = None,
    encoding: str = "",
    sheets: Sequence[str] = (),
    keep_overflow: bool = False,
    progress: Progress = lambda share: None,
) -> Table:
    """Read a file's bytes, or the file at a path. The content decides the format, not the name.

    known          headers to expect, which help to find the header row and to join sheets
    encoding       one of ENCODINGS; detected by default
    sheets         by default, each visible sheet that has the main sheet's columns
    keep_overflow  list rows with too many cells in `table.overflow`, instead of refusing
    progress       called with the share read so far, from 0 to 1
    """
    data = source if isinstance(source, bytes) else read_file(source)
    limits.check_file_size(len(data))
    if data.startswith(SIGNATURES):
        table = _read_workbook(Workbook(data), known or {}, sheets, progress)
    else:
        encoding = encoding or detect_encoding(data)
        body = open_body(text_sheet(data, encoding, progress), known or {})
        if body:
            body.read(rows_before=0)
        table = _join([body] if body else [], known or {})
        table.encoding = encoding
    if table.overflow and not keep_overflow:
        raise Refusal(f"{table.place(min(table.overflow))}: {overflow_cause()}")
    return table


def _read_workbook(
    book: Workbook, known: Synonyms, chosen: Sequence[str], progress: Progress
) -> Table:
    for name in chosen:
        if name not in book.names:
            raise Refusal(
                _("The workbook has no sheet “%(sheet)s”. Its sheets are: %(sheets)s.")
                % {"sheet": name, "sheets": ", ".join(book.names)}
            )
    names = [name for name in book.names if (name in chosen if chosen else name not in book.hidden)]
    bodies: list[Body] = []

    def sheet_progress(share: float) -> None:
        progress((len(bodies) + share) / len(names))

    for name in names:
        if body := open_body(book.sheet(name, sheet_progress), known):
            body.read(rows_before=sum(earlier.size for earlier in bodies))
            bodies.append(body)
    notes = []
    if bodies and not chosen:
        notes = [
            _("Sheet “%(sheet)s” was left out because it is hidden.") % {"sheet": name}
            for name in book.names
            if name in book.hidden
        ]
        main = max(bodies, key=lambda body: _weight(body, known))
        notes += [
            _("Sheet “%(sheet)s” was left out because it has other columns.")
            % {"sheet": body.sheet.name}
            for body in bodies
            if not _is_like(body, main, known)
        ]
        bodies = [body for body in bodies if _is_like(body, main, known)]
    table = _join(bodies, known)
    table.all_sheets, table.notes = book.names, notes + table.notes
    return table


def _weight(body: Body, known: Synonyms) -> tuple[int, int]:
    return len(guess_columns(body.headers, known)), body.size * len(body.headers)


def _is_like(body: Body, main: Body, known: Synonyms) -> bool:
    """Whether a sheet has most of the main sheet's columns, or most of its known ones."""
    ours, theirs = (
        {key for key in _identities(sheet, known) if key[0] != "position"} for sheet in (body, main)
    )
    fields = {key for key in theirs if key[0] == "field"}
    return (
        body is main
        or 2 * len(ours & theirs) > len(theirs)
        or 2 * len(ours & fields) > max(len(fields), 2)
    )


def _identities(body: Body, known: Synonyms) -> list[tuple[str, ...]]:
    """What makes each column the same column on another sheet."""
    fields = {header: name for name, header in guess_columns(body.headers, known).items()}
    identities: dict[tuple[str, ...], None] = {}
    for at, header in enumerate(body.headers):
        identity: tuple[str, ...]
        if header in fields:
            # With its unit, so that kilometres never join a column of 万公里.
            identity = ("field", fields[header], header_unit(header))
        else:
            identity = ("header", header_key(header)) if header else ("position", str(at))
        identities[(*identity, str(at)) if identity in identities else identity] = None
    return list(identities)


def _join(bodies: list[Body], known: Synonyms) -> Table:
    if not bodies:
        raise Refusal(_("The file is empty."))
    parts = [dict(zip(_identities(body, known), body.columns, strict=True)) for body in bodies]
    identities = dict.fromkeys(chain.from_iterable(parts))
    limits.check_shape(sum(body.size for body in bodies), len(identities))
    columns: dict[str, Column] = {}
    first = bodies[0].sheet
    for number, identity in enumerate(identities, start=1):
        header = next(part[identity].header for part in parts if identity in part)
        column = Column(header, [], first.decimal_mark, from_text_file=not first.name)
        for body, part in zip(bodies, parts, strict=True):
            if identity in part:
                column.packs += part[identity].packs
            elif body.size:
                column.append([""] * body.size)
        if header or not column.is_empty():
            column.header = header or f"#{number}"
            while column.header in columns:
                column.header += f" #{number}"
            columns[column.header] = column
    sizes = [body.size for body in bodies]
    lines = chain.from_iterable(block for body in bodies for block in body.lines)
    return Table(
        columns=list(columns.values()),
        lines=np.fromiter(lines, np.int32, sum(sizes)),
        sheets=[body.sheet.name for body in bodies],
        sheet_codes=np.repeat(np.arange(len(bodies), dtype=np.int32), sizes),
        notes=[note for body in bodies for note in body.notes()],
        left_out=[text for body in bodies for _line, text in body.left_out],
        overflow=bodies[0].overflow,  # only a text file has any, and it has one sheet
    )
