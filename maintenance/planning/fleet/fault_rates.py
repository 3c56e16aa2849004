"""Z, the dynamic factor: how a locomotive's expected faults compare with its model's."""

import datetime as dt
from collections import defaultdict
from statistics import fmean

from depots.models import Depot, Locomotive
from maintenance.forecasts.expected import DEFAULT_DAYS, expected_by_locomotive
from maintenance.forecasts.units import units_of
from maintenance.scheduling import priority


def dynamic_factors(depot: Depot, today: dt.date, weights: priority.Settings) -> dict[int, float]:
    """By locomotive id, from the same forecast that the watch list shows."""
    as_of = units_of(depot, ["locomotive"]).latest_day(today)
    expected = expected_by_locomotive(depot, DEFAULT_DAYS, as_of)
    scale = weights.recent_days / DEFAULT_DAYS
    by_model: dict[int | None, dict[int, float]] = defaultdict(dict)
    for key, model in Locomotive.objects.active(depot).order_by().values_list("pk", "model"):
        by_model[model][key] = expected.get(key, 0) * scale
    factors: dict[int, float] = {}
    for faults in by_model.values():
        mean = fmean(faults.values())
        factors |= {key: priority.dynamic_factor(own, mean, weights) for key, own in faults.items()}
    return factors
