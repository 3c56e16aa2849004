from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Depot, Locomotive, Team
from depots.toolkit.fields import DepotForm, NameField
from maintenance.alerts.models import Alert, AlertKind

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
        choices=[("", _("All")), *((kind.name.lower(), kind.label) for kind in AlertKind)],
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
            chosen["kind"] = AlertKind[data["kind"].upper()]
        alerts = Alert.objects.filter(STATES[data["state"]][1], depot=self.depot, **chosen)
        first = "-cleared_at" if data["state"] == "cleared" else "seen"
        return (
            alerts.alias(seen=Q(acknowledged_at__isnull=False))
            .select_related("acknowledged_by")
            .order_by(first, "kind", "-weight", "pk")
        )


class Acknowledgement(forms.Form):
    def __init__(self, data: Any, depot: Depot) -> None:
        super().__init__(data)
        ids = Alert.objects.filter(depot=depot).values_list("pk", "pk")
        self.fields["alert"] = forms.TypedMultipleChoiceField(choices=ids, coerce=int)
