"""The locomotives that have to come in, and whether an order already sees to it."""

import datetime as dt
from typing import NamedTuple

from depots.models import Depot
from maintenance.planning.due.covering import CoveringOrders
from maintenance.planning.fleet.status import DueItem, Standing
from maintenance.planning.orders.models import WorkOrder
from maintenance.scheduling.due import Status


class Pressing(NamedTuple):
    item: DueItem
    order: WorkOrder | None  # an open one, for this level or a higher

    @property
    def is_overdue(self) -> bool:
        return self.item.due.status is Status.OVERDUE

    @property
    def is_seen_to(self) -> bool:
        """Not yet overdue, and in the shop or ordered for a day within its limits."""
        due, order, run = self.item.due, self.order, self.item.standing.mileage
        if order is None or self.is_overdue:
            return False
        limits = [due.due_date, run and due.max_km and run.last_day_within(due.max_km)]
        day = order.started_on or order.planned_date
        return all(day and day <= limit for limit in limits if limit)


def pressing_limits(depot: Depot, fleet: list[Standing]) -> list[Pressing]:
    """One level for each locomotive: the overdue by W, then those due soon by date.

    Of several overdue levels it is the highest, whose repair resets the others. Of several near
    ones it is the first to be reached that no order sees to.
    """
    orders = CoveringOrders(depot)
    overdue, near = [], []
    for standing in fleet:
        passed, soon = (
            [
                Pressing(item, orders.of(item))
                for item in standing.items
                if item.due.status is status
            ]
            for status in (Status.OVERDUE, Status.SOON)
        )
        if passed:
            overdue.append(max(passed, key=lambda each: each.item.rule.rank))
        elif soon:
            near.append(min(soon, key=_nearness))
    return sorted(overdue, key=lambda each: each.item.urgency()) + sorted(near, key=_nearness)


def _nearness(each: Pressing) -> tuple[bool, dt.date, int]:
    return each.is_seen_to, each.item.due.expected_date or dt.date.max, -each.item.rule.rank
