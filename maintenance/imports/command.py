"""What every import command shares: its options, its JSON and its table."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import printable
from depots.toolkit.commands import DepotCommand, text_table
from depots.toolkit.spreadsheets import csv_chunks, write_workbook
from maintenance.tabular import ENCODINGS, Question, read_file

from . import bad_rows, services
from .choices import READING_OPTIONS, Choices, Decisions, Option, Verdict
from .kinds import KINDS, Kind
from .models import COUNTS
from .names import NAME_MODELS
from .report import Report, describe_change
from .source import Source, read_source

HINTS = {"map": "--map FIELD=COLUMN", "all_faults": "--map fault=COLUMN, --all-faults"}


def field_and_column(text: str) -> tuple[str, str]:
    name, equals, header = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form FIELD=COLUMN")
    return name.strip().lower(), header.strip()


def add_options(parser: CommandParser, options: Mapping[str, Option]) -> None:
    for name, option in options.items():
        argument = dict(option.argument)
        parser.add_argument(argument.pop("flag", _flag(name)), dest=name, **argument)


def with_hint(refusal: Refusal, bad_rows_hint: str = "") -> Refusal:
    """The refusal for a terminal, naming the option that answers it."""
    lines = str(refusal).split("\n")
    if isinstance(refusal, Question):
        flag = HINTS.get(refusal.option) or _flag(refusal.option)
        lines.append(_("Answer with: %s") % ("" if refusal.answers else flag))
        lines += [f"  {flag} {value}    {text}" for value, text in refusal.answers.items()]
    elif isinstance(refusal, bad_rows.BadRows):
        lines.append(_("Options that may help: %(options)s") % {"options": bad_rows_hint})
    return Refusal("\n".join(map(printable, lines)))


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class ImportCommand(DepotCommand):
    """With several `kinds`, the first argument says which."""

    kinds: tuple[str, ...]
    bad_rows_hint = "--skip-bad-rows, --bad-rows FILE, --map FIELD=COLUMN"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        if len(self.kinds) > 1:
            add("kind", choices=self.kinds)
        add("file", type=Path, help="CSV or a workbook")
        fields = "; ".join(f"{kind}: {', '.join(KINDS[kind].fields)}" for kind in self.kinds)
        add(
            "--map",
            action="append",
            default=[],
            type=field_and_column,
            metavar="FIELD=COLUMN",
            help=f"an empty COLUMN leaves the field out. The fields of {fields}",
        )
        own = {name: each for kind in self.kinds for name, each in KINDS[kind].options.items()}
        add_options(parser, READING_OPTIONS | own)
        add("--skip-bad-rows", action="store_true", help="store the good rows and list the rest")
        add("--bad-rows", type=Path, metavar="FILE", help="write them to this .xlsx or .csv file")
        add(
            "--changes",
            choices=Verdict.values,
            help="for a row that seems to correct a stored one: keep that and list the row, update "
            "it (which also fills in), or add the row as another",
        )
        add("--fill-in", action="store_true", help="bring stored rows into line with the file")
        add("--dry-run", action="store_true", help="check, and store nothing")

    def result(self, **options: Any) -> dict[str, Any]:
        try:
            return self._import(KINDS[options.get("kind", self.kinds[0])], options)
        except Refusal as refusal:
            raise with_hint(refusal, self.bad_rows_hint) from None

    def _import(self, kind: type[Kind], options: dict[str, Any]) -> dict[str, Any]:
        access = Access.of_command(self.depot(options["depot"], may_be_new=True))
        given = {name: options[name] for name in (*READING_OPTIONS, *kind.options)}
        path, choices = options["file"], Choices(dict(options["map"]), given)
        source = read_source(access.depot, kind, read_file(path), path.name, choices)
        fill_in = options["fill_in"] or options["changes"] == Verdict.UPDATE
        decisions = Decisions(options["skip_bad_rows"], options["changes"] or "", fill_in=fill_in)
        if options["bad_rows"] and options["bad_rows"].resolve() == path.resolve():
            raise Refusal(_("Give the bad rows a file other than the one that is imported."))
        file, batch = kind(source), None
        try:
            if options["dry_run"]:
                report = services.check(access, file, decisions)
                bad_rows.require_consent(source, decisions)
            else:
                batch, report = services.accept(access, file, decisions)
        finally:
            if options["bad_rows"] and source.bad().any():
                _write_bad_rows(source, options["bad_rows"])
        return {
            "depot": access.depot.name,
            "batch": batch and batch.number,
            "dry_run": options["dry_run"],
            **_summary(source, report),
        }

    def describe(self, result: dict[str, Any]) -> str:
        counts = [(str(label), result[count]) for count, label in COUNTS.items()]
        counts += [
            (_("New: %(kind)s") % {"kind": NAME_MODELS[name]._meta.verbose_name_plural}, count)
            for name, count in result["created"].items()
            if count
        ]
        read_as = [result["encoding"], *result["sheets"], result["date_order"]]
        columns = ", ".join(map("=".join, result["columns"].items()))
        lines = [
            _("Read as: %(details)s") % {"details": ", ".join(filter(None, read_as))},
            _("Columns: %(columns)s") % {"columns": columns},
            *result["notes"],
            *(
                _("“%(name)s” looks like “%(other)s”.") % {"name": name, "other": other}
                for name, other in result["lookalikes"]
            ),
            *(f"{row['place']}: {row['cause']}" for row in result["bad_rows"]),
            *map(describe_change, result["changes"]),
        ]
        if result["unconfirmed"] and any("key" in change for change in result["changes"]):
            lines.append(_("To confirm the changes, run again with --changes update or add."))
        if result["unconfirmed"] and any("fills_in" in change for change in result["changes"]):
            lines.append(
                _("To bring stored rows into line with the file, run again with --fill-in.")
            )
        if result["dry_run"]:
            lines.append(_("This was a dry run. Nothing was stored."))
        else:
            lines.append(_("To take it back, run: undo_import %d") % result["batch"])
        table = text_table([result["depot"], _("Count")], counts)
        return "\n".join([table, "", *map(printable, lines)])


def _summary(source: Source, report: Report) -> dict[str, Any]:
    table, bad = source.table, bad_rows.listed(source)
    alike = [pair for names in report.names for pair in names["lookalikes"]]
    return {
        "rows": len(table),
        **{count: getattr(report, count, len(bad)) for count in COUNTS},
        "created": dict.fromkeys(NAME_MODELS, 0) | {n["field"]: n["count"] for n in report.names},
        "lookalikes": alike + [(each["name"], each["other"]) for each in report.merges],
        "columns": {name: text for name, text in source.choices.mapping.items() if text},
        "encoding": ENCODINGS.get(table.encoding),
        "sheets": list(filter(None, table.sheets)),
        "date_order": getattr(source.read_dates, "order", "") or None,
        "notes": source.all_notes(report),
        "changes": report.changes,
        "bad_rows": bad,
    }


def _write_bad_rows(source: Source, path: Path) -> None:
    with path.open("wb") as file:
        if path.suffix.lower() == ".xlsx":
            write_workbook(file, [bad_rows.as_sheet(source)])
        else:
            file.writelines(csv_chunks(bad_rows.as_sheet(source)))
