"""Handing a locomotive back to traffic (交车)."""

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Locomotive, Role
from maintenance.planning.orders.models import OrderQuerySet, State, Stay, WorkOrder

# Among open orders: marked as blocking, being worked on, not yet accepted, or a repair under way.
KEEPS_IN_SHOP = (
    Q(blocking=True) | Q(state__in=[State.WORKING, State.CLOSED]) | Q(started_on__isnull=False)
)


def release_blockers(locomotive: Locomotive) -> OrderQuerySet:
    return WorkOrder.objects.open().filter(KEEPS_IN_SHOP, locomotive=locomotive).order_by("number")


def release(access: Access, locomotive: Locomotive) -> None:
    with access.writing(Role.DISPATCHER):
        stays = Stay.objects.filter(depot=access.depot, locomotive=locomotive, released_at=None)
        if not stays.exists():
            raise Refusal(_("This locomotive is not in the shop."))
        if blockers := release_blockers(locomotive):
            listed = ", ".join(f"{order} ({order.get_state_display()})" for order in blockers)
            raise Refusal(
                _("%(locomotive)s cannot be released until these are accepted: %(orders)s.")
                % {"locomotive": locomotive, "orders": listed}
            )
        stays.update(released_at=timezone.now(), released_by=access.user)
        access.audit(gettext_noop("Released a locomotive"), locomotive)


def ready_for_release(depot: Depot) -> QuerySet[Stay]:
    kept_in = WorkOrder.objects.open().filter(KEEPS_IN_SHOP, depot=depot).values("locomotive")
    return Stay.objects.filter(depot=depot, released_at=None).exclude(locomotive__in=kept_in)
