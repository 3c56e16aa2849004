"""The forms of the admin's pages."""

import zoneinfo
from functools import cache
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, Locomotive, LocomotiveModel, Named, Role, Subgroup, Team, User
from depots.models.depot import site_time_zone
from depots.toolkit.fields import DepotForm, DepotModelForm, NameField


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "name"]


class AccountForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email"]
        help_texts = {
            "email": _("Dispatchers and admins get new alerts here, if the server can send email.")
        }


class RoleForm(DepotForm):
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=Role.choices,
        coerce=int,
        initial=Role.STAFF,
        help_text=_(
            "Drivers only report defects. Staff enter records and do the work. "
            "Dispatchers also import, assign and plan. "
            "Admins also tune the tree and manage the depot."
        ),
    )
    team = NameField(
        Team, required=False, help_text=_("Staff with a team see its jobs, and close only those.")
    )
    is_inspector = forms.BooleanField(
        label=_("Inspector"), required=False, help_text=_("May accept work, or send it back.")
    )
    foreman_of = NameField(
        Team,
        label=_("Foreman of"),
        required=False,
        help_text=_("Only for a foreman, who gives this team's work to its subgroups."),
    )


class ExistingUserForm(RoleForm):
    user = forms.ModelChoiceField(User.objects.order_by("username"), label=_("User"))

    field_order = ["user"]


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(zone, zone) for zone in sorted({*zoneinfo.available_timezones(), site_time_zone()})]


class DepotSettingsForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=_time_zones,
        initial=site_time_zone,
        widget=forms.Select({"data-picker": True}),
        help_text=_("Decides when the depot's day begins."),
    )

    class Meta:
        model = Depot
        fields = ["name", "time_zone"]
        labels = {"name": _("Depot name")}


class NameForm(DepotModelForm):
    class Meta:
        fields = ["name", "is_active"]
        help_texts = {"is_active": _("What is inactive keeps its history, and leaves the pickers.")}


class SubgroupForm(NameForm):
    team = NameField(Team)

    class Meta(NameForm.Meta):
        fields = ["team", "name", "is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            # Its records name both the team and the subgroup, so it cannot change teams.
            del self.fields["team"]


class ModelNameForm(NameForm):
    class Meta(NameForm.Meta):
        fields = ["name", "usual_daily_km", "is_active"]

    def clean_usual_daily_km(self) -> int:
        return forms.IntegerField(min_value=1, max_value=5000).clean(
            self.cleaned_data["usual_daily_km"]
        )


class LocomotiveForm(NameForm):
    model = NameField(LocomotiveModel, required=False)

    class Meta(NameForm.Meta):
        fields = ["name", "model", "condition", "route"]
        labels = {"name": _("Locomotive number")}


def name_form(model: type[Named]) -> Any:
    special: dict[Any, Any] = {
        Subgroup: SubgroupForm,
        LocomotiveModel: ModelNameForm,
        Locomotive: LocomotiveForm,
    }
    return forms.modelform_factory(model, special.get(model, NameForm))


class MergeForm(forms.Form):
    def __init__(self, *args: Any, source: Named, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        model = type(source)
        others: Any = model.objects.of(source.depot).exclude(pk=source.pk)
        self.fields["target"] = field = NameField(model, label=_("Merge into"))
        field.offer(others.filter(team=source.team) if isinstance(source, Subgroup) else others)
