"""What all steps share: the lock, the checks on who and when, and the trail that they leave."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Max
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Named, Role
from depots.names import name_key
from maintenance.planning.orders import flow
from maintenance.planning.orders.models import (
    FINISHED_STATES,
    TEXT_LENGTH,
    Action,
    State,
    Step,
    Task,
    WorkOrder,
)
from maintenance.planning.orders.services import recording
from maintenance.planning.orders.services.timing import require_in_sequence, require_past

FURTHEST_DAY = dt.timedelta(days=3660)
# The order's own trail has every step; the depot's audit page gets those that start or end one.
_AUDITED = {
    Action.RAISE: gettext_noop("Raised a work order"),
    Action.ACCEPT: gettext_noop("Accepted a work order"),
    Action.CANCEL: gettext_noop("Cancelled a work order"),
    Action.TAKE_BACK: gettext_noop("Took back the end of a work order"),
}


class StaleOrder(Refusal):
    """Someone changed the order after the caller read it."""


@dataclass
class Change:
    """A step in progress on the stored order."""

    order: WorkOrder
    tasks: list[Task] = field(default_factory=list)
    note: str = ""


@contextmanager
def changing(
    access: Access, seen: WorkOrder, action: Action, task_ids: Collection[int] | None = None
) -> Iterator[Change]:
    """Check and record one step. With `task_ids`, only a change to those lines makes it stale."""
    with access.writing(Role.STAFF):
        order = WorkOrder.objects.filter(depot=access.depot, pk=seen.pk).first()
        if order is None:
            raise PermissionDenied
        order.depot = access.depot
        flow.require_entitled(access, order, action)
        tasks = [task for task in order.checklist() if task_ids is None or task.pk in task_ids]
        missing = task_ids is not None and len(tasks) != len(set(task_ids))
        if order.edition != seen.edition and (
            task_ids is None
            or missing
            or order.edition < seen.edition
            or not flow.fits(order, action)
            or any(task.changed_in > seen.edition for task in tasks)
        ):
            raise _stale(order)
        flow.require_fit(order, action)
        if missing:
            raise Refusal(_("That line is not on %s.") % order)
        require_past(access)
        if access.happened_at:
            require_in_sequence(access, order, Step(action=action, at=access.happened_at))
        change = Change(order, tasks)
        yield change
        note_step(access, order, action, change.note, () if task_ids is None else change.tasks)


def note_step(
    access: Access, order: WorkOrder, action: Action, note: str = "", tasks: Iterable[Task] = ()
) -> Step:
    """Save the order and its changed lines as a new edition, and bring its records into line."""
    order.edition += 1
    order.save()
    is_own = name_key(access.done_by) == name_key(str(access.person))
    step = Step.objects.create(
        order=order,
        action=action,
        user=access.person,
        at=access.moment(),
        done_by="" if is_own else access.done_by,
        note=note,
    )
    for task in tasks:
        task.changed_in = order.edition
        task.closing = step if action == Action.CLOSE else task.closing
        task.save()
    if order.state != State.CANCELLED:
        recording.follow_order(access, order)
    if action in _AUDITED:
        access.audit(_AUDITED[action], f"{order} {order.locomotive}")
    return step


def next_number(depot: Depot) -> int:
    return (WorkOrder.objects.filter(depot=depot).aggregate(last=Max("number"))["last"] or 0) + 1


def open_order(access: Access, **values: Any) -> WorkOrder:
    require_past(access)
    values |= dict.fromkeys(["raised_at", "state_since"], access.moment())
    return WorkOrder.objects.create(depot=access.depot, number=next_number(access.depot), **values)


def move(
    access: Access,
    order: WorkOrder,
    state: State,
    reason: str = "",
    review_date: dt.date | None = None,
) -> None:
    if state != order.state:
        order.state, order.state_since = state, access.moment()
    order.reason, order.review_date = reason, review_date
    order.finished_at = order.state_since if state in FINISHED_STATES else None


def follow_lines(access: Access, order: WorkOrder, changed: Iterable[Task] = ()) -> None:
    """Save the changed lines, and let the state follow. A hold lasts until no work is left."""
    for task in changed:
        task.save()
    state = flow.state_of_work(order)
    if state != order.state and (order.state != State.HELD or state == State.CLOSED):
        move(access, order, state)


def checked_text(text: str, if_empty: str = "") -> str:
    """`text` as it is stored. `if_empty` is the refusal for a text that is required."""
    text = text.replace("\x00", "").replace("\r\n", "\n").strip()
    if if_empty and not text:
        raise Refusal(if_empty)
    if len(text) > TEXT_LENGTH:
        raise Refusal(_("A text on a work order has at most %d characters.") % TEXT_LENGTH)
    return text


def check_names(access: Access, *names: Named | None) -> None:
    for name in filter(None, names):
        if name.depot_id != access.depot.pk:
            raise Refusal(_("A work order can use only its own depot's names."))
        if not name.is_active or name.merged_into:
            raise Refusal(_("“%s” is no longer in use.") % name)


def check_day_ahead(access: Access, day: dt.date | None) -> None:
    today = access.depot.today()
    if day and day < today:
        raise Refusal(_("The date %s has passed.") % day)
    if day and day > today + FURTHEST_DAY:
        raise Refusal(_("The date %s is too far ahead to be right.") % day)


def _stale(order: WorkOrder) -> StaleOrder:
    last = order.steps.latest("pk")
    return StaleOrder(
        _(
            "Not saved: %(order)s has changed since you opened it (%(step)s, by %(who)s at"
            " %(time)s). Check it, and try again if your step is still needed."
        )
        % {
            "order": order,
            "step": last.get_action_display(),
            "who": last.user,
            "time": date_format(last.entered_at.astimezone(order.depot.zone), "DATETIME_FORMAT"),
        }
    )
