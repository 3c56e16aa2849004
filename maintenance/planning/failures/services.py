"""Every write to a failure in service.

Each takes the failure as the caller read it, from `register.failure_of`, and returns it as stored.
Staff fill in what is empty. Changing a fact needs a reason, and a closed failure a dispatcher.
"""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from maintenance.planning.failures.models import (
    MOST_DELAY_MINUTES,
    Event,
    Failure,
    FailureEntry,
    Remedy,
)
from maintenance.planning.failures.register import failure_of, is_failure
from maintenance.planning.orders.models import TEXT_LENGTH, WorkOrder

DETAILS = ("train", "place", "delay_minutes", "cause", "responsibility")
ACTION_FACTS = ("text", "owner", "deadline", "done_on")
MOST_ACTIONS = 30


class StaleFailure(Refusal):
    """Someone changed the failure after the caller read it."""


def describe(access: Access, seen: Failure, *, reason: str = "", **details: Any) -> Failure:
    """Set those of `DETAILS` that are given."""
    with _changing(access, seen) as failure:
        if not failure.is_open:
            access.require(Role.DISPATCHER)
        change, overwrites = _assign(failure, details, DETAILS)
        if not 0 <= (failure.delay_minutes or 0) <= MOST_DELAY_MINUTES:
            raise Refusal(_("A delay is from 0 to %d minutes.") % MOST_DELAY_MINUTES)
        if not failure.is_open:
            _require_findings(failure)
        if change and (overwrites or not failure.is_open):
            _note(access, failure, Event.CORRECT, change, _required(reason))
            access.audit(gettext_noop("Corrected a failure in service"), f"{failure} {change}")
        elif change:
            _note(access, failure, Event.DESCRIBE, change, reason)
    return failure


def add_action(
    access: Access,
    seen: Failure,
    *,
    text: str,
    owner: str,
    deadline: dt.date,
    done_on: dt.date | None = None,
) -> Failure:
    """It overwrites nothing, so it is never stale. The same action twice is stored once."""
    with _changing(access, seen, may_be_stale=True) as failure:
        _require_open(failure)
        action, others = Remedy(), failure.all_actions()
        facts = {"text": text, "owner": owner, "deadline": deadline, "done_on": done_on}
        _assign(action, facts, ACTION_FACTS)
        _check_action(access, failure, action)
        if str(action) not in map(str, others):
            if len(others) >= MOST_ACTIONS:
                raise Refusal(_("A failure has at most %d actions.") % MOST_ACTIONS)
            _note(access, failure, Event.ADD_ACTION, str(action))
            action.failure = failure
            action.save()
    return failure


def change_action(
    access: Access, seen: Failure, action_id: int, *, reason: str = "", **facts: Any
) -> Failure:
    """Set those of `ACTION_FACTS` that are given. Giving `done_on` marks it as done."""
    with _changing(access, seen) as failure:
        _require_open(failure)
        action = _action(failure, action_id)
        change, overwrites = _assign(action, facts, ACTION_FACTS)
        if change:
            _check_action(access, failure, action)
            action.save()
            reason = _required(reason) if overwrites else reason
            _note(access, failure, Event.CHANGE_ACTION, f"{action.text}\n{change}", reason)
    return failure


def withdraw_action(access: Access, seen: Failure, action_id: int, reason: str) -> Failure:
    with _changing(access, seen, Role.DISPATCHER) as failure:
        _require_open(failure)
        action = _action(failure, action_id)
        _note(access, failure, Event.WITHDRAW_ACTION, str(action), _required(reason))
        action.delete()
    return failure


def close(access: Access, seen: Failure, day: dt.date | None = None, note: str = "") -> Failure:
    with _changing(access, seen, Role.DISPATCHER) as failure:
        _require_open(failure)
        _require_findings(failure)
        done = [action.done_on for action in failure.all_actions()]
        if None in done:
            raise Refusal(_("Mark each action as done, or withdraw it, before closing."))
        failure.closed_on = day = day or access.day()
        _check_day(access, failure, day)
        if any(each and each > day for each in done):
            raise Refusal(_("A failure cannot be closed before its last action was done."))
        _note(access, failure, Event.CLOSE, str(day), note)
        access.audit(gettext_noop("Closed a failure in service"), _subject(failure))
    return failure


