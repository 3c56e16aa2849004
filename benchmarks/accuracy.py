"""Accuracy and number of rules on tables that the command's own reader loads.

Each NAME.csv in the folders given has its class in the last column. NAME.masks, if there, marks the
training rows of 20 splits with 1: ten folds, then ten tenths. Other tables are split here.
scikit-learn's bundled tables are always scored.
"""

import argparse
import os
from pathlib import Path

import django
import numpy as np
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

from maintenance.mining.classifier import Method
from maintenance.mining.decision_table import Column, DecisionTable, deal_folds
from maintenance.mining.training import Recipe, train


def numeric_table(values, labels):
    columns = tuple(Column(f"x{place}", cells.copy()) for place, cells in enumerate(values.T))
    return DecisionTable(columns, labels, tuple(map(str, range(labels.max() + 1))))


def bundled_tables():
    for name in ("iris", "breast_cancer", "digits"):
        yield name, numeric_table(*getattr(datasets, f"load_{name}")(return_X_y=True)), None


def tables_in(folder):
    from maintenance.diagnosis.columns import decision_table, survey
    from maintenance.tabular import read_table

    for path in sorted(folder.glob("*.csv")):
        text = read_table(path)
        kinds = [guess.kind for guess in survey(text)]
        masks = None
        if path.with_suffix(".masks").exists():
            lines = path.with_suffix(".masks").read_text().split()
            masks = [np.array(list(line)) == "1" for line in lines]
        yield path.stem, decision_table(text, len(kinds) - 1, kinds)[0], masks


def ours(method):
    def learner(table):
        def learn(rows):
            classifier = train(table.take(rows), Recipe(method)).classifier
            return classifier.classify(
                table.columns, len(table)
            ).labels, classifier.tree.leaves().size

        return learn

    return learner


def peer(table):
    values = np.column_stack(
        [
            column.values
            if column.is_number
            else column.values[:, None] == np.unique(column.values)
            for column in table.columns
        ]
    )

    def learn(rows):
        tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
        return tree.fit(values[rows], table.labels[rows]).predict(values), tree.get_n_leaves()

    return learn


LEARNERS = {"Default": ours(Method.DEFAULT), "Paper": ours(Method.PAPER), "scikit-learn": peer}


def score(learn, table, masks):
    if masks is None:
        folds = deal_folds(table.labels, 10)
        masks = [folds != fold for fold in range(10)] + [folds == fold for fold in range(10)]
    right = [100 * (learn(rows)[0] == table.labels)[~rows].mean() for rows in masks]
    return np.mean(right[:10]), np.mean(right[10:]), learn(np.ones(len(table), dtype=bool))[1]


def print_scores(title, tables):
    def line(name, scores):
        cells = " | ".join(
            f"{folds:.2f} / {tenth:.2f} / {rules:.0f}" for folds, tenth, rules in scores
        )
        print(f"| {name} | {cells} |", flush=True)

    print(f"\n| {title} | {' | '.join(LEARNERS)} |\n|---|{'--:|' * len(LEARNERS)}")
    results = []
    for name, table, masks in tables:
        results.append([score(learner(table), table, masks) for learner in LEARNERS.values()])
        line(name, results[-1])
    line("mean / mean / total", np.sum(results, axis=0) / [len(results), len(results), 1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    folders = parser.parse_args().folders
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "maintenance.project.settings")
    django.setup()
    print("Cross-validated % / % when trained on a tenth / rules when trained on all rows")
    for folder in folders:
        print_scores(folder.name, tables_in(folder))
    print_scores("Bundled with scikit-learn", bundled_tables())


if __name__ == "__main__":
    main()
