"""Other figures than past faults by which the paths page can rank. Upper apps register them."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Protocol

from depots.models import Depot
from depots.toolkit.registry import Registry


class Ranking(Protocol):
    def __call__(
        self, depot: Depot, attributes: Sequence[str], *, as_of: dt.date | None
    ) -> Mapping[tuple[int | None, ...], float]:
        """Each path's figure, keyed by the ids of `attributes`."""


RANKINGS: Registry[Ranking] = Registry()
