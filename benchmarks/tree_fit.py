"""The repair tree against scikit-learn's entropy tree, both fitted on arrays in memory."""

import argparse
import time
from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from maintenance.mining.tree import Stop, grow


def skewed_log(rows, teams=12, subgroups=60, components=300, seed=0):
    """Simulated (team, component, subgroup) codes and fault states; a few values are busiest."""
    random = np.random.default_rng(seed)

    def skewed(values):
        shares = 1 / np.arange(1, values + 1)
        return random.choice(values, rows, p=shares / shares.sum())

    subgroup, component = skewed(subgroups), skewed(components)
    risk = random.beta(2, 4, (subgroups, components))
    faults = (random.random(rows) < risk[subgroup, component]).astype(np.int64)
    return np.column_stack([subgroup % teams, component, subgroup]), faults


def best_seconds(work, repeats=3):
    """The least CPU time of a few runs, which other programs on the machine disturb least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    print("| Records | Roundhouse | scikit-learn | Times faster |\n|--:|--:|--:|--:|")
    for rows in parser.parse_args().rows:
        codes, faults = skewed_log(rows)
        fit = partial(grow, codes, faults, alpha=[0, 0, 0.5], stop=Stop.NO_FAULT)
        ours = best_seconds(fit, repeats=5)
        peer = best_seconds(partial(DecisionTreeClassifier(criterion="entropy").fit, codes, faults))
        print(f"| {rows:,} | {ours * 1000:.1f} ms | {peer * 1000:.1f} ms | {peer / ours:.1f} |")


if __name__ == "__main__":
    main()
