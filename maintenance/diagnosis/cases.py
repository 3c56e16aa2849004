"""Asking a classifier about new cases, from a file or typed in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from maintenance import tabular
from maintenance.diagnosis.cells import read_categories, read_numbers
from maintenance.mining.classifier import Classifier, Doubt
from maintenance.mining.decision_table import Column
from maintenance.mining.rules import Rule, RuleBook
from maintenance.mining.scales import Values


@dataclass(frozen=True)
class Answer:
    rule: Rule
    flags: list[dict[str, str]]  # each with a column and a reason

    def flags_to_check(self) -> list[dict[str, str]]:
        """Without the missing values that the rule had no use for."""
        asked = {condition.column for condition in self.rule.conditions}
        stopped_early = self.rule.number is None
        return [
            flag
            for flag in self.flags
            if flag["reason"] != "missing" or flag["column"] in asked or stopped_early
        ]


def read_cases(classifier: Classifier, source: bytes | str | Path, **options: Any) -> tabular.Table:
    known: tabular.Synonyms = {scale.name: [] for scale in classifier.scales}
    return tabular.read_table(source, known=known, **options)


def answer_table(classifier: Classifier, table: tabular.Table) -> Iterator[Answer]:
    """One answer for each row. Only the columns that the rules ask about must be there."""
    columns = {scale.name: table.column(scale.name) for scale in classifier.needed_scales()}
    return _answers(classifier, columns, len(table))


def answer_case(classifier: Classifier, cells: Mapping[str, str]) -> Answer:
    names = [scale.name for scale in classifier.needed_scales()]
    columns = {name: tabular.Column.of(name, [cells.get(name, "")]) for name in names}
    return next(_answers(classifier, columns, 1))


def _answers(
    classifier: Classifier, texts: Mapping[str, tabular.Column], rows: int
) -> Iterator[Answer]:
    columns, unreadable = [], {}
    for attribute in classifier.tree.attributes():
        scale = classifier.scales[attribute]
        if isinstance(scale, Values) and not scale.is_number:
            categories = read_categories(texts[scale.name], known=scale.values)
            columns.append(replace(categories, name=scale.name))
        else:
            numbers = read_numbers(texts[scale.name])
            columns.append(Column(scale.name, numbers.values))
            unreadable[attribute] = numbers.bad
    answers = classifier.classify(columns, rows)
    for attribute, bad in unreadable.items():
        answers.doubts[attribute, bad] = Doubt.UNREADABLE

    def flags(row: int) -> list[dict[str, str]]:
        doubts = answers.doubts[:, row]
        return [
            {"column": classifier.scales[a].name, "reason": Doubt(doubts[a]).name.lower()}
            for a in np.flatnonzero(doubts)
        ]

    rule = cache(RuleBook(classifier).rule)
    doubtful = np.count_nonzero(answers.doubts, axis=0).tolist()
    return (
        Answer(rule(node), flags(row) if doubtful[row] else [])
        for row, node in enumerate(answers.nodes.tolist())
    )
