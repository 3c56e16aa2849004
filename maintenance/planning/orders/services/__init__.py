"""Every write to work orders.

Each function takes the user's `Access` and checks it: too low a role raises `PermissionDenied`,
and anything else that forbids the step raises `Refusal`. A step on an order is refused with
`StaleOrder` if someone changed it since `order.edition`, and otherwise returns the order as stored.
A step happens when, and is done by whom, `access.entering` says.
"""

from maintenance.planning.orders.services.acceptance import accept, km_on_arrival, reject
from maintenance.planning.orders.services.changing import StaleOrder
from maintenance.planning.orders.services.correcting import edit, take_back
from maintenance.planning.orders.services.paper import PaperTicket, enter_paper_ticket
from maintenance.planning.orders.services.raising import raise_order
from maintenance.planning.orders.services.release import (
    change_stay,
    release,
    release_blockers,
    take_back_release,
)
from maintenance.planning.orders.services.repairs import (
    add_task,
    bring_in,
    drop_tasks,
    reschedule,
    schedule_repair,
)
from maintenance.planning.orders.services.retiming import may_retime, retime
from maintenance.planning.orders.services.setting_aside import (
    cancel,
    defer,
    hold,
    let_run,
    resume,
    watch,
)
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
    "PaperTicket",
    "StaleOrder",
    "accept",
    "add_task",
    "assign_subgroup",
    "assign_subgroups",
    "assign_team",
    "bring_in",
    "cancel",
    "change_stay",
    "close",
    "close_tasks",
    "defer",
    "drop_tasks",
    "edit",
    "enter_paper_ticket",
    "hold",
    "km_on_arrival",
    "let_run",
    "may_retime",
    "raise_order",
    "reject",
    "release",
    "release_blockers",
    "reschedule",
    "resume",
    "retime",
    "schedule_repair",
    "take_back",
    "take_back_release",
    "watch",
]
