"""A file on its way in: its table, how it is read, and the rows that cannot be used."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.errors import Refusal
from depots.models import Depot
from depots.toolkit.dates import EARLIEST_DATE
from depots.toolkit.jobs import Progress, no_progress
from maintenance import tabular
from maintenance.tabular import Column, Names, Parsed, Period, Question, Table, limits

from . import mapping
from .choices import READING_OPTIONS, Choices
from .kinds import Field, Kind
from .models import Batch
from .report import Report

READ = 0.2  # roughly the share of a whole import's time that reading takes
DIGEST_LENGTH = 16
MOST_NOTED = 20
# A download of bad rows names the file that they came from in a column of its own.
KEY_PREFIX = "RH-"
_KEY = re.compile(rf"{KEY_PREFIX}([0-9a-f]{{{DIGEST_LENGTH}}})")


@dataclass
class Source:
    depot: Depot
    kind: type[Kind]
    fields: Mapping[str, Field]
    file_name: str
    table: Table
    choices: Choices  # with the mapping complete
    digest: str
    mends: str = ""  # the digest of the file whose bad rows these are
    subject: int | None = None
    # The rest is found out as the cells are parsed.
    notes: list[str] = field(default_factory=list)
    parsed: list[Parsed] = field(default_factory=list)
    causes: dict[int, str] = field(default_factory=dict)
    read_dates: Any = None
    words: dict[str, Any] = field(default_factory=dict)  # for the user to mark
    different_texts: int = 0

    def require_columns(self, *but: str) -> None:
        for name, each in self.fields.items():
            if each.required and name not in but and not self.has(name):
                message = _("No column was found for “%(field)s”. Choose one of: %(columns)s.")
                headers = ", ".join(self.table.headers)
                raise Question(message % {"field": each.label, "columns": headers}, "map")
        if not len(self.table):
            raise Refusal(_("The file has a header but no rows."))

    def has(self, name: str) -> bool:
        return bool(self.choices.mapping.get(name))

    def column(self, name: str) -> Column:
        return self.table.column(self.choices.mapping[name])

    @property
    def title(self) -> str:
        return " ".join(dict.fromkeys(self.table.titles))

    def checked(self, parsed: Any) -> Any:
        """From now on, the rows in which `parsed` has a bad cell are bad."""
        if not parsed.bad.any():
            return parsed
        if parsed.header not in (self.choices["extras"] or ()):
            self.parsed.append(parsed)
            return parsed
        rows = np.flatnonzero(parsed.bad).tolist()
        self.notes += [
            _("%(place)s is imported without this value. %(cause)s")
            % {"place": self.table.place(row), "cause": parsed.problem(row)}
            for row in rows[:MOST_NOTED]
        ]
        if rows[MOST_NOTED:]:
            note = _("Unreadable values in “%(column)s”, which are left empty: %(count)d.")
            self.notes.append(note % {"column": parsed.header, "count": len(rows)})
        if parsed.values.dtype == float:
            parsed.values[rows] = np.nan
        return parsed

    def reject(self, row: int, cause: str) -> None:
        self.causes[row] = cause

    def names(self, name: str, **options: Any) -> Names:
        options.setdefault("required", self.fields[name].required)
        names = tabular.parse_names(self.column(name), **options)
        self.different_texts += len(names.names)
        limits.check_different_texts(self.different_texts)
        return self.checked(names)

    def dates(self, name: str = "date", *, required: bool = True) -> Parsed:
        self.read_dates = tabular.parse_dates(
            self.column(name),
            order=self.choices["date_order"],
            swapped=self.choices["swapped_dates"],
            periods=(periods_of(self.table, self.choices), self.table.sheet_codes),
            earliest=EARLIEST_DATE,
            latest=self.depot.today(),
            required=required,
        )
        return self.checked(self.read_dates)

    def bad(self) -> NDArray[np.bool_]:
        bad = np.zeros(len(self.table), bool)
        bad[[*self.table.flaws, *self.causes]] = True
        return np.logical_or.reduce([bad, *(parsed.bad for parsed in self.parsed)])

    def good_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(~self.bad())

    def good_table(self) -> Table:
        return self.table.of_rows(self.good_rows()) if self.bad().any() else self.table

    def problems(self) -> Iterator[tuple[int, str]]:
        """Each bad row, with its causes."""
        for row in map(int, np.flatnonzero(self.bad())):
            causes = [parsed.problem(row) for parsed in self.parsed if parsed.bad[row]]
            yield row, self.table.flaws.get(row) or " ".join(causes) or self.causes[row]

    def lost_merges(self) -> list[str]:
        """The headers of a text file's columns whose gaps look like cells that were merged."""
        return [
            column.header
            for name, each in self.fields.items()
            if self.has(name) and each.holds in ("text", "date") and not each.words
            if (column := self.column(name)).from_text_file and _looks_merged(column)
        ]

    def all_notes(self, report: Report) -> list[str]:
        """What the user should know although nothing is wrong."""
        notes = [*self.table.notes, *self.notes, *report.notes]
        if gappy := self.lost_merges():
            note = _(
                "The gaps in %s look like merged cells that were lost. They can be filled down."
            )
            notes.append(note % ", ".join(gappy))
        unused = [each for each in self.table.headers if each not in self.choices.mapping.values()]
        if unused and self.fields:
            notes.append(
                _("These columns are not used: %(columns)s.") % {"columns": ", ".join(unused)}
            )
        return notes

    def layout(self) -> dict[str, Any]:
        options = {name: value for name, value in self.choices.options.items() if value}
        if self.table.encoding not in ("", "utf_8"):
            options["encoding"] = self.table.encoding
        if self.read_dates and self.read_dates.order:
            options["date_order"] = self.read_dates.order
        if self.words:
            # The words themselves, so that no later file's new word falls under "all the others".
            marked = {word["key"]: word["mark"] for word in self.words["words"] if word["mark"]}
            options = options | {"words": options.get("words", {}) | marked, "fault_values": []}
        return {
            "headers": self.table.headers,
            "mapping": self.choices.mapping,
            "options": options,
            "titles": self.table.titles[:1],
        }


