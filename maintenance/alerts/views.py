import datetime as dt
from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, ngettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Locomotive, Role, Team
from depots.toolkit.fields import DepotForm, NameField
from depots.toolkit.listing import arrange, requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.alerts import services
from maintenance.alerts.models import Alert, Kind

PER_PAGE = 25
# Past this, no watcher can be running, and the page asks for a check itself.
UNWATCHED = 2 * services.CHECK_LASTS
RAISED_AT = pgettext_lazy("alert", "Raised at")
NEW = Q(cleared_at=None, acknowledged_at=None)
STATES = {
    "": (_("Not cleared"), Q(cleared_at=None)),
    "new": (pgettext_lazy("alert", "New"), NEW),
    "acknowledged": (_("Acknowledged"), Q(cleared_at=None) & ~NEW),
    "cleared": (_("Cleared"), Q(cleared_at__isnull=False)),
}


class AlertFilter(DepotForm):
    state = forms.ChoiceField(
        label=_("State"), required=False, choices=[(key, each[0]) for key, each in STATES.items()]
    )
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[("", _("All")), *((kind.name.lower(), kind.label) for kind in Kind)],
    )
    locomotive = NameField(Locomotive, inactive_too=True, required=False)
    team = NameField(Team, inactive_too=True, required=False)

    def alerts(self) -> QuerySet[Alert]:
        """New ones first, by urgency; cleared ones by when they cleared."""
        if not self.is_valid():
            return Alert.objects.none()
        data = self.cleaned_data
        chosen = {name: data[name] for name in ("locomotive", "team") if data[name]}
        if data["kind"]:
            chosen["kind"] = Kind[data["kind"].upper()]
        alerts = Alert.objects.filter(STATES[data["state"]][1], depot=self.depot, **chosen)
        first = "-cleared_at" if data["state"] == "cleared" else "seen"
        return (
            alerts.alias(seen=Q(acknowledged_at__isnull=False))
            .select_related("acknowledged_by")
            .order_by(first, "kind", "-weight", "pk")
        )


class AlertTable(tables.Table):
    kind = tables.Column(_("Kind"), order_by=("kind", "-weight"))
    alert = tables.Column(_("Alert"), orderable=False, empty_values=())
    raised_at = tables.DateTimeColumn(verbose_name=RAISED_AT, initial_sort_descending=True)
    acknowledged_at = tables.Column(_("State"), empty_values=())

    class Meta:
        attrs = {"class": "table alert-table"}
        row_attrs = {"class": lambda record: "is-new" if record.is_new else ""}

    def render_kind(self, record: Alert, value: str) -> str:
        return format_html('<span class="tag tag-{}">{}</span>', record.wording.tone, value)

    # A TemplateColumn would run every context processor again for each cell.
    def render_alert(self, record: Alert) -> str:
        return render_to_string("alerts/text.html", {"record": record})

    def render_acknowledged_at(self, record: Alert) -> str:
        context = {"record": record, "access": self.request.access}
        return render_to_string("alerts/state.html", context)


class Acknowledgement(forms.Form):
    def __init__(self, data: Any, depot: Depot) -> None:
        super().__init__(data)
        ids = Alert.objects.filter(depot=depot).values_list("pk", "pk")
        self.fields["alert"] = forms.TypedMultipleChoiceField(choices=ids, coerce=int)


def check_context(depot: Depot) -> dict[str, Any]:
    """For alert_check.html."""
    check = services.last_check(depot)
    at: dt.datetime | None = check.at if check else None
    return {"checked_at": at, "unwatched": at is None or timezone.now() - at > UNWATCHED}


def counts_by_kind(alerts: QuerySet[Alert]) -> list[dict[str, Any]]:
    counts = (
        alerts.order_by().values_list("kind").annotate(n=Count("*"), new=Count("pk", filter=NEW))
    )
    found = {kind: (total, new) for kind, total, new in counts}
    return [
        {"key": kind.name.lower(), "label": kind.label, "total": total, "new": new}
        for kind in Kind
        for total, new in [found.get(kind, (0, 0))]
    ]


@depot_view(Role.STAFF)
def alert_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = AlertFilter(request.GET, depot=depot)
    table = arrange(request, AlertTable(form.alerts()), PER_PAGE)
    table.empty_text = (
        gettext("No alert matches these filters.")
        if request.GET
        else gettext("Nothing needs attention. Alerts appear here by themselves.")
    )
    if file_format := requested_format(request):
        return download(file_format, _sheet(list(table.data)))
    context = {
        "title": _("Alerts"),
        "form": form,
        "table": table,
        "kinds": counts_by_kind(Alert.objects.open().filter(depot=depot)),
        "new_ids": [row.record.pk for row in table.paginated_rows if row.record.is_new],
        **check_context(depot),
    }
    return render(request, "alerts/list.html", context)


def _sheet(alerts: list[Alert]) -> Sheet:
    header = [_("Kind"), _("Alert"), _("Evidence"), RAISED_AT]
    header += [_("Acknowledged"), _("Acknowledged by"), _("Cleared")]
    rows = [
        [
            *(alert.get_kind_display(), *alert.wording[:2], alert.raised_at),
            *(alert.acknowledged_at, alert.acknowledged_by, alert.cleared_at),
        ]
        for alert in alerts
    ]
    return Sheet(gettext("Alerts"), header, rows)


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
