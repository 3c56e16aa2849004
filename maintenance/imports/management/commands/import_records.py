import argparse
import re
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import printable
from depots.toolkit.commands import DepotCommand, text_table
from maintenance.imports import summary
from maintenance.imports.checking import check_table, read_records
from maintenance.imports.fields import FIELDS, NAME_FIELDS, name_model
from maintenance.imports.models import COUNTS
from maintenance.imports.rows import Choices, ColumnNeeded
from maintenance.imports.services import BadRows, Decisions, Verdict, accept, draft_batch
from maintenance.tabular import DATE_ORDERS, ENCODINGS, DateOrderNeeded, read_file

CHANGES_LISTED = 1000
HINTS = {
    DateOrderNeeded: "--date-order dmy | mdy | ymd",
    ColumnNeeded: "--map FIELD=COLUMN, --all-faults",
    BadRows: "--skip-bad-rows, --fault-values A,B, --map FIELD=COLUMN",
}


def field_and_column(text: str) -> tuple[str, str]:
    name, equals, header = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form FIELD=COLUMN")
    return name.strip().lower(), header.strip()


def encoding_name(text: str) -> str:
    aliases = {"utf8": "utf_8", "utf16": "utf_16", "gbk": "gb18030", "windows1252": "cp1252"}
    return aliases.get(re.sub("[-_]", "", text.lower()), text.lower())


class Command(DepotCommand):
    help = "Import repair records from a CSV file or a workbook. All rows are stored, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            type=field_and_column,
            metavar="FIELD=COLUMN",
            help=f"FIELD is one of {', '.join(FIELDS)}; an empty COLUMN leaves the field out",
        )
        faults = parser.add_mutually_exclusive_group()
        faults.add_argument(
            "--fault-values",
            default="",
            metavar="A,B",
            help="the values that mean a fault; every other value means no fault",
        )
        faults.add_argument("--all-faults", action="store_true", help="every row is a fault")
        parser.add_argument("--date-order", choices=DATE_ORDERS, help="for dates like 01/09/2026")
        parser.add_argument("--encoding", type=encoding_name, choices=list(ENCODINGS))
        parser.add_argument("--sheet", action="append", default=[], help="read only this sheet")
        parser.add_argument(
            "--skip-bad-rows", action="store_true", help="store the good rows and list the rest"
        )
        parser.add_argument(
            "--changes",
            choices=Verdict.values,
            default=Verdict.KEEP,
            help="for a row that differs from the stored record of its ticket: keep that record "
            "and list the row (the default), update the record, or add the row as another",
        )
        parser.add_argument("--dry-run", action="store_true", help="check, and store nothing")

    def result(self, **options: Any) -> dict[str, Any]:
        try:
            return self._import(**options)
        except Refusal as refusal:
            lines = [printable(line) for line in str(refusal).split("\n")]
            if hint := HINTS.get(type(refusal)):
                lines.append(_("Options that may help: %(options)s") % {"options": hint})
            raise Refusal("\n".join(lines)) from None

    def _import(self, file: Path, **options: Any) -> dict[str, Any]:
        depot = self.depot(options["depot"], may_be_new=True)
        choices = Choices(
            mapping=dict(options["map"]),
            fault_values=Choices.split_words(options["fault_values"]),
            all_faults=options["all_faults"],
            date_order=options["date_order"] or "",
            encoding=options["encoding"] or "",
            sheets=options["sheet"],
        )
        check = check_table(depot, read_records(depot, read_file(file), choices), choices)
        names, changes = summary.names_to_create(check), summary.changes(check, CHANGES_LISTED)
        decisions = Decisions(options["skip_bad_rows"], options["changes"])
        if options["dry_run"]:
            batch = draft_batch(check, decisions)
            created = {kind["field"]: kind["count"] for kind in names}
        else:
            batch = accept(Access.of_command(check.depot), check, file.name, decisions)
            created = {name: found.count() for name, found in batch.created_names().items()}
        table = check.parsed.table
        return {
            "depot": check.depot.name,
            "batch": batch.pk,
            "dry_run": options["dry_run"],
            "rows": len(table),
            **{count: getattr(batch, count) for count in COUNTS},
            "created": dict.fromkeys(NAME_FIELDS, 0) | created,
            "lookalikes": [pair for kind in names for pair in kind["lookalikes"]],
            "columns": {name: text for name, text in check.choices.mapping.items() if text},
            "encoding": ENCODINGS.get(table.encoding),
            "sheets": list(filter(None, table.sheets)),
            "date_order": check.parsed.date_order or None,
            "notes": list(check.notes()),
            "changes": changes,
            "bad_rows": summary.bad_rows(check.parsed),
        }

    def describe(self, result: dict[str, Any]) -> str:
        counts = [(str(label), result[count]) for count, label in COUNTS.items()]
        counts += [
            (_("New: %(kind)s") % {"kind": name_model(name)._meta.verbose_name_plural}, count)
            for name, count in result["created"].items()
            if count
        ]
        read_as = [result["encoding"], *result["sheets"], result["date_order"]]
        lines = [
            _("Read as: %(details)s") % {"details": ", ".join(filter(None, read_as))},
            _("Columns: %(columns)s")
            % {"columns": ", ".join(map("=".join, result["columns"].items()))},
            *result["notes"],
            *(
                _("“%(name)s” looks like “%(other)s”.") % {"name": name, "other": other}
                for name, other in result["lookalikes"]
            ),
            *(f"{row['place']}: {row['cause']}" for row in result["bad_rows"]),
            *map(_describe_change, result["changes"]),
        ]
        if result["unconfirmed"]:
            lines.append(_("To confirm the changes, run again with --changes update or add."))
        if result["dry_run"]:
            lines.append(_("This was a dry run. Nothing was stored."))
        table = text_table([result["depot"], _("Count")], counts)
        return "\n".join([table, "", *map(printable, lines)])


def _describe_change(change: dict[str, Any]) -> str:
    fields = (f"{f['label']} “{f['stored']}” → “{f['file']}”" for f in change["fields"])
    return _("%(place)s differs from record %(record)d of ticket %(ticket)s: %(differences)s") % (
        change | {"differences": "; ".join(fields)}
    )
