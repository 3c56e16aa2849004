import datetime as dt
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema

from maintenance.alerts.models import Alert
from maintenance.alerts.services import acknowledge
from maintenance.alerts.wording import as_json
from maintenance.api.endpoints.common import ApiRequest, Page, Paging, answers

router = Router(tags=["Alerts"])


class AlertOut(Schema):
    id: int
    kind: str
    title: str
    text: str
    evidence: dict[str, Any]
    raised_at: dt.datetime
    acknowledged_at: dt.datetime | None
    acknowledged_by: str | None
    cleared_at: dt.datetime | None


@router.get("/alerts", response=answers(Page[AlertOut]))
def list_alerts(
    request: ApiRequest, paging: Query[Paging], cleared: bool = False
) -> dict[str, Any]:
    """The open alerts, the most pressing first. With `cleared`, those whose cause has gone."""
    alerts = Alert.objects.filter(depot=request.auth.depot, cleared_at__isnull=not cleared)
    page = paging.page(alerts.select_related("depot", "locomotive", "team", "acknowledged_by"))
    return page | {"items": [as_json(alert) for alert in page["items"]]}


@router.post("/alerts/{pk}/acknowledge", response=answers(AlertOut))
def acknowledge_alert(request: ApiRequest, pk: int) -> dict[str, Any]:
    alert = get_object_or_404(Alert, depot=request.auth.depot, pk=pk)
    acknowledge(request.auth, [alert.pk])
    alert.refresh_from_db()
    return as_json(alert)
