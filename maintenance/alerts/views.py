from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists
from maintenance.alerts import services
from maintenance.alerts.forms import NEW, Acknowledgement, AlertFilter
from maintenance.alerts.models import Alert, AlertKind
from maintenance.alerts.tables import AlertTable


def counts_by_kind(alerts: QuerySet[Alert]) -> list[dict[str, Any]]:
    counts = (
        alerts.order_by().values_list("kind").annotate(n=Count("*"), new=Count("pk", filter=NEW))
    )
    found = {kind: (total, new) for kind, total, new in counts}
    return [
        {"key": kind.name.lower(), "label": kind.label, "total": total, "new": new}
        for kind in AlertKind
        for total, new in [found.get(kind, (0, 0))]
    ]


@depot_view(Role.STAFF)
def alert_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = AlertFilter(request.GET, depot=depot)
    table = AlertTable(form.alerts())
    table.empty_text = (
        gettext("No alert matches these filters.")
        if request.GET
        else gettext("Nothing needs attention. Alerts appear here by themselves.")
    )
    context = {
        "title": _("Alerts"),
        "form": form,
        "table": table,
        "kinds": counts_by_kind(Alert.objects.open().filter(depot=depot)),
        **services.check_context(depot),
    }
    return render_lists(request, "alerts/list.html", context)


@depot_view(Role.DISPATCHER)
@require_POST
def acknowledge(request: DepotRequest, depot: Depot) -> HttpResponse:
    form = Acknowledgement(request.POST, depot)
    count = form.is_valid() and services.acknowledge(request.access, form.cleaned_data["alert"])
    if count:
        done = ngettext("Acknowledged %d alert.", "Acknowledged %d alerts.", count)
        messages.success(request, done % count)
    else:
        messages.info(request, gettext("That alert was already acknowledged, or has cleared."))
    return _back(request, depot)


@depot_view(Role.STAFF)
@require_POST
def check(request: DepotRequest, depot: Depot) -> HttpResponse:
    if services.needs_check(depot):
        services.check_alerts(depot)
    return _back(request, depot)


def _back(request: DepotRequest, depot: Depot) -> HttpResponse:
    page = request.POST.get("next", "")
    if page.startswith("/") and url_has_allowed_host_and_scheme(page, None):
        return redirect(page)
    return redirect("alerts:list", depot.pk)
