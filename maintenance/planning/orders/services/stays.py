"""A locomotive's times out of service, which never overlap."""

import datetime as dt

from django.db.models import Max, Q
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from maintenance.planning.orders.models import Action, OrderKind, State, Stay, WorkOrder
from maintenance.planning.orders.services.timing import MINUTE, require_past, shown
from maintenance.records.models import WorkClass

# Among open orders: marked as blocking, begun, not yet accepted, or a repair under way.
KEEPS_IN_SHOP = (
    Q(blocking=True)
    | Q(started=True)
    | Q(state__in=[State.WORKING, State.CLOSED])
    | Q(started_on__isnull=False)
)
_BEGINNING = (Action.ASSIGN_SUBGROUP, Action.RESUME, Action.REJECT)


def withdrawing_actions(order: WorkOrder) -> tuple[Action, ...]:
    """The steps with which this order takes its locomotive out of service."""
    if order.work_class == WorkClass.RUNNING:
        return ()
    if order.is_scheduled:
        return (Action.BRING_IN,)
    if order.steps.filter(action=Action.BLOCK).exists():
        return (Action.BLOCK, *_BEGINNING)
    if order.blocking or order.work_class == WorkClass.FAILURE:
        return (Action.RAISE,)
    return _BEGINNING


def take_out_of_service(access: Access, order: WorkOrder) -> None:
    """Unless it is a running repair. The caller saves the order."""
    if order.work_class == WorkClass.RUNNING:
        return
    if order.kind == OrderKind.DEFECT and not order.work_class:
        order.work_class = WorkClass.UNPLANNED
    cover(order, access.moment())


def cover(
    order: WorkOrder, start: dt.datetime, end: dt.datetime | None = None, **more: object
) -> None:
    """Have its locomotive out of service for that time, or from then on."""
    stays = Stay.objects.filter(locomotive=order.locomotive_id)
    shared = {"depot_id": order.depot_id, "locomotive_id": order.locomotive_id, "order": order}
    if end is None:
        start = max(start, stays.aggregate(last=Max("released_at"))["last"] or start)
        stay, _is_new = stays.get_or_create(
            released_at=None, defaults=shared | {"came_in_at": start}
        )
        if start < stay.came_in_at:
            stay.came_in_at, stay.order = start, order
            stay.save()
        return
    overlapping = stays.filter(Q(released_at=None) | Q(released_at__gt=start), came_in_at__lt=end)
    taken = list(overlapping.order_by("came_in_at").values_list("came_in_at", "released_at"))
    for came_in, released in [*taken, (end, end)]:
        if start < came_in:
            Stay.objects.create(**shared, came_in_at=start, released_at=came_in, **more)
        start = max(start, released or end)


def give_up(stay: Stay) -> None:
    """Its order never took this locomotive out of service. The stay goes, unless another did."""
    during = Q(steps__at__gte=stay.came_in_at)
    during &= Q(steps__at__lte=stay.released_at) if stay.released_at else Q()
    began = Q(steps__action__in=[Action.BRING_IN, *_BEGINNING])
    others = WorkOrder.objects.filter(locomotive=stay.locomotive_id).exclude(pk=stay.order_id)
    needing = others.filter(during & (began | Q(blocking=True))).first()
    if not (needing or stay.released_at):
        needing = others.open().filter(KEEPS_IN_SHOP).first()
    if needing:
        stay.order = needing
        stay.save()
    else:
        stay.delete()


def set_times(
    access: Access, stay: Stay, came_in: dt.datetime, released: dt.datetime | None
) -> None:
    for moment in filter(None, (came_in, released)):
        require_past(access.entering(moment))
    if released and released <= came_in - MINUTE:
        message = _("The release at %(released)s would come before it came in, at %(came_in)s.")
        raise Refusal(
            message % {"released": shown(access, released), "came_in": shown(access, came_in)}
        )
    others = Stay.objects.filter(locomotive=stay.locomotive_id).exclude(pk=stay.pk)
    others = others.filter(Q(released_at=None) | Q(released_at__gt=came_in))
    if other := (others.filter(came_in_at__lt=released) if released else others).first():
        message = _(
            "%(locomotive)s has another stay in the shop from %(came_in)s, "
            "which this would overlap."
        )
        raise Refusal(
            message % {"locomotive": stay.locomotive, "came_in": shown(access, other.came_in_at)}
        )
    stay.came_in_at, stay.released_at = came_in, released and max(released, came_in)
    stay.save()
