"""A simulated history for a depot, entered through the records service."""

import datetime as dt

import numpy as np

from depots.access import Access
from maintenance.records.services import add_records
from tests.factories import record_values

# (locomotive, team, subgroup, component, content, hours, faults a day)
STREAMS = [
    ("DF4B-1", "Engine", "Left", "Diesel", "Change injector", 2.0, 0.6),
    ("DF4B-2", "Engine", "Right", "Diesel", "Grind valve", None, 0.2),
    ("DF4B-3", "Bogie", "Wheels", "Axle", "Turn wheel", 5.0, 0.1),
    ("DF4B-3", "", "", "", "", None, 0.05),
]


def fill_history(depot, days=240, end=None):
    rng, end = np.random.default_rng(0), end or depot.today() - dt.timedelta(days=1)
    rows = []
    for locomotive, team, subgroup, component, content, hours, rate in STREAMS:
        values = record_values(depot, locomotive, team, subgroup, component, hours=hours)
        (first,) = add_records(
            Access.of_command(depot), [values | {"content": content, "date": end}]
        )
        for age in rng.integers(0, days, round(rate * days)).tolist():
            rows.append(values | {"content": first.content, "date": end - dt.timedelta(days=age)})
    add_records(Access.of_command(depot), rows)
    return end
