from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import printable
from depots.toolkit.commands import DepotCommand, iso_date
from maintenance.planning.fleet.importing import KINDS, Options, import_table
from maintenance.planning.fleet.logbook import Tally
from maintenance.tabular import DATE_ORDERS, ENCODINGS, read_table


class Command(DepotCommand):
    help = "Import repair rules, locomotives, past repairs or mileage. All rows are saved or none."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("table", choices=list(KINDS))
        parser.add_argument("file", help="CSV or Excel")
        parser.add_argument("--map", action="append", default=[], metavar="FIELD=COLUMN")
        parser.add_argument("--date-order", choices=list(DATE_ORDERS), default="")
        parser.add_argument("--date", type=iso_date, help="of readings in a file with no dates")
        parser.add_argument("--encoding", choices=list(ENCODINGS), default="")
        parser.add_argument("--sheet", action="append", default=[])

    def result(self, **options: Any) -> dict[str, Any]:
        kind = KINDS[options["table"]]
        depot = self.depot(options["depot"], may_be_new=True)
        mapping = {}
        for pair in options["map"]:
            name, equals, header = pair.partition("=")
            if not equals or name not in kind.synonyms:
                raise Refusal(
                    _("--map takes FIELD=COLUMN, where FIELD is one of: %s.")
                    % ", ".join(kind.synonyms)
                )
            mapping[name] = header
        table = read_table(
            options["file"],
            known=kind.synonyms | {name: [header] for name, header in mapping.items() if header},
            encoding=options["encoding"],
            sheets=options["sheet"],
        )
        chosen = Options(mapping, options["date_order"], options["date"])
        outcome = import_table(Access.of_command(depot), kind, table, chosen)
        return {"depot": depot.name, **outcome.tally._asdict(), "notes": outcome.notes}

    def describe(self, result: dict[str, Any]) -> str:
        tally = Tally(*(result[name] for name in Tally._fields))
        return "\n".join([str(tally), *map(printable, result["notes"])])
