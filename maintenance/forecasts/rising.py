"""A depot's paths that are rising beyond chance, with the evidence."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from depots.models import Depot
from maintenance.forecasts.units import Key, attributes_of, units_of
from maintenance.mining.rising import Rise, rising


@dataclass(frozen=True)
class RisingPath:
    ids: dict[str, int | None]  # by attribute, in workflow order
    names: dict[str, str | None]
    as_of: dt.date
    rise: Rise  # days, faults, usual, baseline_days, baseline_faults, chance

    @property
    def key(self) -> Key:
        return tuple(self.ids.values())

    @property
    def selection(self) -> dict[str, Any]:
        """The recent faults, for `records_url`."""
        first = self.as_of - dt.timedelta(days=self.rise.days - 1)
        return {**self.ids, "fault": True, "from": first, "to": self.as_of}


def rising_paths(
    depot: Depot, already: Collection[Key] = (), as_of: dt.date | None = None
) -> list[RisingPath]:
    """The clearest rise first, as of today by default.

    Pass the keys of the paths with an open alert as `already`: they stay on weaker evidence, so
    that one rise does not raise and clear its alert day after day.
    """
    units = units_of(depot, attributes_of(depot, "path"))
    day = as_of or depot.today()
    open_keys = {tuple(key) for key in already}
    keys = units.keys(np.arange(units.log.units)) if open_keys else []
    rises = rising(
        units.log, day.toordinal(), [n for n, key in enumerate(keys) if key in open_keys]
    )
    numbers = np.array([rise.unit for rise in rises], int)
    return [
        RisingPath(dict(zip(units.attributes, key, strict=True)), names, day, rise)
        for rise, key, names in zip(rises, units.keys(numbers), units.names(numbers), strict=True)
    ]
