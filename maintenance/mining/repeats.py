"""Components that failed again on the same locomotive."""

from typing import NamedTuple

import numpy as np

from maintenance.mining.grouping import Ints
from maintenance.mining.ordinals import moments

REPEAT_DAYS = 30


class FaultDays(NamedTuple):
    """In order of locomotive, component and day. Faults on one day are lines of one repair."""

    rows: Ints  # a fault of each day, as a place in the arrays given
    pair: Ints  # numbers each locomotive's component
    earlier: Ints  # the pair's days with a fault in the `REPEAT_DAYS` before; above 0 is a repeat


def fault_days(locomotive: Ints, component: Ints, day: Ints) -> FaultDays:
    pairs = locomotive.astype(np.int64) * (component.max(initial=0) + 1) + component
    events, rows = np.unique(moments(pairs, day), return_index=True)
    earlier = np.arange(len(events)) - np.searchsorted(events, events - REPEAT_DAYS)
    return FaultDays(rows, np.unique(pairs[rows], return_inverse=True)[1], earlier)
