"""Training on a table and writing up every step. It needs no database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.toolkit.jobs import Progress, no_progress
from maintenance import tabular
from maintenance.diagnosis.columns import ColumnKind, Guess, decision_table
from maintenance.mining.classifier import Classifier
from maintenance.mining.decision_table import DecisionTable
from maintenance.mining.evaluation import Evaluation, Scheme, evaluate
from maintenance.mining.grouping import Ints
from maintenance.mining.scales import Intervals
from maintenance.mining.training import Recipe, Training, train

MOST_CLUSTERS = 50
CONFLICTS_SHOWN = 10
LINES_SHOWN = 5


@dataclass(frozen=True)
class Plan:
    """The user's choices."""

    target: int  # the class column's position
    kinds: Sequence[str]  # a ColumnKind for every column
    recipe: Recipe = field(default_factory=Recipe)
    scheme: Scheme | None = Scheme.CROSS_VALIDATION


@dataclass(frozen=True)
class Study:
    classifier: Classifier
    report: dict[str, Any]  # plain JSON, in no particular language


def run_study(
    table: tabular.Table,
    guesses: Sequence[Guess],
    plan: Plan,
    *,
    events: bool = False,
    progress: Progress = no_progress,
) -> Study:
    progress(0.1, _("Reading the columns"))
    examples, rows = decision_table(table, plan.target, plan.kinds, events=events)
    progress(0.2, _("Finding cut points, the reduct and the rules"))
    training = train(examples, plan.recipe)

    def testing(share: float) -> None:
        progress(0.35 + 0.6 * share, _("Testing on rows that training never saw"))

    testing(0)
    evaluation = None
    if plan.scheme:
        evaluation = _evaluation(evaluate(examples, plan.recipe, plan.scheme, testing), plan.scheme)
    classifier, tree = training.classifier, training.classifier.tree
    rules = np.bincount(tree.labels()[tree.leaves()], minlength=len(examples.classes))
    report = {
        "target": table.headers[plan.target],
        "method": plan.recipe.method.value,
        "rows": len(table),
        "unlabelled_rows": len(table) - len(examples),
        "duplicates": training.duplicates,
        "duplicates_dropped": training.duplicates_dropped,
        "ignored": [
            {"name": guess.name, "why": str(guess.why)}
            for place, guess in enumerate(guesses)
            if plan.kinds[place] == ColumnKind.IGNORED and place != plan.target
        ],
        "classes": [
            {"name": name, "rows": int(tree.counts[0, label]), "rules": int(rules[label])}
            for label, name in enumerate(examples.classes)
        ],
        **_reduction(training),
        "conflicts": _conflicts(training, examples, table, rows),
        "rule_count": int(rules.sum()),
        "evaluation": evaluation,
        "notes": table.notes,
    }
    return Study(classifier, report)


def _reduction(training: Training) -> dict[str, Any]:
    reduction, scales = training.reduction, training.classifier.scales
    assert reduction is not None
    used = training.classifier.tree.attributes()
    return {
        "training_rows": reduction.rows,
        "conflicting_rows": reduction.conflicting_rows,
        "dependency": reduction.dependency,
        "core": [scales[attribute].name for attribute in reduction.core],
        "reduct": [scales[attribute].name for attribute in reduction.reduct],
        "beyond_reduct": [scales[a].name for a in used if a not in reduction.reduct],
        "columns": [
            {
                "name": scale.name,
                "kind": (ColumnKind.NUMBER if scale.is_number else ColumnKind.CATEGORY).value,
                "cuts": list(scale.cuts) if isinstance(scale, Intervals) else None,
                "values": scale.last_code,
                "significance": reduction.significance[attribute],
                "reduct_significance": reduction.reduct_significance[attribute],
                "in_rules": attribute in used,
            }
            for attribute, scale in enumerate(scales)
        ],
    }


def _conflicts(
    training: Training, examples: DecisionTable, table: tabular.Table, rows: Ints
) -> list[list[dict]]:
    """The largest groups of rows that look alike but differ in class: each class, with lines."""

    def line(row: int) -> str:
        sheet = f"{table.sheets[table.sheet_codes[row]]}!" if len(table.sheets) > 1 else ""
        return f"{sheet}{table.lines[row]}"

    groups = training.conflict_groups
    shown = []
    for group in np.argsort(-np.bincount(groups), kind="stable")[:CONFLICTS_SHOWN]:
        members = training.conflicts[groups == group]
        labels, places = examples.labels[members], rows[members]
        shown.append(
            [
                {
                    "class": examples.classes[label],
                    "rows": count,
                    "lines": [line(row) for row in places[labels == label][:LINES_SHOWN]],
                }
                for label, count in Counter(labels.tolist()).most_common()
            ]
        )
    return shown


def _evaluation(evaluation: Evaluation, scheme: Scheme) -> dict[str, Any]:
    model = evaluation.model
    return {
        "scheme": scheme.value,
        "splits": evaluation.splits,
        "tested_rows": int(model.confusion.sum()),
        "accuracy": model.accuracy,
        "rules": model.rules,
        "baseline": evaluation.majority.accuracy,
        "plain_id3_accuracy": evaluation.plain_id3.accuracy,
        "plain_id3_rules": evaluation.plain_id3.rules,
        "confusion": model.confusion.tolist(),
        "precision": model.precision,
        "recall": model.recall,
        "untrained": list(evaluation.untrained_classes),
    }
