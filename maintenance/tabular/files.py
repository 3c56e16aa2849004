"""From a file to one table, joining the sheets that have the same columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from django.utils.translation import gettext as _

from depots.errors import Refusal

from . import limits
from .decoding import Text
from .delimited import text_sheet
from .headers import Synonyms, guess_columns, header_key, header_unit
from .markup import is_markup, markup_sheets
from .sheets import Body, Progress, Sheet, open_body
from .table import Column, Table
from .workbooks import SIGNATURES, open_workbook

Fit = Callable[[str, list[str]], int]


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
    header_line: int = 0,
    fit: Fit = lambda sheet, headers: 0,
    keep_flawed: bool = False,
    progress: Progress = lambda share: None,
) -> Table:
    """Read a file's bytes, or the file at a path. The content decides the format, not the name.

    known        headers to expect, which help to find the header row and to join sheets
    encoding     one of ENCODINGS; by default it is detected, or asked for
    sheets       by default, each visible sheet that has the main sheet's columns
    header_line  from 1; found by default
    fit          how well a sheet suits the caller; below 0 if it holds another kind of table
    keep_flawed  list the rows that cannot be read whole in `table.flaws`, instead of refusing
    progress     called with the share read so far, from 0 to 1
    """
    data = source if isinstance(source, bytes) else read_file(source)
    limits.check_file_size(len(data))
    reader = _Reader(known or {}, sheets, header_line, fit)
    if data.startswith(SIGNATURES):
        with open_workbook(data) as book:
            table = reader.read_book(book.names, book.hidden, book.sheet, progress)
    else:
        text = Text(data, encoding, progress)
        if is_markup(text):
            found = {sheet.name: sheet for sheet in markup_sheets(text)}
            if not found:
                raise Refusal(_("The file is a web page with no table. Save it as .xlsx."))
            table = reader.read_book([*found], set(), lambda name, _p: found[name], progress)
        else:
            table = _join(reader.read_sheet(text_sheet(text)), reader.known)
        table.encoding = text.encoding
    if table.flaws and not keep_flawed:
        raise Refusal(f"{table.place(min(table.flaws))}: {table.flaws[min(table.flaws)]}")
    return table


@dataclass
class _Reader:
    known: Synonyms
    chosen: Sequence[str]
    header_line: int
    fit: Fit
    bodies: list[Body] = field(default_factory=list)

    def read_sheet(self, sheet: Sheet) -> list[Body]:
        if body := open_body(sheet, self.known, self.header_line):
            body.read(self.bodies)
            self.bodies.append(body)
        return self.bodies

    def read_book(
        self,
        names: list[str],
        hidden: set[str],
        open_sheet: Callable[[str, Progress], Sheet],
        progress: Progress,
    ) -> Table:
        for name in self.chosen:
            if name not in names:
                raise Refusal(
                    _("The workbook has no sheet “%(sheet)s”. Its sheets are: %(sheets)s.")
                    % {"sheet": name, "sheets": ", ".join(names)}
                )
        wanted = [n for n in names if (n in self.chosen if self.chosen else n not in hidden)]

        def sheet_progress(share: float) -> None:
            progress((len(self.bodies) + share) / len(wanted))

        for name in wanted:
            self.read_sheet(open_sheet(name, sheet_progress))
        bodies, notes = self.bodies, []
        if bodies and not self.chosen:
            bodies = self._main_sheets()
            notes = [
                _("Sheet “%(sheet)s” was left out because it is hidden.") % {"sheet": name}
                for name in names
                if name in hidden
            ] + [
                _("Sheet “%(sheet)s” was left out because it has other columns.")
                % {"sheet": body.sheet.name}
                for body in self.bodies
                if not any(body is kept for kept in bodies)
            ]
        table = _join(bodies, self.known)
        table.all_sheets, table.notes = names, notes + table.notes
        return table

    def _main_sheets(self) -> list[Body]:
        fits = [self.fit(body.sheet.name, body.headers) for body in self.bodies]
        least = min(max(fits), 0)
        suitable = [body for body, fit in zip(self.bodies, fits, strict=True) if fit >= least]
        main = max(suitable, key=lambda body: _weight(body, self.known))
        return [body for body in suitable if _is_like(body, main, self.known)]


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
    first, sizes = bodies[0].sheet, [body.size for body in bodies]
    starts = list(accumulate(sizes, initial=0))
    for number, identity in enumerate(identities, start=1):
        header = next(part[identity].header for part in parts if identity in part)
        column = Column(header, [], first.decimal_mark, from_text_file=first.is_text)
        for body, part, start in zip(bodies, parts, starts, strict=False):
            if identity in part:
                column.packs += part[identity].packs
                column.repeats = np.append(column.repeats, part[identity].repeats + start)
            elif body.size:
                column.append([""] * body.size)
        if header or not column.is_empty():
            column.header = header or f"#{number}"
            while column.header in columns:
                column.header += f" #{number}"
            columns[column.header] = column
    notes = [note for body in bodies for note in body.notes()]
    if unused := sum(body.unused_rows for body in bodies):
        notes.append(_("Rows that were never filled in, and are left out: %d.") % unused)
    if hidden := sum(np.isin(body.lines, body.sheet.hidden_lines).sum() for body in bodies):
        notes.append(_("Hidden rows, which were read like the others: %d.") % hidden)
    return Table(
        columns=list(columns.values()),
        lines=np.concatenate([body.lines for body in bodies]),
        sheets=[body.sheet.name for body in bodies],
        sheet_codes=np.repeat(np.arange(len(bodies), dtype=np.int32), sizes),
        notes=notes,
        titles=[body.title for body in bodies],
        header_line=bodies[0].header_line,
        flaws={
            start + row: cause
            for body, start in zip(bodies, starts, strict=False)
            for row, cause in body.flaws().items()
        },
        overflow=bodies[0].overflow,  # only a text file has any, and it has one sheet
    )
