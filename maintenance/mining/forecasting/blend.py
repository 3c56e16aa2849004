"""Weigh rival forecasts by how they did together on past windows."""

import numpy as np

from maintenance.mining.forecasting.history import Floats, Ints


def best_weights(expected: Floats, actual: Ints, importance: Floats, first: Floats) -> Floats:
    """Positive weights, adding up to 1, whose blend of `expected` (n, rivals) fits `actual` best.

    They maximise the Poisson likelihood plus a Dirichlet pull toward `first`. That is concave, so
    Newton's method arrives in a dozen steps.
    """
    cost = importance @ expected
    hit = actual > 0
    expected, faults = expected[hit], (actual * importance)[hit]
    # Faults of one window share its weather and workload, so a big log earns less trust per fault.
    pull = first * (2 + 0.15 * np.sqrt(faults.sum()))
    weights = first.copy()
    for _ in range(50):
        relative = expected / (expected @ weights)[:, None]
        slope = faults @ relative - cost + pull / weights
        curvature = (relative.T * faults) @ relative + np.diag(pull / weights**2)
        free, across = np.linalg.solve(curvature, np.column_stack([slope, np.ones_like(slope)])).T
        step = free - across * free.sum() / across.sum()
        weights += step * min(1, 0.9 / max((-step / weights).max(), 1e-9))
        if slope @ step < 1e-4:
            break
    return weights
