import datetime as dt
from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import Access, DepotRequest, depot_view
from depots.models import Depot, Locomotive, Membership, Reading, Role
from depots.toolkit.charts import share_bar
from maintenance.alerts.models import Alert, AlertKind
from maintenance.alerts.services import check_context
from maintenance.alerts.wording import word
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import active_factors
from maintenance.analysis.tables import step_names
from maintenance.dashboard.due import due_summary
from maintenance.dashboard.queues import queues_of
from maintenance.planning.fleet.models import CompletedRepair, Rule
from maintenance.planning.orders import figures
from maintenance.planning.orders.queues import queue, raised_by
from maintenance.records.counts import count_faults
from maintenance.records.selection import records_url
from maintenance.reports.forms import latest_record_day

MOST_ALERTS = 4
MOST_PATHS = 5
MOST_REPORTS = 20
RECENT_DAYS = 7
QUIET_DAYS = 14


class SetUpStep(NamedTuple):
    title: str
    gain: str
    url: str  # empty if the user's role may not take it
    done: bool


@depot_view(Role.DRIVER)
def home(request: DepotRequest, depot: Depot) -> HttpResponse:
    access, today = request.access, depot.today()
    if not access.is_dispatcher and (
        access.role == Role.DRIVER or (access.team_id and not access.foreman_of_id)
    ):
        return _own_jobs(request)
    latest = latest_record_day(depot)
    has_rules = Rule.objects.filter(depot=depot).exists()
    week = {"fault": True, "from": today - dt.timedelta(RECENT_DAYS - 1), "to": today}
    context = {
        "title": _("Today"),
        "today": today,
        "latest": latest,
        "records_are_old": latest and (today - latest).days > QUIET_DAYS,
        "week_faults": count_faults(depot, week),
        "week_url": records_url(depot, week),
        "set_up": _set_up(access, bool(latest), has_rules),
        "queues": queues_of(access),
        "in_shop": figures.in_shop(depot).count(),
        "due": due_summary(depot) if has_rules else None,
        "paths": _top_paths(depot, access.foreman_of_id) if latest else [],
        **_alerts(access),
        **check_context(depot),
    }
    context["is_empty"] = not (latest or has_rules or context["queues"] or context["in_shop"])
    return render(request, "dashboard/home.html", context)


def _own_jobs(request: DepotRequest) -> HttpResponse:
    """A fitter's or a driver's Today."""
    access = request.access
    context: dict[str, Any] = {"title": _("Today"), "is_driver": access.role == Role.DRIVER}
    if context["is_driver"]:
        context["jobs"] = raised_by(access).select_related("locomotive", "component")[:MOST_REPORTS]
    else:
        context["jobs"] = queue(access, "in_work", team=access.team_id).orders
        context["queues"] = queues_of(access)[1 if context["jobs"] else 0 :]
    return render(request, "dashboard/own_jobs.html", context)


def _alerts(access: Access) -> dict[str, Any]:
    """The heaviest few of each kind. Limits are left to the list of what is due."""
    new = Alert.objects.new().filter(depot=access.depot)
    shown = new.exclude(kind__in=[AlertKind.OVERDUE, AlertKind.NEAR])
    if access.foreman_of_id and not access.is_dispatcher:
        shown = shown.filter(Q(team=access.foreman_of_id) | Q(team=None))
    places: Counter[int] = Counter()
    ranked = []
    for pk, kind in shown.values_list("pk", "kind"):
        places[kind] += 1
        ranked.append((places[kind], kind, pk))
    chosen = [pk for *_place, pk in sorted(ranked)[:MOST_ALERTS]]
    return {
        "alerts": [(each, word(each)) for each in Alert.objects.filter(pk__in=chosen)],
        "new_alerts": new.count(),
    }


def _top_paths(depot: Depot, team: int | None) -> list[dict[str, Any]]:
    selection = {"team": team} if team else {}
    paths = PathReport(depot, selection, active_factors(depot)).paths(limit=MOST_PATHS)
    return [
        {
            "steps": step_names(path),
            "faults": path.faults,
            "url": records_url(depot, {**selection, **path.ids, "fault": True}),
            "bar": share_bar(path.faults / paths[0].faults),
        }
        for path in paths
    ]


def _set_up(access: Access, has_records: bool, has_rules: bool) -> list[SetUpStep]:
    """The steps that make a depot useful, for as long as any is left."""
    depot = access.depot

    def step(title: str, gain: str, name: str, role: Role, done: bool, *args: str) -> SetUpStep:
        url = reverse(name, args=[depot.pk, *args]) if access.allows(role) else ""
        return SetUpStep(title, gain, url, done)

    fleet = Locomotive.objects.filter(depot=depot)
    steps = [
        step(
            _("Import your repair records"),
            _("Any Excel or CSV ledger. It gives the repair paths, forecasts and alerts."),
            *("imports:list", Role.DISPATCHER, has_records),
        ),
        step(
            _("Give each locomotive its model"),
            _("Repair rules apply by model. Import a list, or set them one by one."),
            *("depots:names", Role.ADMIN, fleet.exclude(model=None).exists(), "locomotive"),
        ),
        step(
            _("Set the repair rules"),
            _("The distance and time limits of each model and repair level."),
            *("planning:rules", Role.ADMIN, has_rules),
        ),
        step(
            _("Enter each locomotive's last repairs"),
            _("Due dates are counted from them."),
            "planning:due",
            Role.DISPATCHER,
            CompletedRepair.objects.filter(locomotive__in=fleet).exists(),
        ),
        step(
            _("Enter mileage"),
            _("For distance limits, and faults per 100,000 km."),
            "planning:mileage",
            Role.STAFF,
            Reading.objects.filter(locomotive__in=fleet).exists(),
        ),
        step(
            _("Add your colleagues"),
            _("Dispatchers, foremen and staff each see their own work here."),
            "depots:members",
            Role.ADMIN,
            Membership.objects.filter(depot=depot).exclude(user=access.user).exists(),
        ),
    ]
    return [] if all(each.done for each in steps) else steps
