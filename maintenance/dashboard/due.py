"""The home page's view of the due list."""

import time
from collections import Counter
from typing import NamedTuple

from depots.models import Depot
from depots.toolkit.cache import until_work_changes
from maintenance.planning.due.pressing import pressing_limits
from maintenance.planning.fleet.status import standings
from maintenance.planning.fleet.wording import limit_text, status_tag
from maintenance.planning.orders.models import WorkOrder
from maintenance.scheduling.due import Due, Status

MOST_SHOWN = 5
# A new record changes no status, only W, by which the overdue are ordered. That may lag so long.
KEPT_SECONDS = 60


class DueRow(NamedTuple):
    locomotive_id: int
    locomotive: str
    due: Due
    order: WorkOrder | None

    @property
    def tag(self) -> str:
        return status_tag(self.due.status)

    @property
    def limit(self) -> str:
        overdue = self.due.status is Status.OVERDUE
        return limit_text(self.due.km_left, self.due.days_left, overdue=overdue)


class DueSummary(NamedTuple):
    counts: dict[str, int]  # of levels, by status
    rows: list[DueRow]


def due_summary(depot: Depot) -> DueSummary:
    key = ("due summary", time.monotonic() // KEPT_SECONDS)
    return until_work_changes(depot, key, lambda: _summarise(depot))


def _summarise(depot: Depot) -> DueSummary:
    fleet = [each for each in standings(depot) if each.is_present]
    counts = Counter(item.due.status.value for standing in fleet for item in standing.items)
    rows = [
        DueRow(item.locomotive.pk, item.locomotive.name, item.due, order)
        for item, order in pressing_limits(depot, fleet)[:MOST_SHOWN]
    ]
    return DueSummary(dict(counts), rows)
