"""The register is made of orders, so a failure is on it before anyone has described it."""

import datetime as dt
from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.urls import reverse

from depots.models import Depot, Locomotive
from maintenance.planning.failures.models import Failure, Remedy
from maintenance.planning.orders.figures import end_of, start_of
from maintenance.planning.orders.models import State, WorkOrder
from maintenance.records.models import WorkClass


def is_failure(order: WorkOrder) -> bool:
    return order.work_class == WorkClass.FAILURE and order.state != State.CANCELLED


def failure_of(order: WorkOrder) -> Failure:
    """Empty and unsaved if nobody has added to it."""
    try:
        return order.failure
    except Failure.DoesNotExist:
        return Failure(order=order)


def failed_orders(
    depot: Depot,
    status: str = "",
    *,
    first: dt.date | None = None,
    last: dt.date | None = None,
    locomotive: Locomotive | None = None,
) -> QuerySet[WorkOrder]:
    """The latest first. `status` is "open", "closed", or "late" for an action past its deadline."""
    orders = WorkOrder.objects.filter(depot=depot, work_class=WorkClass.FAILURE)
    orders = orders.exclude(state=State.CANCELLED)
    if status in ("open", "closed"):
        orders = orders.filter(failure__closed_on__isnull=status == "open")
    if status == "late":
        late = Remedy.objects.filter(done_on=None, deadline__lt=depot.today())
        orders = orders.filter(failure__in=late.values("failure"))
    if first:
        orders = orders.filter(raised_at__gte=start_of(depot, first))
    if last:
        orders = orders.filter(raised_at__lte=end_of(depot, last))
    if locomotive:
        orders = orders.filter(locomotive=locomotive)
    return (
        orders.select_related("locomotive", "component", "level", "failure")
        .prefetch_related("failure__remedies")
        .order_by("-raised_at", "-number")
    )


def register_url(depot: Depot, **filters: Any) -> str:
    return f"{reverse('planning:failures', args=[depot.pk])}?{urlencode(filters)}"


def failure_url(order: WorkOrder) -> str:
    return reverse("planning:failure", args=[order.depot_id, order.pk])
