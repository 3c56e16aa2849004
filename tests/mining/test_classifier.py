import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maintenance.mining.classifier import Classifier, Doubt, Method
from maintenance.mining.evaluation import Scheme, Score, evaluate
from maintenance.mining.rules import OneOf, Range, RuleBook
from maintenance.mining.training import Recipe, train
from tests.mining.tables import column, reference_table, table
from tests.reference import reference_file

DEFAULT, PAPER = Recipe(), Recipe(Method.PAPER)
both_methods = pytest.mark.parametrize("recipe", [DEFAULT, PAPER], ids=["default", "paper"])


def rules_of(examples, recipe=DEFAULT):
    rules = RuleBook(train(examples, recipe).classifier).rules()
    return {(rule.conditions, rule.label, rule.support) for rule in rules}


def noise(rows, seed=0):
    random = np.random.default_rng(seed)
    return table(random.integers(2, size=rows), **{n: random.normal(size=rows) for n in "abc"})


def test_rules_are_in_the_original_units_and_merge_tests_of_one_column():
    iron = [*range(10, 20), *range(40, 52), *range(90, 101)]
    labels = ["fine"] * 10 + ["wear"] * 12 + ["seized"] * 11
    assert rules_of(table(labels, iron=iron, constant=[7] * 33)) == {
        ((Range("iron", None, 30, False),), "fine", 10),
        ((Range("iron", 30, 70, False),), "wear", 12),
        ((Range("iron", 70, None, False),), "seized", 11),
    }


def test_categories_are_grouped_and_named_the_shorter_way():
    colours = list("abcde") * 20
    assert rules_of(table([colour in "bd" for colour in colours], colour=colours)) == {
        ((OneOf("colour", ("b", "d")),), "True", 40),
        ((OneOf("colour", ("b", "d"), negated=True),), "False", 60),
    }


@pytest.mark.parametrize("empty_is", ["low", "high"])
def test_empty_numbers_learn_their_side(empty_is):
    examples = table(["low", "high", empty_is] * 10, x=[1, 9, None] * 10)
    by_label = {label: conditions for conditions, label, _ in rules_of(examples)}
    assert by_label == {
        "low": (Range("x", None, 5, empty_is == "low"),),
        "high": (Range("x", 5, None, empty_is == "high"),),
    }


def test_one_unmeasured_defect_does_not_make_every_gap_a_defect():
    examples = table(["fine"] * 80 + ["leak"] * 21, water=[1] * 80 + [9] * 20 + [None])
    classifier = train(examples, DEFAULT).classifier
    assert classifier.classify([column("water", [None, 9])], 2).labels.tolist() == [0, 1]


def test_a_rare_defect_keeps_its_rule_in_a_large_table():
    values = np.random.default_rng(0).normal(size=20_000)
    assert len(rules_of(table(values > np.sort(values)[-13], x=values))) == 2


def test_noise_gives_hardly_any_rules():
    assert len(rules_of(noise(3000))) <= 10


def test_the_number_of_rules_can_be_capped():
    car = reference_table("accuracy/car")
    assert 4 <= len(rules_of(car, Recipe(most_rules=8))) <= 8 < len(rules_of(car))


def test_the_reduct_rescues_a_tree_that_greed_leads_astray():
    training = train(reference_table("id3/monks-1-test"), DEFAULT)
    assert [scale.name for scale in training.classifier.needed_scales()] == ["a1", "a2", "a5"]


def test_the_paper_method_clusters_numbers_but_leaves_few_values_alone():
    examples = table("aabbcc", x=[1, 2, 11, 12, 21, 22], grade=[1, 2, 3, 4, 5, 5])
    x, grade = train(examples, PAPER).classifier.scales
    assert (x.cuts, grade.values) == ((6, 16), (1, 2, 3, 4, 5))


@both_methods
def test_doubtful_cells_get_an_answer_and_a_flag(recipe):
    classifier = train(table("xxy" * 9, colour=["red", "red", "blue"] * 9), recipe).classifier
    answers = classifier.classify([column("colour", ["blue", "green", None])], 3)
    assert answers.labels.tolist() == [1, 0, 0]
    assert answers.doubts.tolist() == [[Doubt.NONE, Doubt.UNSEEN, Doubt.MISSING]]
    assert (answers.nodes[1] == 0) == (recipe is PAPER)


def test_a_number_far_from_any_in_training_is_flagged():
    classifier = train(table([x > 9 for x in range(20)], x=range(20)), DEFAULT).classifier
    answers = classifier.classify([column("x", [21, 2100])], 2)
    assert answers.doubts.tolist() == [[Doubt.NONE, Doubt.OUT_OF_RANGE]]


