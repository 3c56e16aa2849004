"""Counts for other pages, each with the address of the list behind it. Ranges include both ends."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import Count, F, Q, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone

from depots.models import Depot
from maintenance.planning.fleet.service_days import service_days
from maintenance.planning.orders.models import (
    OrderQuerySet,
    Stage,
    State,
    Stay,
    Task,
    WorkOrder,
)

# A repair counts as kept if it came in on its first planned day, or before.
KEPT = Q(started_on__lte=F("first_planned_date"))


class Share(NamedTuple):
    good: int
    total: int
    url: str

    @property
    def share(self) -> float | None:
        return self.good / self.total if self.total else None


@dataclass(frozen=True)
class ShopCounts:
    in_shop: int
    by_state: Counter[str]
    blocking: int
    late: int

    @property
    def open(self) -> int:
        return self.by_state.total()


@dataclass(frozen=True)
class Downtime:
    """Hours out of service that fall inside the range."""

    by_locomotive: dict[int, float]
    stays: int
    # The share of the time in service or in reserve, up to now, that was not spent in the shop.
    availability: float | None
    url: str

    @property
    def hours(self) -> float:
        return sum(self.by_locomotive.values())


def orders_url(depot: Depot, **filters: Any) -> str:
    """The order list. The filters are those of `filters.OrderFilter`, with names as ids."""
    return f"{reverse('planning:orders', args=[depot.pk])}?{urlencode(filters)}"


def open_orders(depot: Depot) -> OrderQuerySet:
    orders = WorkOrder.objects.open().filter(depot=depot)
    return orders.select_related("locomotive", "component", "level").order_by("number")


def hours_left(depot: Depot) -> dict[int, dict[int, float]]:
    """Planned hours not yet closed, by open order and then by team."""
    tasks = Task.objects.filter(
        order__in=WorkOrder.objects.open().filter(depot=depot),
        replaced_by=None,
        team__isnull=False,
        planned_hours__gt=0,
    ).exclude(stage=Stage.CLOSED)
    left: dict[int, dict[int, float]] = defaultdict(dict)
    for order, team, hours in tasks.values_list("order", "team").annotate(Sum("planned_hours")):
        left[order][team] = hours
    return dict(left)


def is_late(today: dt.date) -> Q:
    """A planned repair that has not come in, or a hold or watch past its date."""
    return Q(state=State.PLANNED, planned_date__lt=today) | Q(review_date__lt=today)


def shop_counts(depot: Depot) -> ShopCounts:
    orders = WorkOrder.objects.open().filter(depot=depot)
    return ShopCounts(
        in_shop=in_shop(depot).values("locomotive").distinct().count(),
        by_state=Counter(dict(orders.values_list("state").annotate(Count("pk")))),
        blocking=orders.filter(blocking=True).count(),
        late=orders.filter(is_late(depot.today())).count(),
    )


def in_shop(depot: Depot) -> QuerySet[Stay]:
    return Stay.objects.filter(depot=depot, released_at=None)


def start_of(depot: Depot, day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time.min, depot.zone).astimezone(dt.UTC)


def end_of(depot: Depot, day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time.max, depot.zone).astimezone(dt.UTC)


def stays_between(depot: Depot, start: dt.datetime, end: dt.datetime) -> QuerySet[Stay]:
    overlapping = Q(released_at=None) | Q(released_at__gte=start)
    return Stay.objects.filter(overlapping, depot=depot, came_in_at__lte=end)


def downtime(depot: Depot, first: dt.date, last: dt.date) -> Downtime:
    start, end = start_of(depot, first), min(end_of(depot, last), timezone.now())
    stays = stays_between(depot, start, end).only("locomotive", "came_in_at", "released_at")
    hours: dict[int, float] = defaultdict(float)
    for stay in stays:
        hours[stay.locomotive_id] += stay.hours_between(start, end)
    away = [(stay.locomotive_id, stay.came_in_at, stay.released_at or end) for stay in stays]
    return Downtime(
        dict(hours),
        len(stays),
        service_days(depot).availability(start, end, away),
        f"{reverse('planning:stays', args=[depot.pk])}?from={first}&to={last}",
    )


def judged_against_plan(today: dt.date) -> Q:
    """Repairs that came in, or whose first planned day has passed without them."""
    return ~Q(state=State.CANCELLED) & (
        Q(started_on__isnull=False) | Q(first_planned_date__lt=today)
    )


def plan_kept(depot: Depot, first: dt.date, last: dt.date) -> Share:
    """Of the repairs first planned in the range, those that came in by that day."""
    counts = WorkOrder.objects.filter(
        judged_against_plan(depot.today()), depot=depot, first_planned_date__range=(first, last)
    ).aggregate(good=Count("pk", filter=KEPT), total=Count("pk"))
    span = {"from": first, "to": last}
    return Share(**counts, url=orders_url(depot, state="all", view="plan", **span))


# A defect repaired on a scheduled repair was accepted with it, not on its own.
ACCEPTED_ITSELF = Q(state=State.ACCEPTED, carried_task=None)


def first_time_acceptance(depot: Depot, first: dt.date, last: dt.date) -> Share:
    """Of the orders accepted in the range, those never sent back."""
    counts = WorkOrder.objects.filter(
        ACCEPTED_ITSELF,
        depot=depot,
        finished_at__range=(start_of(depot, first), end_of(depot, last)),
    ).aggregate(good=Count("pk", filter=Q(rejections=0)), total=Count("pk"))
    span = {"from": first, "to": last}
    return Share(**counts, url=orders_url(depot, state="all", view="acceptance", **span))
