from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.toolkit import commands
from maintenance.project.backups.saving import write_backup


class Command(commands.Command):
    help = "Write all depots and users to one file. People can go on working."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="write over an existing file")

    def result(self, **options: Any) -> dict[str, Any]:
        commands.require_tables()
        file = options["file"]
        write_backup(file, replace=options["replace"])
        return {"file": str(file), "bytes": file.stat().st_size}

    def describe(self, result: dict[str, Any]) -> str:
        size = f"{result['bytes'] / 2**20:,.1f} MB"
        return _("Backed up to %(file)s (%(size)s).") % {"file": result["file"], "size": size}
