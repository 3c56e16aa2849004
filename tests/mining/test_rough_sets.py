from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maintenance.mining.classifier import Method
from maintenance.mining.rough_sets import in_conflict, reduce_attributes
from maintenance.mining.training import Recipe, train
from tests.mining.tables import reference_table

KNOWN = {
    "hiring": [{"Diploma", "Experience"}, {"Experience", "Reference"}],
    "weather.nominal": [{"outlook", "temperature", "windy"}, {"outlook", "humidity", "windy"}],
    "monks-1-test": [{"a1", "a2", "a5"}],
    "contact-lenses": None,
    "car": None,
}


@pytest.mark.parametrize("method", [Method.DEFAULT, Method.PAPER])
@pytest.mark.parametrize("name", KNOWN)
def test_cores_and_reducts_are_those_of_exhaustive_search(name, method):
    table = reference_table(f"id3/{name}")
    names = [column.name for column in table.columns]
    reducts = KNOWN[name] or [set(names)]
    reduction = train(table, Recipe(method)).reduction
    assert {names[a] for a in reduction.reduct} in reducts
    assert {names[a] for a in reduction.core} == set.intersection(*reducts)


def positive_region(rows, attributes):
    classes = defaultdict(set)
    keys = [tuple(row[a] for a in attributes) for row in rows]
    for key, row in zip(keys, rows, strict=True):
        classes[key].add(row[-1])
    return {place for place, key in enumerate(keys) if len(classes[key]) == 1}


@settings(deadline=None, max_examples=300)
@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 6), min_size=1, max_size=30),
    st.none() | st.permutations(range(5)),
)
def test_a_reduct_keeps_the_positive_region_and_needs_all_its_attributes(rows, drop_order):
    *codes, labels = np.array(rows).T
    reduction = reduce_attributes(np.array(codes), labels, drop_order)
    everything, reduct = set(range(5)), set(reduction.reduct)
    whole = positive_region(rows, everything)

    def lost(attributes):
        return len(whole - positive_region(rows, attributes)) / len(rows)

    assert reduction.positive_rows == len(whole)
    assert set(np.flatnonzero(~in_conflict(np.array(codes), labels))) == whole
    assert positive_region(rows, reduct) == whole
    assert all(lost(reduct - {a}) > 0 for a in reduct)
    assert set(reduction.core) == {a for a in everything if lost(everything - {a})}
    assert reduction.significance == tuple(lost(everything - {a}) for a in range(5))
    assert reduction.reduct_significance == tuple(lost(reduct - {a}) for a in range(5))
