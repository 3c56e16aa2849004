"""Alerts follow a merge, so that what was mailed or acknowledged under one name stays so."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.merging import Merge
from maintenance.alerts.models import SAME_TROUBLE, WHOLE_FLEET, Alert, AlertKind
from maintenance.records.selection import DIMENSIONS

# What the ids in a cause stand for. A rising path names its own.
_CAUSE_PARTS: dict[int, tuple[str, ...]] = {
    AlertKind.OVERDUE: ("locomotive", "level"),
    AlertKind.NEAR: ("locomotive", "level"),
    AlertKind.REPEAT: ("locomotive", "component"),
    AlertKind.STALE: ("locomotive",),
    AlertKind.CAPACITY: ("team",),
}


@contextmanager
def follow_merge(merge: Merge) -> Iterator[None]:
    alerts = Alert.objects.filter(depot=merge.access.depot)
    recent = Q(cleared_at=None) | Q(cleared_at__gte=timezone.now() - SAME_TROUBLE)
    repointed, still_open = [], 0
    for alert in alerts.filter(cause__contains=str(merge.source.pk)):
        if _repoint(merge, alert):
            repointed.append(alert)
    for alert in repointed:
        same = alerts.filter(recent, kind=alert.kind, cause=alert.cause)
        twin = same.order_by(F("cleared_at").desc(nulls_first=True)).first()
        if twin and alerts.filter(recent, pk=alert.pk).exists():
            _take_over(alert, twin)
        alert.save()
        still_open += alert.cleared_at is None
    if still_open:
        merge.say(_("Open alerts that carry over, and are not mailed again: %(n)s."), n=still_open)
    yield


def _repoint(merge: Merge, alert: Alert) -> bool:
    """Put the target's id for the source's in the cause and the evidence. True if it was there."""

    def now(attribute: str, pk: int | None) -> int | None:
        is_source = pk == merge.source.pk and DIMENSIONS.get(attribute) is type(merge.source)
        return merge.target.pk if is_source else pk

    before, facts = alert.cause, alert.evidence
    if alert.kind == AlertKind.RISING:
        for step in facts["steps"]:
            step[1] = now(*step[:2])
        alert.cause = ",".join(f"{attribute}={pk or 0}" for attribute, pk, _name in facts["steps"])
    elif alert.kind in _CAUSE_PARTS and alert.cause != WHOLE_FLEET:
        parts = zip(_CAUSE_PARTS[alert.kind], map(int, alert.cause.split(",")), strict=True)
        alert.cause = ",".join(str(now(*part)) for part in parts)
        if "component_id" in facts:
            facts["component_id"] = now("component", facts["component_id"])
    return alert.cause != before


def _take_over(alert: Alert, twin: Alert) -> None:
    """An acknowledgement counts unless the other name's trouble had got worse than it covered."""
    both = (twin, alert)
    stage = max(each.stage for each in both)
    seen = next((each for each in both if each.acknowledged_at and each.stage == stage), None)
    alert.acknowledged_at = seen.acknowledged_at if seen else None
    alert.acknowledged_by_id = seen.acknowledged_by_id if seen else None
    alert.stage, alert.raised_at = stage, min(each.raised_at for each in both)
    alert.emailed_at = twin.emailed_at or alert.emailed_at
    if twin.cleared_at is None:
        alert.cleared_at, alert.evidence = None, twin.evidence
    twin.delete()
