"""The writes to alerts: bringing them in line with their causes, and acknowledging them."""

import datetime as dt
from collections.abc import Collection
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.models import Depot, Role
from maintenance.alerts.causes import find_causes
from maintenance.alerts.models import SAME_TROUBLE, Alert, AlertCheck
from maintenance.alerts.wording import word

# A check is repeated this often even if nothing changed, which shows that a server is watching.
CHECK_LASTS = dt.timedelta(minutes=5)
# Past this, no watcher can be running, and the page asks for a check itself.
UNWATCHED = 2 * CHECK_LASTS
_KEPT_CURRENT = ("locomotive_id", "team_id", "evidence", "weight")


def last_check(depot: Depot) -> AlertCheck | None:
    return AlertCheck.objects.filter(depot=depot).first()


def needs_check(depot: Depot) -> bool:
    check = last_check(depot)
    return not check or check.mark != depot.state() or timezone.now() - check.at > CHECK_LASTS


def check_alerts(depot: Depot) -> bool:
    """Raise, update and clear the depot's alerts. False if another check got there first.

    The causes are found without the write lock, so that nobody's save waits for them. They are
    stored only if no other check was stored meanwhile, which may have seen newer data.
    """
    before, mark = last_check(depot), depot.state()
    found = find_causes(depot)
    with depot.writing():
        latest = last_check(depot)
        if (latest and latest.at) != (before and before.at):
            return False
        now = timezone.now()
        # A name merged or deleted meanwhile must not be stored again.
        if Depot.objects.get(pk=depot.pk).rewrite_revision != depot.rewrite_revision:
            return False
        _store(depot, found, now)
        AlertCheck(depot=depot, at=now, mark=mark).save()
    return True


def _store(depot: Depot, found: list[Alert], now: dt.datetime) -> None:
    recent = Q(cleared_at=None) | Q(cleared_at__gte=now - SAME_TROUBLE)
    stored = Alert.objects.filter(recent, depot=depot).order_by("pk")
    known = {(alert.kind, alert.cause): alert for alert in stored}
    raised = []
    for cause in found:
        if alert := known.pop((cause.kind, cause.cause), None):
            _bring_up_to_date(alert, cause)
        else:
            cause.raised_at = now
            raised.append(cause)
    Alert.objects.bulk_create(raised)
    for alert in known.values():
        if alert.cleared_at is None:
            Alert.objects.filter(pk=alert.pk).update(cleared_at=now)


def _bring_up_to_date(alert: Alert, cause: Alert) -> None:
    wanted = {name: getattr(cause, name) for name in _KEPT_CURRENT} | {"cleared_at": None}
    if cause.stage > alert.stage:
        wanted |= {"stage": cause.stage, "acknowledged_at": None, "acknowledged_by_id": None}
    if changes := {name: value for name, value in wanted.items() if getattr(alert, name) != value}:
        Alert.objects.filter(pk=alert.pk).update(**changes)


def acknowledge(access: Access, alert_ids: Collection[int]) -> int:
    """Note that the user has seen these alerts. Returns how many of them were still new."""
    access.require(Role.DISPATCHER)
    depot = access.depot
    with depot.writing():
        alerts = Alert.objects.new().filter(depot=depot, pk__in=alert_ids)
        titles = [word(alert).title for alert in alerts]
        if titles:
            alerts.update(acknowledged_at=timezone.now(), acknowledged_by=access.user)
            access.audit(gettext_noop("Acknowledged alerts"), "; ".join(titles))
    return len(titles)


def check_context(depot: Depot) -> dict[str, Any]:
    """For alerts/check.html."""
    check = last_check(depot)
    at: dt.datetime | None = check.at if check else None
    return {"checked_at": at, "unwatched": at is None or timezone.now() - at > UNWATCHED}