def meets(condition, cell):
    if isinstance(condition, OneOf):
        return (cell in condition.values) != condition.negated
    if cell is None:
        return condition.or_empty
    above = -math.inf if condition.above is None else condition.above
    return above < cell <= (math.inf if condition.at_most is None else condition.at_most)


rows = st.lists(
    st.tuples(
        st.none() | st.integers(-5, 20) | st.floats(-1e300, 1e300),
        st.none() | st.integers(0, 2),
        st.none() | st.sampled_from("abcde"),
        st.sampled_from("xyz"),
    ),
    min_size=1,
    max_size=30,
)


def table_of(rows):
    x, grade, colour, labels = zip(*rows, strict=True)
    return table(labels, x=x, grade=grade, colour=colour)


@both_methods
@settings(deadline=None, max_examples=150)
@given(rows=rows)
def test_each_row_meets_exactly_the_rule_that_fires_for_it(rows, recipe):
    rows = rows * 4 if recipe is DEFAULT else list(dict.fromkeys(rows))
    examples = table_of(rows)
    stored = json.dumps(train(examples, recipe).classifier.to_json(), allow_nan=False)
    classifier = Classifier.from_json(json.loads(stored))
    fired = classifier.classify(examples.columns, len(rows)).nodes.tolist()
    rules = RuleBook(classifier).rules()
    for row, node in zip(rows, fired, strict=True):
        cells = dict(zip(("x", "grade", "colour"), row, strict=False))
        met = [r.node for r in rules if all(meets(c, cells[c.column]) for c in r.conditions)]
        # An empty number that no rule mentions takes the busier branch.
        assert met == [node] or (not met and recipe is DEFAULT and None in row[:2])
    assert [rule.support for rule in rules] == [fired.count(rule.node) for rule in rules]


@both_methods
def test_row_order_changes_neither_the_model_nor_its_score(recipe):
    examples = noise(300)
    shuffled = examples.take(np.random.default_rng(1).permutation(300))
    assert (
        train(examples, recipe).classifier.to_json() == train(shuffled, recipe).classifier.to_json()
    )
    assert evaluate(examples, recipe).model.accuracy == evaluate(shuffled, recipe).model.accuracy


def test_a_model_of_another_format_is_refused():
    with pytest.raises(ValueError, match="format 99"):
        Classifier.from_json({"version": 99})


@both_methods
def test_contradictory_rows_are_found(recipe):
    training = train(table("xyxx", colour=["red", "red", "blue", "green"]), recipe)
    assert training.conflicts.tolist() == [0, 1]
    assert training.reduction.dependency == 0.5


def test_copies_are_dropped_and_never_test_themselves():
    copied = noise(150).take(np.tile(np.arange(150), 5))
    training = train(copied, DEFAULT)
    assert (training.duplicates, training.duplicates_dropped) == (600, True)
    score = evaluate(copied, DEFAULT).model
    assert score.confusion.sum() == 150
    assert score.accuracy < 0.65


def test_look_alike_rows_count_as_evidence_even_when_no_row_is_certain():
    examples = table("x" * 90 + "y" * 100 + "x" * 10, team="a" * 100 + "b" * 100)
    assert not train(examples, DEFAULT).duplicates_dropped
    assert evaluate(examples, DEFAULT).model.accuracy == 0.9


def test_the_first_tenth_is_taken_in_file_order():
    evaluation = evaluate(table("x" * 20 + "y" * 80, x=range(100)), DEFAULT, Scheme.FIRST_TENTH)
    assert evaluation.model.confusion.tolist() == [[10, 0], [80, 0]]
    assert evaluation.untrained_classes == ("y",)


def test_precision_and_recall():
    score = Score(np.array([[3, 1, 0], [2, 4, 0], [0, 0, 0]]), rules=1)
    assert score.accuracy == 0.7
    assert score.precision == [3 / 5, 4 / 5, None]
    assert score.recall == [3 / 4, 4 / 6, None]


def test_six_public_tables_are_as_accurate_as_the_best_peer_with_half_of_j48s_rules():
    accuracies, rules = [], 0
    for name in ("steel", "wine", "vote", "car", "tic-tac-toe", "mushroom"):
        examples = reference_table(f"accuracy/{name}")
        rules += len(rules_of(examples))
        for line in reference_file(f"oracles/accuracy/{name}.masks").read_text().split():
            learn = np.array(list(line)) == "1"
            test = examples.take(~learn)
            classifier = train(examples.take(learn), DEFAULT).classifier
            given = classifier.classify(test.columns, len(test)).labels
            accuracies.append((given == test.labels).mean())
    cross_validated, from_a_tenth = np.reshape(accuracies, (6, 2, 10)).mean(axis=(0, 2))
    assert cross_validated >= 0.927
    assert from_a_tenth >= 0.824
    assert rules <= 215
