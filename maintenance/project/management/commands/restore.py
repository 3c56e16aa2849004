from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.models import Depot
from depots.toolkit import commands
from maintenance.project.backups.restoring import restore
from maintenance.records.models import Record


class Command(commands.Command):
    help = "Check a backup, then make it this installation's data."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="replace existing data, keeping a copy of it"
        )

    def result(self, **options: Any) -> dict[str, Any]:
        kept = restore(options["file"], replace=options["replace"])
        depots = [
            {"depot": depot.name, "records": Record.objects.filter(depot=depot).count()}
            for depot in Depot.objects.all()
        ]
        return {"file": str(options["file"]), "depots": depots, "kept": kept and str(kept)}

    def describe(self, result: dict[str, Any]) -> str:
        rows = [[each["depot"], f"{each['records']:,}"] for each in result["depots"]]
        lines = [
            _("Restored %s.") % result["file"],
            commands.text_table([_("Depot"), _("Records")], rows),
        ]
        if result["kept"]:
            lines.append(_("The data that it replaced is kept as %s") % result["kept"])
        return "\n".join(lines)
