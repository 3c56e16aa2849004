"""Writes to a locomotive's states. `is_active` follows them: it says that it has not left."""

import datetime as dt
from collections.abc import Mapping

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Locomotive, Move, Role, ServiceState, StateChange
from depots.toolkit.dates import EARLIEST_DATE


class Moves:
    """One locomotive's arrivals and departures, which fix some of its states."""

    def __init__(self, locomotive: Locomotive) -> None:
        self.key = locomotive.pk
        moves = Move.objects.filter(Q(origin=locomotive) | Q(destination=locomotive))
        self.all = list(moves.select_related("origin__depot", "destination__depot"))

    def is_elsewhere(self, day: dt.date) -> bool:
        if past := [move for move in self.all if move.date <= day]:
            return past[-1].origin_id == self.key
        return any(move.is_newcomer and move.destination_id == self.key for move in self.all)

    def objection(self, day: dt.date, state: str | None) -> str:
        """Why that day cannot take that state, or with None lose its own. Empty if it can."""
        if self.is_elsewhere(day):
            return _("On %s it belonged to another depot, which keeps its states.") % day
        if state is None and any(move.date == day for move in self.all):
            return _("It arrived on %s. To undo a move, move it back on the same date.") % day
        return ""


def save_state(
    access: Access,
    locomotive: Locomotive,
    day: dt.date,
    state: str,
    note: str = "",
    *,
    correcting: StateChange | None = None,
    reason: str = "",
) -> StateChange:
    """A day has one state. Giving the same again changes nothing; another is a correction."""
    with access.writing(Role.DISPATCHER, locomotive):
        require_standing(locomotive)
        require_past(access, day)
        if state not in ServiceState.values:
            raise Refusal(_("“%s” is not a locomotive state.") % state)
        old = _current(correcting, locomotive, reason) if correcting else None
        taken = locomotive.state_changes.filter(date=day).first()
        if taken and taken != old:
            if not old and taken.state == state and note in ("", taken.note):
                return taken
            raise Refusal(_("That day already has a state: %s. Correct that entry.") % taken)
        _write_checked(access, locomotive, ({old.date: None} if old else {}) | {day: state})
        locomotive.state_changes.filter(date=day).update(note=note)
        new = locomotive.state_changes.get(date=day)
        if old:
            access.audit(gettext_noop("Corrected a locomotive's state"), f"{old} → {new}: {reason}")
        else:
            access.audit(gettext_noop("Changed a locomotive's state"), new)
    return new


def withdraw_state(access: Access, change: StateChange, reason: str) -> None:
    """The state before it then holds on."""
    locomotive = change.locomotive
    with access.writing(Role.DISPATCHER, locomotive):
        old = _current(change, locomotive, reason)
        _write_checked(access, locomotive, {old.date: None})
        access.audit(gettext_noop("Withdrew a locomotive's state"), f"{old}: {reason}")


def write_states(
    access: Access, locomotive: Locomotive, states: Mapping[dt.date, str | None]
) -> None:
    """Store states that have been checked. None removes that day's."""
    with access.writing(Role.DISPATCHER, locomotive):
        if gone := [day for day, state in states.items() if state is None]:
            locomotive.state_changes.filter(date__in=gone).delete()
        entry = {"locomotive": locomotive, "entered_by": access.user, "entered_at": timezone.now()}
        StateChange.objects.bulk_create(
            [StateChange(date=day, state=state, **entry) for day, state in states.items() if state],
            update_conflicts=True,
            unique_fields=["locomotive", "date"],
            update_fields=["state", "entered_by", "entered_at"],
        )
        if _follow_states(locomotive):
            access.depot.touch(only_added=True)


def merge_states(source: Locomotive, target: Locomotive) -> None:
    """The target's word stands: on a day that both have, and on whether it is still here."""
    moves = Moves(source)
    if moves.all and Moves(target).all:
        raise Refusal(_("Both have moved between depots, so these are two locomotives."))
    theirs = source.state_changes.all()
    if moves.all:
        target.state_changes.filter(date__in=[move.date for move in moves.all]).delete()
    elif target.is_active:
        # A wrong spelling is often retired before anybody merges it.
        latest = theirs.order_by("date").last()
        if latest and latest.state == ServiceState.LEFT:
            latest.delete()
    theirs.filter(date__in=target.state_changes.values("date")).delete()
    if theirs.update(locomotive=target):
        _follow_states(target)


def require_past(access: Access, day: dt.date) -> None:
    if not EARLIEST_DATE <= day <= access.depot.today():
        raise Refusal(_("The date must be between %(first)s and today.") % {"first": EARLIEST_DATE})


def require_standing(locomotive: Locomotive) -> None:
    if not Locomotive.objects.filter(pk=locomotive.pk, merged_into=None).exists():
        raise Refusal(_("Someone merged this name into another meanwhile."))


def _current(change: StateChange, locomotive: Locomotive, reason: str) -> StateChange:
    if not reason.strip():
        raise Refusal(_("Give a reason."))
    found = locomotive.state_changes.filter(pk=change.pk, state=change.state).first()
    if found is None:
        raise Refusal(_("Someone changed this entry meanwhile. Open it again."))
    return found


def _write_checked(
    access: Access, locomotive: Locomotive, states: Mapping[dt.date, str | None]
) -> None:
    moves = Moves(locomotive)
    for day, state in states.items():
        if objection := moves.objection(day, state):
            raise Refusal(objection)
    write_states(access, locomotive, states)


def _follow_states(locomotive: Locomotive) -> bool:
    """Bring `is_active` into line, and say whether that changed it."""
    latest = locomotive.state_changes.order_by("date").values_list("state", flat=True).last()
    locomotive.is_active = is_active = latest != ServiceState.LEFT
    behind = Locomotive.objects.filter(pk=locomotive.pk, is_active=not is_active)
    return bool(behind.update(is_active=is_active))
