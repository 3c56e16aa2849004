"""Handing a locomotive back to traffic (交车)."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Locomotive, Role
from depots.names import clean_name
from maintenance.planning.orders.models import OrderQuerySet, State, Stay, WorkOrder
from maintenance.planning.orders.services.changing import checked_text
from maintenance.planning.orders.services.stays import KEEPS_IN_SHOP, set_times
from maintenance.planning.orders.services.timing import MINUTE, shown

BAY_LENGTH = 40


def release_blockers(locomotive: Locomotive) -> OrderQuerySet:
    return WorkOrder.objects.open().filter(KEEPS_IN_SHOP, locomotive=locomotive).order_by("number")


def release(access: Access, locomotive: Locomotive) -> None:
    with access.writing(Role.DISPATCHER):
        stays = Stay.objects.filter(depot=access.depot, locomotive=locomotive, released_at=None)
        if not (stay := stays.first()):
            raise Refusal(_("This locomotive is not in the shop."))
        if blockers := release_blockers(locomotive):
            listed = ", ".join(f"{order} ({order.get_state_display()})" for order in blockers)
            raise Refusal(
                _("%(locomotive)s cannot be released until these are accepted: %(orders)s.")
                % {"locomotive": locomotive, "orders": listed}
            )
        during = locomotive.orders.filter(state=State.ACCEPTED, raised_at__lte=access.moment())
        if late := during.filter(finished_at__gte=access.moment() + MINUTE).first():
            message = _("%(order)s was accepted at %(at)s, which is after this release.")
            raise Refusal(message % {"order": late, "at": shown(access, late.finished_at)})
        stay.released_by, stay.released_for = access.user, access.done_by
        set_times(access, stay, stay.came_in_at, access.moment())
        access.audit(gettext_noop("Released a locomotive"), locomotive)


def take_back_release(access: Access, stay: Stay, reason: str) -> None:
    with access.writing(Role.DISPATCHER, stay):
        stay.refresh_from_db()
        reason = checked_text(reason, _("Give a reason."))
        if stay.released_at is None:
            raise Refusal(_("This locomotive has not been released."))
        was = shown(access, stay.released_at)
        stay.released_by, stay.released_for = None, ""
        set_times(access, stay, stay.came_in_at, None)
        access.audit(gettext_noop("Took back a release"), f"{stay.locomotive} {was}: {reason}")


def change_stay(access: Access, stay: Stay, *, reason: str = "", **facts: Any) -> Stay:
    """`facts` are `bay` and `promised_at`, and with a reason `came_in_at` and `released_at`."""
    with access.writing(Role.DISPATCHER, stay):
        stay.refresh_from_db()
        if len(bay := clean_name(facts.get("bay", stay.bay))) > BAY_LENGTH:
            raise Refusal(_("A name has at most %d characters.") % BAY_LENGTH)
        times = ("came_in_at", "released_at", "promised_at")
        came_in, released, promised = (facts.get(name, getattr(stay, name)) for name in times)
        if (came_in, released) != (stay.came_in_at, stay.released_at):
            reason = checked_text(reason, _("Give a reason."))
        if bool(released) != bool(stay.released_at):
            raise Refusal(_("Release the locomotive, or take its release back, with its own step."))
        if promised and promised < came_in:
            raise Refusal(_("The promised time comes before the locomotive came in."))
        pairs = [
            (shown(access, getattr(stay, n)), shown(access, facts[n])) for n in times if n in facts
        ]
        said = [
            f"{old or '—'} → {new or '—'}" for old, new in [(stay.bay, bay), *pairs] if old != new
        ]
        stay.bay, stay.promised_at = bay, promised
        set_times(access, stay, came_in, released)
        if said:
            subject = f"{stay.locomotive}: {'; '.join(filter(None, [*said, reason]))}"
            access.audit(gettext_noop("Changed a stay in the shop"), subject)
    return stay


def ready_for_release(depot: Depot) -> QuerySet[Stay]:
    kept_in = WorkOrder.objects.open().filter(KEEPS_IN_SHOP, depot=depot).values("locomotive")
    return Stay.objects.filter(depot=depot, released_at=None).exclude(locomotive__in=kept_in)