def reopen(access: Access, seen: Failure, reason: str) -> Failure:
    with _changing(access, seen, Role.DISPATCHER) as failure:
        if failure.is_open:
            raise Refusal(_("This failure is open."))
        failure.closed_on = None
        _note(access, failure, Event.REOPEN, "", _required(reason))
        access.audit(gettext_noop("Reopened a failure in service"), _subject(failure))
    return failure


@contextmanager
def _changing(
    access: Access, seen: Failure, role: Role = Role.STAFF, *, may_be_stale: bool = False
) -> Iterator[Failure]:
    with access.writing(role, seen.order):
        order = WorkOrder.objects.get(pk=seen.order_id)
        if not is_failure(order):
            raise Refusal(_("%s is cancelled, or its class is not a failure in service.") % order)
        failure = failure_of(order)
        if failure.edition != seen.edition and not may_be_stale:
            raise StaleFailure(
                _(
                    "Not saved: this failure has changed since you opened it. Check it, and"
                    " save again if your change is still needed."
                )
            )
        yield failure


def _note(access: Access, failure: Failure, event: Event, change: str, reason: str = "") -> None:
    """Save the failure as a new edition."""
    failure.edition += 1
    failure.save()
    FailureEntry.objects.create(
        failure=failure,
        event=event,
        user=access.person,
        change=change,
        reason=_text(reason, _("Reason")),
    )


def _assign(
    target: Failure | Remedy, values: dict[str, Any], allowed: tuple[str, ...]
) -> tuple[str, bool]:
    """Returns what changed, in words, and whether it replaced something."""
    if unknown := values.keys() - allowed:
        raise TypeError(f"Cannot set {sorted(unknown)}")
    lines, overwrites = [], False
    for name, new in values.items():
        field: Any = target._meta.get_field(name)
        old, label = getattr(target, name), capfirst(field.verbose_name)
        if isinstance(new, str):
            new = _text(new, label, field.max_length or TEXT_LENGTH)
        if new != old:
            was_empty = old in ("", None)
            shown = "—" if new in ("", None) else new
            lines.append(f"{label}: {shown}" if was_empty else f"{label}: {old} → {shown}")
            overwrites |= not was_empty
            setattr(target, name, new)
    return "\n".join(lines), overwrites


def _text(text: str, label: Any, most: int = TEXT_LENGTH) -> str:
    text = text.replace("\x00", "").replace("\r\n", "\n").strip()
    if len(text) > most:
        raise Refusal(
            _("“%(field)s” has at most %(most)d characters.") % {"field": label, "most": most}
        )
    return text


def _required(reason: str) -> str:
    if not _text(reason, _("Reason")):
        raise Refusal(_("Give the reason for this change."))
    return reason


def _require_open(failure: Failure) -> None:
    if not failure.is_open:
        raise Refusal(_("This failure is closed. A dispatcher can reopen it."))


def _require_findings(failure: Failure) -> None:
    if not (failure.cause and failure.responsibility):
        raise Refusal(_("A closed failure needs its cause and its responsibility."))


def _action(failure: Failure, action_id: int) -> Remedy:
    for action in failure.all_actions():
        if action.pk == action_id:
            return action
    raise Refusal(_("That action is not on this failure."))


def _check_action(access: Access, failure: Failure, action: Remedy) -> None:
    if not (action.text and action.owner and action.deadline):
        raise Refusal(_("An action says what is to be done, by whom and by when."))
    _check_day(access, failure, action.deadline, may_be_ahead=True)
    if action.done_on:
        _check_day(access, failure, action.done_on)


def _check_day(access: Access, failure: Failure, day: dt.date, may_be_ahead: bool = False) -> None:
    if day < timezone.localdate(failure.order.raised_at, access.depot.zone):
        raise Refusal(_("The date %s is before the failure.") % day)
    if day > access.depot.today() and not may_be_ahead:
        raise Refusal(_("The date %s has not come yet.") % day)


def _subject(failure: Failure) -> str:
    return f"{failure.order} {failure.order.locomotive}"
