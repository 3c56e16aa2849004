"""The rows that cannot be imported: refusing over them, listing them, and handing them back."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from depots.errors import Refusal
from depots.toolkit.spreadsheets import Sheet

from .choices import Decisions
from .source import KEY_PREFIX, Source

MOST_NAMED = 20
MOST_SKIPPED = 200_000  # each is listed, and so many mean that the file is misread


class BadRows(Refusal):
    pass


def require_consent(source: Source, decisions: Decisions) -> None:
    bad = source.bad()
    if bad.any() and (not decisions.skip_bad_rows or bad.all() or bad.sum() > MOST_SKIPPED):
        count = int(bad.sum())
        lines = [f"{row['place']}: {row['cause']}" for row in listed(source, MOST_NAMED)]
        total = ngettext(
            "%(count)d row is bad. Nothing was stored.",
            "%(count)d rows are bad. Nothing was stored.",
            count,
        )
        raise BadRows("\n".join([*lines, total % {"count": count}]))


def listed(source: Source, limit: int | None = None) -> list[dict[str, Any]]:
    table = source.table
    return [
        {
            "place": table.place(row),
            "sheet": table.sheets[table.sheet_codes[row]] or None,
            "line": int(table.lines[row]),
            "cause": cause,
        }
        for row, cause in islice(source.problems(), limit)
    ]


def as_sheet(source: Source) -> Sheet:
    """Under the file's own headers, and with a key by which they join its import once corrected."""
    table, dates, key = source.table, source.read_dates, KEY_PREFIX + source.digest
    amounts = {
        table.headers.index(column.header): set(column.repeats.tolist())
        for name, field in source.fields.items()
        if field.holds == "amount" and source.has(name) and (column := source.column(name))
    }

    def rows() -> Iterator[list[Any]]:
        for cells, (row, cause) in zip(table.rows(source.bad()), source.problems(), strict=True):
            cells = ["" if row in amounts.get(at, ()) else cell for at, cell in enumerate(cells)]
            # As it was understood, since a few rows alone may not show their order or their year.
            if dates and not dates.bad[row] and (day := dates.values[row].item()):
                cells[table.headers.index(dates.header)] = str(day)
            yield [*cells, key, table.place(row), cause, *table.overflow.get(row, [])]

    header = [*table.headers, _("Import key (leave as it is)"), _("Where"), _("What is wrong")]
    return Sheet(_("Bad rows"), header, rows())
