from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import printable
from depots.toolkit.commands import DepotCommand, text_table
from maintenance.diagnosis import services, wording
from maintenance.diagnosis.cases import answer_table, read_cases
from maintenance.diagnosis.columns import ColumnKind, Why, survey
from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.record_table import records_table, survey_records
from maintenance.diagnosis.study import MOST_CLUSTERS, Plan, Study, run_study
from maintenance.imports.choices import FILE_OPTIONS
from maintenance.imports.command import add_options, with_hint
from maintenance.mining.classifier import Classifier, Method
from maintenance.mining.evaluation import Scheme
from maintenance.mining.rules import RuleBook
from maintenance.mining.training import WARD_CLUSTERS, Recipe
from maintenance.tabular import read_table

KIND_OPTIONS = {
    "number": ColumnKind.NUMBER,
    "category": ColumnKind.CATEGORY,
    "ignore": ColumnKind.IGNORED,
}


def from_two_to(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and 2 <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from 2 to {most}")
        return int(text)

    return parse


class Command(DepotCommand):
    help = "Learn IF-THEN rules from a labelled table, test them, and classify new cases."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("file", nargs="?", help="the table to learn from: CSV or a workbook")
        add("--records", action="store_true", help="learn from the depot's repair records instead")
        add("--model", metavar="NAME", help="use the depot's newest saved model of this name")
        add("--target", metavar="COLUMN", help="the class column")
        add("--classify", metavar="FILE", help="a table of cases to classify")
        add("--method", choices=list(wording.METHODS), default=Method.DEFAULT.value)
        add("--test", choices=[*wording.SCHEMES, "none"], default=Scheme.CROSS_VALIDATION.value)
        add("--most-rules", type=from_two_to(10**6), metavar="N", help="for the default method")
        clusters = from_two_to(MOST_CLUSTERS)
        add("--clusters", type=clusters, default=WARD_CLUSTERS, help="for the paper's method")
        for option in KIND_OPTIONS:
            add(
                f"--{option}",
                action="append",
                default=[],
                metavar="COLUMN",
                help="overrides the guess",
            )
        add("--save", metavar="NAME", help="store the model in the depot")
        add_options(parser, FILE_OPTIONS)

    def result(self, **options: Any) -> dict[str, Any]:
        try:
            return self._diagnose(options)
        except Refusal as refusal:
            raise with_hint(refusal) from None

    def _diagnose(self, options: dict[str, Any]) -> dict[str, Any]:
        if sum(bool(options[source]) for source in ("file", "records", "model")) != 1:
            raise Refusal(_("Give exactly one of FILE, --records and --model."))
        depot = self.depot(options["depot"]) if options["save"] else None
        if depot and not depot.pk:
            raise Refusal(_("There is no depot to save the model in. Import records first."))
        study = self._saved(options) if options["model"] else self._learnt(options)
        cases = _cases(study.classifier, options["classify"], _reading(options))
        if depot:
            source = Path(options["file"]).name if options["file"] else options["model"]
            source = source or _("Repair records")
            services.save_model(
                Access.of_command(depot), study, name=options["save"], source=source
            )
        report = study.report
        rules = [
            {
                "number": rule.number,
                "if": [wording.condition_text(condition) for condition in rule.conditions],
                "then": rule.label,
                "support": rule.support,
                "confidence": rule.confidence,
            }
            for rule in RuleBook(study.classifier).rules()
        ]
        return {
            **report,
            "accuracy": report["evaluation"] and report["evaluation"]["accuracy"],
            "warnings": wording.warnings(report),
            "rules": rules,
            **cases,
        }

    def _saved(self, options: dict[str, Any]) -> Study:
        models = SavedModel.objects.filter(depot=self.depot(options["depot"]).pk)
        if (model := models.filter(name=options["model"]).first()) is None:
            raise Refusal(_("There is no saved model named “%s”.") % options["model"])
        return Study(model.classifier, model.report)

    def _learnt(self, options: dict[str, Any]) -> Study:
        if options["records"]:
            table = records_table(self.depot(options["depot"]))
            guesses, target = survey_records(table), options["target"] or table.headers[-1]
        elif target := options["target"]:
            table = read_table(options["file"], **_reading(options))
            guesses = survey(table)
        else:
            raise Refusal(_("Name the class column with --target."))

        def place_of(header: str) -> int:
            return table.headers.index(table.column(header).header)

        kinds = [guess.kind for guess in guesses]
        for option, kind in KIND_OPTIONS.items():
            for header in options[option]:
                kinds[place_of(header)] = kind
        recipe = Recipe(Method(options["method"]), options["clusters"], options["most_rules"])
        scheme = None if options["test"] == "none" else Scheme(options["test"])
        plan = Plan(place_of(target), kinds, recipe, scheme)
        return run_study(table, guesses, plan, events=options["records"])

    def describe(self, result: dict[str, Any]) -> str:
        return "\n\n".join(filter(None, _paragraphs(result)))


def _reading(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in FILE_OPTIONS if options[name]}


def _cases(classifier: Classifier, path: str | None, reading: dict[str, Any]) -> dict[str, list]:
    if not path:
        return {"predictions": [], "cases": [], "case_notes": []}
    table = read_cases(classifier, path, **reading)
    text = cache(wording.rule_text)
    cases = [
        {
            "line": line,
            "label": answer.rule.label,
            "rule": answer.rule.number,
            "rule_text": text(answer.rule),
            "confidence": answer.rule.confidence,
            "flags": answer.flags,
        }
        for line, answer in zip(table.lines.tolist(), answer_table(classifier, table), strict=True)
    ]
    labels = [case["label"] for case in cases]
    return {"predictions": labels, "cases": cases, "case_notes": table.notes}


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _paragraphs(result: dict[str, Any]) -> Iterator[str]:
    dropped = result["duplicates_dropped"] or not result["duplicates"]
    ignored = (
        f"{item['name']} ({Why(item['why']).label})" if item["why"] else item["name"]
        for item in result["ignored"]
    )
    facts = [
        (_("Rows"), result["rows"]),
        (_("Duplicates dropped") if dropped else _("Look-alike rows kept"), result["duplicates"]),
        (_("Ignored"), wording.listed(ignored)),
        (_("Conflicting rows"), result["conflicting_rows"]),
        (_("Dependency degree"), f"{result['dependency']:.3f}"),
        (_("Core"), wording.listed(result["core"])),
        (_("Reduct"), wording.listed(result["reduct"])),
    ]
    yield "\n".join(printable(f"{name}: {'-' if value == '' else value}") for name, value in facts)
    yield text_table(
        [
            _("Column"),
            _("Significance among all columns"),
            _("Significance in the reduct"),
            _("Cut points"),
        ],
        [
            (
                column["name"],
                _percent(column["significance"]),
                _percent(column["reduct_significance"]),
                wording.coding_text(column),
            )
            for column in result["columns"]
        ],
    )
    yield text_table(
        [_("Rule"), _("Support"), _("Confidence"), _("Then"), _("If")],
        [
            (
                r["number"],
                r["support"],
                _percent(r["confidence"]),
                r["then"],
                _(" AND ").join(r["if"]),
            )
            for r in result["rules"]
        ],
    )
    if evaluation := result["evaluation"]:
        yield text_table(
            [wording.SCHEMES[evaluation["scheme"]], _("Accuracy")],
            [(name, _percent(share)) for name, share, _rules in wording.rivals(evaluation)],
        )
        header, matrix = wording.confusion(result)
        yield text_table(
            header, [(name, *counts, *map(_percent, shares)) for name, counts, *shares in matrix]
        )
    if result["cases"]:
        yield text_table(
            [_("Line"), _("Diagnosed as"), _("Rule"), _("Confidence"), _("To check")],
            [
                (
                    case["line"],
                    case["label"],
                    case["rule"] or case["rule_text"],
                    _percent(case["confidence"]),
                    wording.listed(map(wording.flag_text, case["flags"])),
                )
                for case in result["cases"]
            ],
        )
    yield "\n".join(map(printable, [*result["notes"], *result["case_notes"], *result["warnings"]]))
