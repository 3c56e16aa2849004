"""Raising a defect or an inspection (提票)."""

from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Component, Locomotive, Role
from maintenance.planning.orders.models import (
    TOKEN_LENGTH,
    Action,
    OrderKind,
    State,
    Task,
    WorkOrder,
)
from maintenance.planning.orders.services.changing import (
    check_names,
    checked_text,
    note_step,
    open_order,
)
from maintenance.planning.orders.services.stays import take_out_of_service
from maintenance.records.models import WorkClass


def raise_order(
    access: Access,
    locomotive: Locomotive,
    description: str,
    *,
    component: Component | None = None,
    kind: str = OrderKind.DEFECT,
    blocking: bool = False,
    work_class: str = "",
    token: str = "",
) -> WorkOrder:
    """The same `token` with the same facts returns the order that it raised the first time."""
    if kind not in (OrderKind.DEFECT, OrderKind.INSPECTION):
        raise Refusal(_("Only a defect or an inspection can be raised in this way."))
    if len(token) > TOKEN_LENGTH or not token.isprintable():
        raise Refusal(_("A request key has at most %d printable characters.") % TOKEN_LENGTH)
    facts = {
        "kind": kind,
        "locomotive": locomotive,
        "component": component,
        "description": described(description),
        "blocking": blocking,
        "token": token,
    }
    with access.writing(Role.DRIVER if kind == OrderKind.DEFECT else Role.STAFF):
        check_names(access, locomotive, component)
        check_class(work_class, blocking=blocking)
        if token and (earlier := WorkOrder.objects.filter(**facts).first()):
            return earlier
        order = open_order(access, state=State.RAISED, work_class=work_class, **facts)
        Task.objects.create(order=order, component=component)
        if blocking:
            take_out_of_service(access, order)
        note_step(access, order, Action.RAISE)
    return order


def described(description: str) -> str:
    return checked_text(description, _("Describe the defect, or what to inspect."))


def check_class(work_class: str, *, blocking: bool) -> None:
    if work_class not in ("", *WorkClass.values):
        raise Refusal(_("There is no class of work “%s”.") % work_class)
    if blocking and work_class == WorkClass.RUNNING:
        raise Refusal(
            _("A running repair leaves the locomotive available, so it cannot block release.")
        )
