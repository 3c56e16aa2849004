"""What the morning meeting goes through. The page and the API both show this."""

import datetime as dt
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q

from depots.models import Depot, Locomotive, ServiceState
from depots.states import PRESENT, states_on
from depots.toolkit.cache import until_work_changes
from maintenance.planning.failures.models import Failure
from maintenance.planning.failures.register import failed_orders, failure_of
from maintenance.planning.fleet.status import standings
from maintenance.planning.orders import figures
from maintenance.planning.orders.models import State, Stay, WorkOrder
from maintenance.planning.orders.services.release import KEEPS_IN_SHOP
from maintenance.scheduling.due import Status

MOST_PATHS = 5
_NEVER = dt.datetime.max.replace(tzinfo=dt.UTC)


class Engine(NamedTuple):
    """A locomotive, as much of it as a list of names needs."""

    pk: int
    name: str


@dataclass
class ModelCount:
    """Each locomotive is available, in the shop or away."""

    model: str | None
    available: list[Engine] = field(default_factory=list)
    reserve: list[Engine] = field(default_factory=list)  # among the available
    overdue: list[Engine] = field(default_factory=list)  # among the available
    in_shop: list[Engine] = field(default_factory=list)
    away: dict[ServiceState, list[Engine]] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return len(self.available) + len(self.in_shop) + sum(map(len, self.away.values()))


class Wait(NamedTuple):
    locomotive: Locomotive
    stay: Stay | None  # None if it runs meanwhile
    orders: list[WorkOrder]


@dataclass
class MorningSheet:
    day: dt.date
    fleet: list[ModelCount]
    failures_since: dt.date
    failures: list[Failure]
    open_failures: int
    late_failures: int
    to_come_in: list[WorkOrder]
    came_in: list[Stay]
    to_go_out: list[Wait]  # promised by tonight, or with no work left
    went_out: list[Stay]
    waiting: list[Wait]


def morning_sheet(depot: Depot) -> MorningSheet:
    today = depot.today()
    # From yesterday's start, so that no failure falls between two mornings' sheets.
    yesterday = today - dt.timedelta(1)
    start, end = figures.start_of(depot, today), figures.end_of(depot, today)
    stays = list(
        Stay.objects.filter(Q(released_at=None) | Q(released_at__gte=start), depot=depot)
        .select_related("locomotive", "order__level", "order__component")
        .order_by("came_in_at", "pk")
    )
    in_shop = {stay.locomotive_id: stay for stay in stays if stay.released_at is None}
    waits = _waits(depot, in_shop)
    promised = {key: stay.promised_at for key, stay in in_shop.items() if stay.promised_at}
    leaving = [w for w in waits if not w.orders or promised.get(w.locomotive.pk, _NEVER) <= end]
    planned = figures.open_orders(depot).filter(state=State.PLANNED, planned_date__lte=today)
    return MorningSheet(
        day=today,
        fleet=until_work_changes(depot, "fleet by model", lambda: _fleet(depot)),
        failures_since=yesterday,
        failures=[failure_of(order) for order in failed_orders(depot, first=yesterday)],
        open_failures=failed_orders(depot, "open").count(),
        late_failures=failed_orders(depot, "late").count(),
        to_come_in=list(planned.order_by("planned_date", "number")),
        came_in=[stay for stay in stays if stay.came_in_at >= start],
        to_go_out=sorted(leaving, key=lambda wait: promised.get(wait.locomotive.pk, _NEVER)),
        went_out=[stay for stay in stays if stay.released_at],
        waiting=[wait for wait in waits if wait.orders],
    )


def _waits(depot: Depot, in_shop: dict[int, Stay]) -> list[Wait]:
    """Every stay with what keeps it in, then those that run while an order waits."""
    keeps_in = KEEPS_IN_SHOP & Q(locomotive__in=figures.in_shop(depot).values("locomotive"))
    stuck = Q(state=State.HELD) | Q(review_date__lt=depot.today())
    waits = {key: Wait(stay.locomotive, stay, []) for key, stay in in_shop.items()}
    # A carried defect waits for its repair, which is listed.
    orders = figures.open_orders(depot).exclude(state=State.CARRIED)
    for order in orders.filter(keeps_in | (stuck & ~Q(locomotive__in=list(in_shop)))):
        waits.setdefault(order.locomotive_id, Wait(order.locomotive, None, [])).orders.append(order)
    return list(waits.values())


def _fleet(depot: Depot) -> list[ModelCount]:
    states = states_on(depot, depot.today())
    in_shop = set(figures.in_shop(depot).values_list("locomotive", flat=True))
    overdue = {
        standing.locomotive.pk
        for standing in standings(depot)
        if any(due.status is Status.OVERDUE for due in standing.dues)
    }
    counts: dict[str | None, ModelCount] = {}
    for key, name, model in Locomotive.objects.of(depot).values_list("pk", "name", "model__name"):
        state, engine = states.get(key, ServiceState.LEFT), Engine(key, name)
        if state == ServiceState.LEFT:
            continue
        count = counts.setdefault(model, ModelCount(model))
        if key in in_shop:
            count.in_shop.append(engine)
        elif state not in PRESENT:
            count.away.setdefault(ServiceState(state), []).append(engine)
        else:
            count.available.append(engine)
            if state == ServiceState.RESERVE:
                count.reserve.append(engine)
            if key in overdue:
                count.overdue.append(engine)
    return sorted(counts.values(), key=lambda count: (count.model is None, count.model or ""))
