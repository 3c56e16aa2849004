from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maintenance.mining.entropy import attribute_gain
from maintenance.mining.factors import alphas_that_restore
from maintenance.mining.paths import Basis, nodes_on_paths, rank_paths, rate_interval
from maintenance.mining.tree import FAULT, LEAF, Stop, grow

logs = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 5), st.integers(0, 3), st.integers(0, 1)),
    min_size=1,
    max_size=60,
).map(np.array)


@given(logs, st.lists(st.floats(0, 1), min_size=3, max_size=3), st.sampled_from(Basis))
def test_paths_are_the_fault_leaves_whatever_the_trees_shape(log, alpha, basis):
    codes, labels = log[:, :3], log[:, 3]
    tree = grow(codes, labels, alpha=alpha, stop=Stop.NO_FAULT)
    paths = rank_paths(codes, labels, np.ones(len(log), int), basis, Fraction(1, 2), 0)
    marked = nodes_on_paths(tree, paths.codes[paths.frequent])

    leaves = {}
    for leaf in np.flatnonzero((tree.split == LEAF) & (tree.counts[:, FAULT] > 0)):
        steps = {tree.split[tree.parent[node]]: tree.value[node] for node in tree.path(leaf)}
        leaves[steps[0], steps[1], steps[2]] = (tree.counts[leaf, FAULT], marked[leaf])
    assert leaves == {
        tuple(steps): (faults, frequent)
        for steps, faults, frequent in zip(paths.codes, paths.faults, paths.frequent, strict=True)
    }


@given(logs)
def test_the_proposed_alphas_put_the_first_attribute_at_the_root_and_less_would_not(log):
    codes, labels = log[:, :3], log[:, 3]
    gains = {str(i): attribute_gain(codes[:, i], labels) for i in range(3)}
    plain = {name: gain.plain for name, gain in gains.items()}
    proposal = alphas_that_restore("0", gains, plain, dict.fromkeys(gains, 0.0))

    def root(alpha):
        return grow(codes, labels, alpha=alpha, stop=Stop.NO_FAULT).split[0]

    if proposal is None:
        assert root([0, 1, 1]) != 0
    elif proposal:
        alpha = np.array([proposal.get(name, 0) for name in gains])
        assert root(alpha) == 0
        assert root(alpha * 0.98) != 0


@pytest.mark.parametrize(
    "faults, records, interval",
    [(8, 10, (0.4902, 0.9433)), (0, 20, (0, 0.1611)), (1, 1, (0.2065, 1))],
)
def test_the_rate_interval_is_wilsons(faults, records, interval):
    assert rate_interval(faults, records) == pytest.approx(interval, abs=1e-4)
