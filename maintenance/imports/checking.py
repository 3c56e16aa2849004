"""Everything that an import finds out before it writes. Nothing here takes a lock."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from depots.models import Depot
from depots.toolkit.jobs import Progress, no_progress
from maintenance.tabular import Table, read_table

from . import mapping
from .matching import Matches, match_rows
from .rows import Choices, ParsedTable, parse_table

# Roughly the share of a whole import's time that has passed after each step.
READ, PARSED, MATCHED = 0.2, 0.3, 0.4


@dataclass
class Check:
    depot: Depot
    choices: Choices  # with the mapping complete
    parsed: ParsedTable
    matches: Matches

    def notes(self) -> Iterator[str]:
        """What the user should know although nothing is wrong."""
        table, faults = self.parsed.table, self.parsed.rows["fault"]
        yield from table.notes
        if self.choices.fault_values and True not in faults.values:
            yield _("No row has any of the fault values, so no row counts as a fault.")
        for name in ("team", "component"):
            cells = self.parsed.rows.get(name)
            # As when a sheet with merged cells was saved as CSV.
            if cells and (empty := int((cells.codes == 0).sum())):
                yield _("Rows with an empty “%(column)s”, which show as unassigned: %(count)d.") % {
                    "column": self.choices.mapping[name],
                    "count": empty,
                }
        if unused := [text for text in table.headers if text not in self.choices.mapping.values()]:
            yield _("These columns are not used: %(columns)s.") % {"columns": ", ".join(unused)}


def read_records(
    depot: Depot, data: bytes, choices: Choices, progress: Progress = no_progress
) -> Table:
    step = _("Reading the file")
    progress(0, step)
    return read_table(
        data,
        known=mapping.expected_headers(depot, choices),
        encoding=choices.encoding,
        sheets=choices.sheets,
        keep_overflow=True,
        progress=lambda share: progress(share * READ, step),
    )


def check_table(
    depot: Depot, table: Table, choices: Choices, progress: Progress = no_progress
) -> Check:
    choices = mapping.complete(depot, table, choices)
    progress(READ, _("Checking the rows"))
    parsed = parse_table(table, choices, depot.today())
    progress(PARSED, _("Comparing with the stored records"))
    return Check(depot, choices, parsed, match_rows(depot, parsed.rows))
