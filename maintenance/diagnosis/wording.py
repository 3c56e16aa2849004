"""Rules, flags and warnings in the reader's language."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from depots.names import name_key
from maintenance.mining.classifier import Doubt, Method
from maintenance.mining.evaluation import Scheme
from maintenance.mining.rules import Condition, Range, Rule

FEW_ROWS = 5
METHODS = {
    Method.DEFAULT.value: gettext_lazy("Short rules (recommended)"),
    Method.PAPER.value: gettext_lazy("The paper's method"),
}
SCHEMES = {
    Scheme.CROSS_VALIDATION.value: gettext_lazy("Cross-validation"),
    Scheme.FIRST_TENTH.value: gettext_lazy("The first tenth against the rest"),
}
_DOUBTS = {
    Doubt.MISSING: gettext_lazy("“%s” is missing"),
    Doubt.UNSEEN: gettext_lazy("“%s” has a value that training never saw here"),
    Doubt.OUT_OF_RANGE: gettext_lazy("“%s” is far outside the range seen in training"),
    Doubt.UNREADABLE: gettext_lazy("“%s” is not a number, and counts as missing"),
}
_ALL_CLEAR = {"正常", "无故障", "无缺陷", "良好", "合格", "normal", "no fault", "no defect", "ok"}


def is_all_clear(label: str) -> bool:
    return name_key(label) in _ALL_CLEAR


def listed(items: Any) -> str:
    # Translators: what stands between the items of a list.
    return pgettext("list", ", ").join(map(str, items))


def value_text(value: str | float | None) -> str:
    if value is None:
        return _("(empty)")
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def condition_text(condition: Condition) -> str:
    column = condition.column
    if isinstance(condition, Range):
        above, at_most = value_text(condition.above), value_text(condition.at_most)
        if condition.above is None:
            text = f"{column} ≤ {at_most}"
        elif condition.at_most is None:
            text = f"{column} > {above}"
        else:
            text = f"{above} < {column} ≤ {at_most}"
        return _("%s (or empty)") % text if condition.or_empty else text
    values = listed(map(value_text, condition.values))
    if len(condition.values) == 1:
        return f"{column} {'≠' if condition.negated else '='} {values}"
    none_of, one_of = _("%(column)s is none of %(values)s"), _("%(column)s is one of %(values)s")
    return (none_of if condition.negated else one_of) % {"column": column, "values": values}


def conditions_text(rule: Rule) -> str:
    return _(" AND ").join(map(condition_text, rule.conditions)) or _("any case")


def rule_text(rule: Rule) -> str:
    parts = {"conditions": conditions_text(rule), "label": rule.label}
    return _("IF %(conditions)s THEN %(label)s") % parts


def flag_text(flag: dict[str, str]) -> str:
    return _DOUBTS[Doubt[flag["reason"].upper()]] % flag["column"]


def warnings(report: dict[str, Any]) -> list[str]:
    """What a user should know before trusting the model."""
    found = []
    classes, evaluation = report["classes"], report["evaluation"]
    if report["unlabelled_rows"]:
        found.append(_("Rows left out because they have no class: %d.") % report["unlabelled_rows"])
    if report["rule_count"] == 1:
        found.append(
            _("No column tells the classes apart, so every case gets the commonest class.")
            if report["reduct"] or report["method"] == Method.DEFAULT
            else _(
                "Every row conflicts with another, so the reduct is empty and every case gets the "
                "commonest class. Try more clusters or the recommended method."
            )
        )
    elif unnamed := [item["name"] for item in classes if not item["rules"]]:
        found.append(_("No rule ever answers with: %s.") % listed(unnamed))
    if rare := [item["name"] for item in classes if item["rows"] < FEW_ROWS]:
        found.append(
            _("These classes have under %(few)d rows, too few to learn or test well: %(names)s.")
            % {"few": FEW_ROWS, "names": listed(rare)}
        )
    if evaluation and evaluation["accuracy"] <= evaluation["baseline"]:
        found.append(_("The rules do no better than always answering with the commonest class."))
    if evaluation and evaluation["scheme"] == Scheme.FIRST_TENTH and evaluation["untrained"]:
        found.append(
            _("The first tenth has no row of: %s. If the table is sorted, use cross-validation.")
            % listed(evaluation["untrained"])
        )
    return found


def coding_text(column: dict[str, Any]) -> str:
    """How a column of the report was discretised."""
    if column["cuts"] is None:
        return _("Values kept as they are: %d") % column["values"]
    return " | ".join(map(value_text, column["cuts"])) or _("No useful cut")


def rivals(evaluation: dict[str, Any]) -> list[tuple[str, float, float]]:
    """The model and what it is compared with: name, accuracy and number of rules."""
    plain = evaluation["plain_id3_accuracy"], evaluation["plain_id3_rules"]
    return [
        (_("These rules"), evaluation["accuracy"], evaluation["rules"]),
        (_("Plain ID3, without reduction"), *plain),
        (_("Always the commonest class"), evaluation["baseline"], 1),
    ]


def confusion(report: dict[str, Any]) -> tuple[list[str], list[tuple]]:
    """The matrix's header, and for each class its name, counts, recall and precision."""
    names = [item["name"] for item in report["classes"]]
    scores = (report["evaluation"][key] for key in ("confusion", "recall", "precision"))
    header = [_("True class"), *names, _("Recall"), _("Precision")]
    return header, list(zip(names, *scores, strict=True))
