import csv
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maintenance.mining.entropy import attribute_gain, entropy
from maintenance.mining.tree import LEAF, Stop, grow
from tests.reference import reference_file

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper_example.csv"
ALPHA = [0, 0, 0.5, 0]
BETA = [0, 0, 0, -math.inf]


def encode(columns):
    pairs = [np.unique(column, return_inverse=True) for column in columns]
    return [names for names, _ in pairs], np.column_stack([codes for _, codes in pairs])


def read_rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def paper():
    _, _, component, team, subgroup, content, fault = zip(*read_rows(EXAMPLE)[1:], strict=True)
    subgroup = [" ".join(pair) for pair in zip(team, subgroup, strict=True)]
    return encode([team, component, subgroup, content])[1], np.array(fault) == "有故障"


def test_paper_example_gives_the_papers_gains_root_and_nine_rules(paper):
    tree = grow(*paper, alpha=ALPHA, beta=BETA, stop=Stop.NO_FAULT)
    assert entropy(tree.counts[0]) == pytest.approx(0.970951, abs=1e-6)
    assert tree.plain_gains[0] == pytest.approx([0.047731, 0.030305, 0.195431, 0.970951], abs=1e-6)
    assert tree.adjusted_gains[0] == pytest.approx(
        [0.047731, 0.030305, -1.683732, -math.inf], abs=1e-6
    )
    assert tree.split[0] == 0
    rules = np.flatnonzero((tree.split == LEAF) & (tree.counts[:, 1] > 0))
    assert [len(tree.path(leaf)) for leaf in rules] == [3] * 9


def test_part_entropy_tells_the_alpha_at_which_subgroup_loses_the_root(paper):
    codes, labels = paper
    team, subgroup = attribute_gain(codes[:, 0], labels), attribute_gain(codes[:, 2], labels)
    turn = (subgroup.plain - team.plain) / subgroup.part_entropy
    assert turn == pytest.approx(0.0393, abs=1e-4)
    roots = [grow(*paper, alpha=[0, 0, turn + d, 0], beta=BETA).split[0] for d in (-1e-6, 1e-6)]
    assert roots == [2, 0]


def weka_leaves(text):
    leaves, path = set(), []
    for line in text.splitlines():
        if " = " in line:
            test, _, label = line.lstrip("| ").partition(": ")
            path[line.count("|") :] = [tuple(test.split(" = "))]
            if label and label != "null":
                leaves.add((tuple(path), label))
    return leaves


@pytest.mark.parametrize("name", ["weather.nominal", "contact-lenses", "car", "tic-tac-toe"])
def test_gains_and_leaves_are_wekas(name):
    header, *rows = read_rows(reference_file(f"oracles/id3/{name}.csv"))
    names, codes = encode(zip(*rows, strict=True))
    tree = grow(codes[:, :-1], codes[:, -1])

    gains = dict(read_rows(reference_file(f"oracles/id3/{name}.infogain.csv")))
    assert tree.plain_gains[0] == pytest.approx([float(gains[a]) for a in header[:-1]], abs=1e-9)

    def step(node):
        attribute = tree.split[tree.parent[node]]
        return header[attribute], names[attribute][tree.value[node]]

    leaves = {
        (tuple(map(step, tree.path(leaf))), names[-1][tree.counts[leaf].argmax()])
        for leaf in np.flatnonzero(tree.split == LEAF)
    }
    assert leaves == weka_leaves(reference_file(f"oracles/id3/{name}.id3.txt").read_text())


def test_faults_only_split_in_column_order_down_to_the_last_attribute():
    tree = grow([[0, 0, 0], [0, 1, 0]], [1, 1], stop=Stop.NO_FAULT)
    assert tree.split.tolist() == [0, 1, 2, 2, LEAF, LEAF]


def test_the_classifier_splits_at_zero_gain_but_not_on_a_single_value():
    xor = grow([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert (xor.split == LEAF).sum() == 4
    assert len(grow([[3, 3], [3, 3]], [0, 1])) == 1


@pytest.mark.parametrize("stop", Stop)
@pytest.mark.parametrize(
    ("codes", "labels", "beta"),
    [
        (np.empty((0, 2)), [], None),
        (np.empty((2, 0)), [0, 1], None),
        ([[0], [1]], [0, 0], None),
        ([[0], [1]], [0, 1], [-math.inf]),
    ],
    ids=["no rows", "no attributes", "no faults", "all excluded"],
)
def test_nothing_to_split_gives_a_root_with_gains(codes, labels, beta, stop):
    tree = grow(codes, labels, beta=beta, stop=stop)
    assert tree.split.tolist() == [LEAF]
    assert tree.counts.sum() == len(labels)
    assert not tree.children(0)
    assert np.isfinite(tree.plain_gains).all()


def test_huge_factors_still_order_the_attributes():
    assert grow([[0, 0], [1, 1]], [0, 1], beta=[-1e308, -1e307]).split[0] == 1


def test_rows_too_wide_for_one_integer_key_stay_distinct():
    codes = np.full((2, 9), 999)
    codes[0, 0] = 0
    assert grow(codes, [0, 1]).counts.tolist() == [[1, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize("alpha", [[0.1], [0.1, math.nan]])
def test_factors_must_be_one_number_per_attribute(alpha):
    with pytest.raises(ValueError, match="2 attributes"):
        grow([[0, 0]], [0], alpha=alpha)


tables = st.lists(st.tuples(*[st.integers(0, 3)] * 3, st.integers(0, 1)), min_size=1, max_size=40)


def grown(rows, stop, **options):
    table = np.array(rows)
    return grow(table[:, :-1], table[:, -1], alpha=[0, 0.1, 0.5], stop=stop, **options)


@settings(deadline=None)
@given(tables, st.sampled_from(Stop), st.randoms())
def test_neither_row_order_nor_counting_duplicates_changes_the_tree(rows, stop, random):
    tree = grown(rows, stop)
    random.shuffle(rows)
    np.testing.assert_equal(vars(grown(rows, stop)), vars(tree))
    repeats = Counter(rows)
    weighted = grown([*repeats, (9, 9, 9, 0)], stop, weights=[*repeats.values(), 0])
    np.testing.assert_equal(vars(weighted), vars(tree))


@settings(deadline=None)
@given(tables, st.sampled_from(Stop))
def test_children_add_up_to_their_parent_and_hold_the_rows_on_their_path(rows, stop):
    tree = grown(rows, stop)
    for node in range(len(tree)):
        children = tree.children(node)
        assert bool(children) == (tree.split[node] != LEAF)
        if children:
            assert (tree.counts[children].sum(axis=0) == tree.counts[node]).all()
            assert (np.diff(tree.value[children]) > 0).all()
        steps = [(tree.split[tree.parent[step]], tree.value[step]) for step in tree.path(node)]
        assert tree.counts[node].sum() == sum(all(r[a] == v for a, v in steps) for r in rows)
