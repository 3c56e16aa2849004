"""An alert's evidence in the reader's language, with the page behind it and the next step."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _

from depots.models import Depot
from maintenance.alerts.models import Alert, AlertKind
from maintenance.planning.fleet.wording import limit_text
from maintenance.records.selection import records_url

TONES = {
    AlertKind.OVERDUE: "bad",
    AlertKind.RISING: "bad",
    AlertKind.NEAR: "info",
    AlertKind.STALE: "info",
}
Facts = dict[str, Any]


class Wording(NamedTuple):
    title: str
    evidence: str
    url: str  # what the evidence was read from
    action: str  # for a dispatcher
    action_url: str
    tone: str = "warn"


def word(alert: Alert) -> Wording:
    kind = AlertKind(alert.kind)
    return _WORDERS[kind](alert, alert.evidence)._replace(tone=TONES.get(kind, "warn"))


def as_json(alert: Alert) -> dict[str, Any]:
    wording = word(alert)
    return {
        "id": alert.pk,
        "kind": AlertKind(alert.kind).name.lower(),
        "title": wording.title,
        "text": wording.evidence,
        "evidence": alert.evidence,
        "raised_at": alert.raised_at,
        "acknowledged_at": alert.acknowledged_at,
        "acknowledged_by": alert.acknowledged_by and str(alert.acknowledged_by),
        "cleared_at": alert.cleared_at,
    }


def _url(alert: Alert, name: str, **query: Any) -> str:
    return f"{reverse(name, args=[alert.depot_id])}?{urlencode(query)}".rstrip("?")


def _limit(alert: Alert, facts: Facts) -> Wording:
    overdue = alert.kind == AlertKind.OVERDUE
    evidence = limit_text(facts["km_left"], facts["days_left"], overdue=overdue)
    if overdue:
        title = _("%(locomotive)s is overdue for %(level)s")
    else:
        title = _("%(locomotive)s is due soon for %(level)s")
        if facts["expected_date"]:
            evidence += " · " + _("limit expected on %(expected_date)s") % facts
    return Wording(
        title % facts,
        evidence,
        reverse("dashboard:locomotive", args=[alert.depot_id, alert.locomotive_id]),
        _("Schedule"),
        _url(
            alert, "planning:order_schedule", locomotive=facts["locomotive"], level=facts["level"]
        ),
    )


def _rising(alert: Alert, facts: Facts) -> Wording:
    ids = {attribute: pk for attribute, pk, _name in facts["steps"]}
    path = " → ".join(name or _("unassigned") for *_step, name in facts["steps"])
    evidence = _("%(faults)d faults in %(days)d days, against a usual %(usual).1f.")
    return Wording(
        _("Faults are rising: %s") % (path or _("All records")),
        evidence % facts,
        _faults_url(alert, ids),
        _("See the forecast"),
        _url(
            alert,
            "forecasts:forecast",
            **{name: ids[name] for name in ("team", "component") if ids.get(name)},
        ),
    )


def _repeat(alert: Alert, facts: Facts) -> Wording:
    title = _("%(component)s failed again on %(locomotive)s") % facts
    evidence = _("From %(from)s to %(to)s, faults on %(days_with_fault)d different days.") % facts
    order = {name: facts[name] for name in ("locomotive", "component")}
    return Wording(
        title,
        evidence,
        _faults_url(alert, {"locomotive": alert.locomotive_id, "component": facts["component_id"]}),
        _("Raise an inspection"),
        _url(alert, "planning:order_new", **order, kind="inspection", description=evidence),
    )


def _faults_url(alert: Alert, selection: Facts) -> str:
    days = {key: alert.evidence[key] for key in ("from", "to")}
    # Only its id is read, which saves a query for each alert.
    depot = Depot(pk=alert.depot_id)
    return records_url(depot, {**selection, "fault": True, **days})


def _stale(alert: Alert, facts: Facts) -> Wording:
    if facts["locomotives"] == 1:
        title = _("%(locomotive)s has no recent mileage")
        evidence = _("Last read on %(read_on)s, so its distance limits may be nearer than shown.")
    else:
        title = _("%(locomotives)d locomotives have no recent mileage")
        evidence = _("The oldest reading is from %(read_on)s, on %(locomotive)s.")
    return Wording(
        title % facts,
        evidence % facts,
        _url(alert, "planning:due", status="all", stale="on", state="present"),
        _("Enter mileage"),
        _url(alert, "planning:mileage"),
    )


def _capacity(alert: Alert, facts: Facts) -> Wording:
    evidence = _(
        "Next %(days)d days: %(fault_hours)d hours of forecast faults and %(ordered_hours)d of "
        "ordered repairs, against %(available_hours)d available."
    )
    return Wording(
        _("%(team)s is forecast to run short of hours") % facts,
        evidence % facts,
        _url(alert, "forecasts:forecast", by="team"),
        _("Open the plan"),
        _url(alert, "planning:plan"),
    )


_WORDERS: dict[AlertKind, Callable[[Alert, Facts], Wording]] = {
    AlertKind.OVERDUE: _limit,
    AlertKind.NEAR: _limit,
    AlertKind.RISING: _rising,
    AlertKind.REPEAT: _repeat,
    AlertKind.STALE: _stale,
    AlertKind.CAPACITY: _capacity,
}
