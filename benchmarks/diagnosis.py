"""One pass of discretising, reducing and fitting, against scikit-learn's entropy tree.

Both start from the same simulated arrays in memory, and are scored on further rows. With
--command, the diagnose command is timed too, from a CSV file, against pandas and scikit-learn.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import scipy.special  # noqa: F401 - loaded before the clock starts, as scikit-learn is
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from benchmarks.accuracy import numeric_table
from maintenance.mining.classifier import Method
from maintenance.mining.evaluation import FOLDS, LARGE_TABLE, LARGE_TABLE_FOLDS
from maintenance.mining.training import Recipe, train

COLUMNS = 30
TEST_ROWS = 10_000
PEER_SCRIPT = """
import sys, pandas
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
table = pandas.read_csv(sys.argv[1])
labels, tree = table.pop("class"), DecisionTreeClassifier(criterion="entropy")
cross_val_score(tree, table, labels, cv=int(sys.argv[2]))
tree.fit(table, labels)
"""


def simulated(rows):
    return make_classification(rows, COLUMNS, n_informative=10, n_classes=4, random_state=0)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def peak_megabytes(work, *arguments):
    tracemalloc.start()
    work(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def compare_fits(rows, with_peer, with_memory):
    values, labels = simulated(rows + TEST_ROWS)
    table = numeric_table(values[:rows], labels[:rows])
    test = numeric_table(values[rows:], labels[rows:])
    peer_seconds = None
    if with_peer:
        fit = DecisionTreeClassifier(criterion="entropy", random_state=0).fit
        peer, peer_seconds = timed(fit, values[:rows], labels[:rows])
        quality = f"{peer.score(values[rows:], labels[rows:]):.1%} | {peer.get_n_leaves():,}"
        print(f"| {rows:,} | scikit-learn | {peer_seconds:.2f} s | | | {quality} |")
    for method in (Method.DEFAULT, Method.PAPER):
        training, seconds = timed(train, table, Recipe(method))
        right = training.classifier.classify(test.columns, TEST_ROWS).labels == test.labels
        cells = [
            f"{seconds:.2f} s",
            f"{peer_seconds / seconds:.1f}" if peer_seconds else "",
            f"{peak_megabytes(train, table, Recipe(method)):.0f} MB" if with_memory else "",
            f"{right.mean():.1%}",
            f"{len(training.classifier.tree.leaves()):,}",
        ]
        print(f"| {rows:,} | {method} | {' | '.join(cells)} |", flush=True)


def compare_commands(rows):
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*arguments):
            start = time.perf_counter()
            environment = os.environ | {"ROUNDHOUSE_DATA_DIR": folder}
            subprocess.run(
                [sys.executable, *arguments], env=environment, check=True, capture_output=True
            )
            return time.perf_counter() - start

        path = Path(folder) / "table.csv"
        header = ",".join([*(f"x{n}" for n in range(COLUMNS)), "class"])
        np.savetxt(path, np.column_stack(simulated(rows)), "%.6g", ",", header=header, comments="")
        ours = seconds("manage.py", "diagnose", path, "--target", "class")
        folds = FOLDS if rows <= LARGE_TABLE else LARGE_TABLE_FOLDS
        peer = seconds("-c", PEER_SCRIPT, path, str(folds))
    print(f"| {rows:,} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--peer-up-to", type=int, default=100_000, metavar="ROWS")
    parser.add_argument("--command", type=int, nargs="*", default=[], metavar="ROWS")
    parser.add_argument("--memory", action="store_true", help="fit again to trace peak memory")
    options = parser.parse_args()
    print("| Rows | Method | CPU time | Times faster | Peak memory | Accuracy | Rules |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for rows in options.rows:
        compare_fits(rows, rows <= options.peer_up_to, options.memory)
    if options.command:
        print(
            "\n| Rows, with cross-validation | diagnose | pandas and scikit-learn | Times faster |"
        )
        print("|--:|--:|--:|--:|")
    for rows in options.command:
        compare_commands(rows)


if __name__ == "__main__":
    main()
