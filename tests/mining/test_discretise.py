import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from maintenance.mining.discretise import CANDIDATES, candidate_cuts, readable_cuts, ward_cuts


@pytest.mark.parametrize("clusters", [2, 3, 7])
@pytest.mark.parametrize("seed", range(8))
def test_ward_clusters_are_scipys(seed, clusters):
    random = np.random.default_rng(seed)
    values = random.choice(random.lognormal(size=250), 400)
    theirs = fcluster(linkage(values[:, None], "ward"), clusters, "maxclust")
    ours = np.searchsorted(ward_cuts(values, clusters), values)
    assert len(set(ours)) == len(set(zip(ours, theirs, strict=True))) == clusters


@pytest.mark.parametrize("power", [1, 2])
def test_ward_copes_with_a_long_computed_series(power):
    values = np.arange(200_000.0) ** power
    sizes = np.bincount(np.searchsorted(ward_cuts(values, 3), values))
    assert len(sizes) == 3
    assert sizes.min() > 10_000


def test_too_few_values_give_fewer_cuts():
    assert ward_cuts(np.array([1.0, 1.0, 9.0]), 3).tolist() == [5]
    assert not len(ward_cuts(np.array([]), 3))


def test_candidates_fence_in_a_rare_class():
    values = np.arange(100_000.0)
    cuts = candidate_cuts(values, (values >= 99_995).astype(int))
    assert 99_994.5 in cuts
    assert len(cuts) <= CANDIDATES


def test_cuts_have_few_digits():
    below, above = np.array([41.37, 0.1231, 950]), np.array([43.6, 0.1249, 1100])
    assert readable_cuts(below, above).tolist() == [42, 0.124, 1000]


@given(st.sets(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_a_cut_always_parts_its_two_numbers(pair):
    below, above = sorted(pair)
    assert below <= readable_cuts(np.array([below]), np.array([above]))[0] < above
