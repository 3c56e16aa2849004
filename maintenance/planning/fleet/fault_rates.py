"""Z, the dynamic factor: how a locomotive's faults compare with its model's."""

import datetime as dt
from collections import defaultdict
from statistics import fmean

from django.db.models import Count

from depots.models import Depot, Locomotive
from maintenance.records.models import Record
from maintenance.scheduling import due, priority


def dynamic_factors(depot: Depot, today: dt.date, weights: priority.Settings) -> dict[int, float]:
    since = due.add_days(today, -weights.recent_days)
    recent = Record.objects.filter(depot=depot, fault=True, date__gt=since, date__lte=today)
    faults = dict(recent.values_list("locomotive").annotate(Count("pk")))
    by_model = defaultdict(list)
    for key, model in Locomotive.objects.active(depot).values_list("pk", "model"):
        by_model[model].append(key)
    factors = {}
    for keys in by_model.values():
        mean = fmean(faults.get(key, 0) for key in keys)
        factors.update(
            {key: priority.dynamic_factor(faults.get(key, 0), mean, weights) for key in keys}
        )
    return factors
