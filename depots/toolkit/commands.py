"""What all of Roundhouse's commands share: --depot, --format, and refusals without a traceback."""

import argparse
import datetime as dt
import json
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError, connection
from django.utils import timezone
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot
from depots.names import clean_name, name_key, printable
from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE, within_reason

FIRST_DEPOT_NAME = "Depot"


def iso_date(text: str) -> dt.date:
    try:
        return within_reason(dt.date.fromisoformat(text))
    except ValueError:
        problem = (
            f"{text!r} is not a date such as 2026-09-01, from {EARLIEST_DATE} to {LATEST_DATE}"
        )
        raise argparse.ArgumentTypeError(problem) from None


def text_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    lines = [["-" if cell is None else printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


class Command(BaseCommand):
    """Subclasses give `result`, a JSON-ready value, and `describe`, the same for people."""

    # The checks import every page, which costs more than most commands do.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def result(self, **options: Any) -> Any:
        raise NotImplementedError

    def describe(self, result: Any) -> str:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            result = self.result(**options)
        except (Refusal, OSError, DatabaseError) as cause:
            raise CommandError(str(cause)) from cause
        if options["format"] == "json":
            self.stdout.write(
                json.dumps(result, cls=DjangoJSONEncoder, ensure_ascii=False, allow_nan=False)
            )
        else:
            self.stdout.write(self.describe(result))


class DepotCommand(Command):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--depot", help="needed once there are several depots")

    def depot(self, name: str | None, *, may_be_new: bool = False) -> Depot:
        """The depot meant. A new one comes back unsaved, so that a refused import leaves none.

        Where there is no depot at all, reading commands get an empty one that matches no rows.
        """
        require_tables()
        depots = list(Depot.objects.all())
        if name is not None:
            matches = [depot for depot in depots if name_key(depot.name) == name_key(name)]
            if not matches and not (may_be_new and 0 < len(clean_name(name)) <= 100):
                raise Refusal(_("There is no depot named “%s”.") % name)
            depots = matches
        if len(depots) > 1:
            raise Refusal(_("Choose a depot with --depot: %s") % ", ".join(map(str, depots)))
        if not depots:
            return Depot(pk=None if may_be_new else 0, name=clean_name(name or FIRST_DEPOT_NAME))
        timezone.activate(depots[0].zone)
        return depots[0]


def require_tables() -> None:
    if Depot._meta.db_table not in connection.introspection.table_names():
        raise Refusal(_("The database is empty. Run the migrate command first."))
