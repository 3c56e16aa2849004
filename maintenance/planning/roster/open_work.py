"""What is under way or planned for a locomotive, which a change of its state affects."""

from dataclasses import dataclass

from depots.models import Locomotive
from maintenance.planning.orders.figures import in_shop, open_orders
from maintenance.planning.orders.models import Stay, WorkOrder
from maintenance.planning.plan.models import PlannedRepair


@dataclass(frozen=True)
class OpenWork:
    orders: list[WorkOrder]
    stay: Stay | None
    planned: list[PlannedRepair]  # in the shop plan, with no order yet

    def __bool__(self) -> bool:
        return bool(self.orders or self.stay or self.planned)


def open_work(locomotive: Locomotive) -> OpenWork:
    depot = locomotive.depot
    planned = PlannedRepair.objects.filter(
        plan__depot=depot,
        locomotive=locomotive,
        order=None,
        level__isnull=False,
        start__gte=depot.today(),
    )
    return OpenWork(
        list(open_orders(depot).filter(locomotive=locomotive)),
        in_shop(depot).filter(locomotive=locomotive).first(),
        list(planned.select_related("level").order_by("start")),
    )
