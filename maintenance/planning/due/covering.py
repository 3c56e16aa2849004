from collections import defaultdict

from depots.models import Depot
from maintenance.planning.fleet.status import DueItem
from maintenance.planning.orders.figures import open_orders
from maintenance.planning.orders.models import WorkOrder


class CoveringOrders:
    """The depot's open scheduled repairs, by the limits that they will reset."""

    def __init__(self, depot: Depot) -> None:
        self._orders = defaultdict(list)
        for order in open_orders(depot).scheduled().select_related(None).order_by("planned_date"):
            self._orders[order.locomotive_id].append(order)

    def of(self, item: DueItem) -> WorkOrder | None:
        """The earliest one for that level or a higher."""
        orders = self._orders.get(item.locomotive.pk, [])
        return next((order for order in orders if item.is_reset_by(order.level_id)), None)
