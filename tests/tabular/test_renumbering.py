import numpy as np
import pytest

from maintenance.tabular.table import renumber


@pytest.mark.parametrize(
    "values",
    [
        np.array([3, -1, 3, 0, 2, 2], np.int32),
        np.array([5, 10**15]),
        np.array([True, False, True]),
        np.array(["2026-09-02", "2026-09-01", "2026-09-02"], "M8[D]"),
        np.array(["2026-09-02", "NaT"], "M8[D]"),
        np.array(["NaT", "NaT"], "M8[D]"),
        np.array([], np.int32),
    ],
)
def test_renumbering_agrees_with_numpy(values):
    for ours, theirs in zip(renumber(values), np.unique(values, return_inverse=True), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
