from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import printable
from depots.toolkit.commands import DepotCommand
from maintenance.imports.models import Batch
from maintenance.imports.undo import undo_batch


class Command(DepotCommand):
    help = "Take an import back. Rows that another standing import also holds stay."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("batch", type=int, help="the import's number")
        parser.add_argument(
            "--with-corrected",
            action="store_true",
            help="also remove its records that people have corrected since",
        )

    def result(self, **options: Any) -> dict[str, Any]:
        depot = self.depot(options["depot"])
        batch = Batch.objects.filter(depot=depot.pk, pk=options["batch"], joined=None).first()
        if batch is None:
            raise Refusal(_("This depot has no import number %d.") % options["batch"])
        undo_batch(Access.of_command(depot), batch, None if options["with_corrected"] else ())
        kept = [{"record": each["key"], "text": each["text"]} for each in batch.kept]
        return {"depot": depot.name, "batch": batch.pk, "file": batch.file_name, "kept": kept}

    def describe(self, result: dict[str, Any]) -> str:
        lines = [_("The import of %(file)s is undone.") % result]
        if result["kept"]:
            lines += [_("Left in place"), *(f"  {each['text']}" for each in result["kept"])]
        return "\n".join(map(printable, lines))
