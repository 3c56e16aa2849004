from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, LocomotiveModel, Role, ServiceState, StateChange, User
from depots.names import NAME_LENGTH, name_key
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.planning.fleet.wording import STATE, STATE_FILTERS, matches_state
from maintenance.planning.roster.rows import RosterRow


class RosterFilter(DepotForm):
    q = forms.CharField(
        label=_("Locomotive"), required=False, max_length=200, widget=forms.SearchInput
    )
    model = NameField(LocomotiveModel, required=False, inactive_too=True)
    state = forms.ChoiceField(
        label=STATE,
        required=False,
        choices=[("", _("In the fleet")), *STATE_FILTERS, ("all", _("All"))],
    )

    def narrow(self, rows: list[RosterRow]) -> list[RosterRow]:
        """By everything but the state, so that the page can count each state."""
        if not self.is_valid():
            return []
        part, model = name_key(self.cleaned_data["q"]), self.cleaned_data["model"]
        return [
            row
            for row in rows
            if part in row.locomotive.key and (not model or row.locomotive.model_id == model.pk)
        ]

    def in_state(self, rows: list[RosterRow]) -> list[RosterRow]:
        wanted = self.cleaned_data.get("state", "")
        return [row for row in rows if matches_state(row.standing.state, wanted)]


class StateForm(forms.Form):
    state = forms.ChoiceField(label=STATE, choices=[("", ""), *ServiceState.choices])
    date = DayField(label=_("From this day on"))
    note = StateChange._meta.get_field("note").formfield()


class CorrectionForm(StateForm):
    reason = forms.CharField(
        label=_("Reason"), max_length=200, help_text=_("The audit log keeps it with the old entry.")
    )


def other_depots(user: User, depot: Depot) -> QuerySet[Depot]:
    """Those to which this user may move a locomotive."""
    depots = Depot.objects.exclude(pk=depot.pk)
    if user.is_superuser:
        return depots
    return depots.filter(memberships__user=user, memberships__role=Role.ADMIN)


class MoveForm(forms.Form):
    depot = forms.ModelChoiceField(Depot.objects.none(), label=_("New depot"), empty_label="")
    date = DayField(label=_("First day there"))
    name = forms.CharField(
        label=_("Its number there"),
        max_length=NAME_LENGTH,
        required=False,
        help_text=_("Only if it changes. One that goes back takes the number that it had."),
    )

    def __init__(self, *args: Any, depots: QuerySet[Depot], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["depot"]
        field.queryset = depots
