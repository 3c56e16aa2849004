"""How often a way of training is right about rows that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from maintenance.mining.classifier import Method
from maintenance.mining.decision_table import (
    DecisionTable,
    canonical_order,
    deal_folds,
    repeats_are_copies,
)
from maintenance.mining.grouping import Ints, class_counts
from maintenance.mining.training import Recipe, train

FOLDS = 10
LARGE_TABLE = 20_000  # rows; past it, fewer folds measure as well and take a third of the time
LARGE_TABLE_FOLDS = 3


class Scheme(StrEnum):
    CROSS_VALIDATION = "cross-validation"
    FIRST_TENTH = "first-tenth"  # The paper's: train on the first 10% of the rows, test the rest.


@dataclass(frozen=True)
class Score:
    confusion: Ints  # (true class, predicted class)
    rules: float  # per model, on average

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def precision(self) -> list[float | None]:
        """Of the rows given each class, the share that have it; None if no row was given it."""
        return self._right_out_of(self.confusion.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """Of the rows that have each class, the share that were given it."""
        return self._right_out_of(self.confusion.sum(axis=1))

    def _right_out_of(self, totals: Ints) -> list[float | None]:
        pairs = zip(self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]


@dataclass(frozen=True)
class Evaluation:
    splits: int
    model: Score
    plain_id3: Score
    majority: Score  # always answering with the training rows' commonest class
    untrained_classes: tuple[str, ...]  # those that some split tested but had no row to learn from


def evaluate(
    table: DecisionTable,
    recipe: Recipe,
    scheme: Scheme = Scheme.CROSS_VALIDATION,
    progress: Callable[[float], None] = lambda share: None,
) -> Evaluation:
    """Run all of training, cut points and reduct included, on each split of two or more rows."""
    n_classes = len(table.classes)
    splits = _splits(table, scheme)
    confusions = np.zeros((3, n_classes, n_classes), dtype=np.int64)
    rules = np.zeros(3)
    untrained = np.zeros(n_classes, dtype=bool)
    for done, (learn_rows, test_rows) in enumerate(splits):
        learn, test = table.take(learn_rows), table.take(test_rows)
        answers = []
        for place, way in enumerate((recipe, replace(recipe, method=Method.PLAIN_ID3))):
            classifier = train(learn, way).classifier
            answers.append(classifier.classify(test.columns, len(test)).labels)
            rules[place] += len(classifier.tree.leaves())
            progress((done + (place + 1) / 2) / len(splits))
        answers.append(np.full(len(test), learn.class_sizes().argmax()))
        rules[2] += 1
        confusions += [class_counts(test.labels, n_classes, given, n_classes) for given in answers]
        untrained |= (learn.class_sizes() == 0) & (test.class_sizes() > 0)
    model, plain_id3, majority = map(Score, confusions, (rules / len(splits)).tolist())
    names = tuple(table.classes[label] for label in np.flatnonzero(untrained))
    return Evaluation(len(splits), model, plain_id3, majority, names)


def _splits(table: DecisionTable, scheme: Scheme) -> list[tuple[Ints, Ints]]:
    """Rows to learn from and rows to test on. Copies go first, or a row would test itself."""
    rows, repeats = canonical_order(table)
    if repeats_are_copies(table, repeats):
        rows = rows[~repeats]
    if scheme is Scheme.FIRST_TENTH:
        first, rest = np.split(np.sort(rows), [max(round(len(rows) / 10), 1)])
        return [(first, rest)]
    n_folds = min(FOLDS if len(rows) <= LARGE_TABLE else LARGE_TABLE_FOLDS, len(rows))
    folds = deal_folds(table.labels[rows], n_folds)
    return [(rows[folds != fold], rows[folds == fold]) for fold in range(n_folds)]
