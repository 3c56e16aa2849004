"""Statuses and limits in the user's language."""

from typing import Any

from django.utils.html import format_html
from django.utils.translation import gettext, pgettext_lazy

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


def status_tag(status: Status) -> str:
    return format_html('<span class="tag tag-{}">{}</span>', TONES[status], STATUSES[status])


def what_is_missing(due: Due) -> str:
    """Why a level is unknown."""
    if due.baseline is None:
        return gettext("No last repair on record")
    return gettext("The last repair has no km")