def read_source(
    depot: Depot,
    kind: type[Kind],
    data: bytes,
    file_name: str,
    choices: Choices,
    *,
    subject: int | None = None,
    recall: bool = False,
    progress: Progress = no_progress,
    on_read: Callable[[Table], None] = lambda table: None,
) -> Source:
    """With `recall`, the choices for the last file with the same headers fill any gaps."""
    step, fields = _("Reading the file"), kind.fields_for(depot, subject)
    progress(0, step)
    earlier = mapping.layouts(depot, kind)
    known = mapping.synonyms(fields, choices.mapping, *(layout["mapping"] for layout in earlier))
    table = tabular.read_table(
        data,
        known=known,
        encoding=choices["encoding"] or mapping.answered_encoding(earlier, data),
        sheets=choices["sheets"],
        header_line=choices["header_line"] or 0,
        fit=lambda sheet, headers: mapping.sheet_fit(kind, sheet, headers),
        keep_flawed=True,
        progress=lambda share: progress(share * READ, step),
    )
    mends = _take_key(table)
    on_read(table)
    progress(READ, _("Checking the rows"))
    if original := Batch.objects.filter(
        depot=depot.pk, digest=mends or "-", undone_at=None
    ).first():
        choices = _as_for(original, table, choices)
    for header in choices["fill_down"]:
        table.column(header).carry_down({""})
    if recall and not original:
        choices = mapping.recall(earlier, table, choices)
    table = kind.reshape(table, choices)
    mapped = mapping.complete(fields, known, table, choices.mapping)
    extras = [
        header
        for name, header in mapped.items()
        if header and fields[name].is_extra
        if name not in choices.mapping or header in (choices["extras"] or ())
    ]
    choices = Choices(mapped, choices.options | {"extras": extras})
    digest = hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]
    return Source(depot, kind, fields, file_name, table, choices, digest, mends, subject)


def periods_of(table: Table, choices: Choices) -> list[Period]:
    """The year and month of each sheet, from its title and its name."""
    periods = []
    for title, sheet in zip(table.titles, table.sheets, strict=True):
        year = choices["year"] or tabular.stated_year(sheet) or tabular.stated_year(title)
        months = (tabular.stated_month(text) for text in (sheet, title))
        periods.append(Period(year, next(filter(None, months), 0)))
    # A workbook of one year's months often names the year on its first sheet alone.
    years = {period.year for period in periods} - {0}
    return [each._replace(year=min(years)) for each in periods] if len(years) == 1 else periods


def _take_key(table: Table) -> str:
    """Remove the three columns that a download of bad rows adds, and return its file's digest."""
    for at, column in enumerate(table.columns):
        if match := _KEY.fullmatch(next(iter(column), "")):
            del table.columns[at : at + 3]
            return match[1]
    return ""


def _as_for(original: Batch, table: Table, choices: Choices) -> Choices:
    layout = original.layout
    table.titles = layout["titles"] * len(table.sheets)
    one_off = [name for name, option in READING_OPTIONS.items() if option.of_one_file]
    options = {name: value for name, value in layout["options"].items() if name not in one_off}
    mapped = {
        name: text for name, text in layout["mapping"].items() if text in ("", *table.headers)
    }
    given = {name: value for name, value in choices.options.items() if value}
    return Choices(mapped | choices.mapping, options | given)


def _looks_merged(column: Column) -> bool:
    """A merge leaves a value, then gaps, and the next value is seldom the same one."""
    cells = [cell.strip() for cell in islice(column, 2000)]
    repeats = sum(bool(a) and a == b for a, b in pairwise(cells))
    runs = sum(bool(a) and not b for a, b in pairwise(cells))
    return bool(cells and cells[0] and runs) and 10 * repeats < runs
