import datetime as dt
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from maintenance.api.endpoints.common import ApiRequest, Page, Paging, answers, name_of
from maintenance.dashboard.alerts.services import acknowledge
from maintenance.dashboard.models import Alert, Kind

router = Router(tags=["Alerts"])


class AlertOut(Schema):
    id: int
    kind: str
    title: str = Field(validation_alias="wording.title")
    locomotive: str | None = name_of("locomotive")
    team: str | None = name_of("team")
    evidence: dict[str, Any]
    raised_at: dt.datetime
    acknowledged_at: dt.datetime | None
    cleared_at: dt.datetime | None

    @staticmethod
    def resolve_kind(alert: Alert) -> str:
        return Kind(alert.kind).name.lower()


@router.get("/alerts", response=answers(Page[AlertOut]))
def list_alerts(request: ApiRequest, paging: Query[Paging], cleared: bool = False) -> dict[str, Any]:
    """The open alerts, the most pressing first. With `cleared`, those whose cause has gone."""
    alerts = Alert.objects.filter(depot=request.auth.depot, cleared_at__isnull=not cleared)
    return paging.page(alerts.select_related("depot", "locomotive", "team"))


@router.post("/alerts/{int:pk}/acknowledge", response=answers(AlertOut))
def acknowledge_alert(request: ApiRequest, pk: int) -> Alert:
    alert = get_object_or_404(Alert, depot=request.auth.depot, pk=pk)
    acknowledge(request.auth, [alert.pk])
    alert.refresh_from_db()
    return alert
