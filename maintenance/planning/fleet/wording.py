"""Statuses and limits in the user's language."""

from typing import Any

from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext_lazy

from depots.models import ServiceState, StateChange
from depots.states import PRESENT
from depots.toolkit.columns import tag
from maintenance.scheduling.due import Due, Limit, Status

STATUSES: dict[Status, Any] = {
    Status.OVERDUE: pgettext_lazy("due status", "Overdue"),
    Status.SOON: pgettext_lazy("due status", "Due soon"),
    Status.UNKNOWN: pgettext_lazy("due status", "Unknown"),
    Status.OK: pgettext_lazy("due status", "OK"),
}
LIMITS: dict[Any, Any] = {
    Limit.DISTANCE: pgettext_lazy("limit", "Distance"),
    Limit.TIME: pgettext_lazy("limit", "Time"),
}
TONES = {Status.OVERDUE: "bad", Status.UNKNOWN: "info", Status.SOON: "warn", Status.OK: "good"}
STATE = StateChange._meta.get_field("state").verbose_name
STATE_FILTERS = [("present", gettext_lazy("In service or in reserve")), *ServiceState.choices]
STATE_TONES: dict[str, str] = {ServiceState.IN_SERVICE: "good", ServiceState.RESERVE: "info"}


def state_tag(state: str) -> str:
    return tag(ServiceState(state).label, STATE_TONES.get(state, ""))


def matches_state(state: str, wanted: str) -> bool:
    """`wanted` is one of `STATE_FILTERS`, "all", or empty for all that have not left."""
    if wanted == "present":
        return state in PRESENT
    return wanted in ("all", state) if wanted else state != ServiceState.LEFT


def status_tag(status: Status) -> str:
    return tag(STATUSES[status], TONES[status])


def what_is_missing(due: Due) -> str:
    """Why a level is unknown."""
    if due.baseline is None:
        return gettext("No last repair on record")
    return gettext("The last repair has no km")


def limit_text(km_left: int | None, days_left: int | None, *, overdue: bool) -> str:
    """How far a level is from its limits: those it has passed, or else what is left of both."""
    passed: list[str] = []
    left: list[str] = []
    if km_left is not None:
        over = gettext("%s km over") if overdue else gettext("%s km over, within the tolerance")
        words = over if km_left < 0 else gettext("%s km left")
        (passed if km_left < 0 else left).append(words % f"{abs(km_left):,}")
    if days_left is not None and days_left < 0:
        passed.append(ngettext("%d day late", "%d days late", -days_left) % -days_left)
    elif days_left is not None:
        left.append(ngettext("%d day left", "%d days left", days_left) % days_left)
    return " · ".join(passed or left)
