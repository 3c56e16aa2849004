"""Raising a defect or an inspection (提票), and putting its facts right."""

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
    changing,
    check_names,
    checked_text,
    note_step,
    open_order,
    take_out_of_service,
)


def raise_order(
    access: Access,
    locomotive: Locomotive,
    description: str,
    *,
    component: Component | None = None,
    kind: str = OrderKind.DEFECT,
    blocking: bool = False,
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
        "description": _described(description),
        "blocking": blocking,
        "token": token,
    }
    with access.writing(Role.STAFF):
        check_names(access, locomotive, component)
        if token and (earlier := WorkOrder.objects.filter(**facts).first()):
            return earlier
        order = open_order(access, state=State.RAISED, **facts)
        Task.objects.create(order=order, component=component)
        note_step(access, order, Action.RAISE)
        if blocking:
            take_out_of_service(order)
    return order


def edit(
    access: Access,
    order: WorkOrder,
    *,
    description: str,
    component: Component | None,
    blocking: bool,
) -> WorkOrder:
    with changing(access, order, Action.EDIT) as change:
        order = change.order
        description = _described(description)
        if component != order.component:
            check_names(access, component)
            _change_component(order, component)
        if blocking and order.state in (State.WATCHED, State.DEFERRED):
            raise Refusal(_("Resume the defect before you mark it as blocking."))
        changes = [(order.component, component), (order.description, description)]
        change.note = "\n".join(
            f"{old or '—'} → {new or '—'}" for old, new in changes if old != new
        )
        order.component, order.description = component, description
        if blocking != order.blocking:
            order.blocking = blocking
            note_step(access, order, Action.BLOCK if blocking else Action.UNBLOCK)
            if blocking:
                take_out_of_service(order)
    return order


def _change_component(order: WorkOrder, component: Component | None) -> None:
    task = order.checklist().first()
    if task is None or task.is_closed:
        raise Refusal(
            _("The component cannot change once the work is closed or on a scheduled repair.")
        )
    task.component, task.changed_in = component, order.edition + 1
    task.save()


def _described(description: str) -> str:
    return checked_text(description, _("Describe the defect, or what to inspect."))
