"""Every write to work orders.

Each function takes the user's `Access` and checks it: too low a role raises `PermissionDenied`,
and anything else that forbids the step raises `Refusal`. A step on an order is refused with
`StaleOrder` if someone changed it since `order.edition`, and otherwise returns the order as stored.
"""

from maintenance.planning.orders.services.acceptance import accept, km_on_arrival, reject
from maintenance.planning.orders.services.changing import StaleOrder
from maintenance.planning.orders.services.raising import edit, raise_order
from maintenance.planning.orders.services.release import release, release_blockers
from maintenance.planning.orders.services.repairs import (
    add_task,
    bring_in,
    reschedule,
    schedule_repair,
)
from maintenance.planning.orders.services.setting_aside import cancel, defer, hold, resume, watch
from maintenance.planning.orders.services.work import (
    Outcome,
    assign_subgroup,
    assign_subgroups,
    assign_team,
    close,
    close_tasks,
)

__all__ = [
    "Outcome",
    "StaleOrder",
    "accept",
    "add_task",
    "assign_subgroup",
    "assign_subgroups",
    "assign_team",
    "bring_in",
    "cancel",
    "close",
    "close_tasks",
    "defer",
    "edit",
    "hold",
    "km_on_arrival",
    "raise_order",
    "reject",
    "release",
    "release_blockers",
    "reschedule",
    "resume",
    "schedule_repair",
    "watch",
]
