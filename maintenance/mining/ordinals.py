"""Searches in arrays whose days are date ordinals."""

import datetime as dt

import numpy as np
from numpy.typing import ArrayLike

from maintenance.mining.grouping import Ints

_DAY_BITS = 22  # enough for any date


def moments(units: ArrayLike, days: ArrayLike) -> Ints:
    """One number that sorts by unit, such as a locomotive, and then by day."""
    return np.asarray(units, np.int64) << _DAY_BITS | np.asarray(days, np.int64)


def rows_between(ascending_days: Ints, first: dt.date, last: dt.date) -> slice:
    # In the array's own type, or numpy would convert all of it first.
    edges = np.array([first.toordinal(), last.toordinal() + 1], ascending_days.dtype)
    return slice(*np.searchsorted(ascending_days, edges))
