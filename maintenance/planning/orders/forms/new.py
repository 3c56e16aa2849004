"""The forms that start an order."""

import secrets
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Component, Level, Locomotive, Role
from depots.names import NAME_LENGTH
from depots.toolkit.fields import DayField, DepotForm, MomentField, NameField
from maintenance.planning.orders.models import TEXT_LENGTH, TOKEN_LENGTH, OrderKind
from maintenance.records.models import WorkClass

TIMING = ("happened_at", "done_by")
DEFECT_CLASSES = [each for each in WorkClass.choices if each[0] != WorkClass.SCHEDULED]


def text_field(label: object, *, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label=label,  # type: ignore[arg-type]
        required=required,
        max_length=TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2}),
    )


def timing_fields() -> dict[str, forms.Field]:
    """Left empty, they mean now and me."""
    name = forms.TextInput({"list": "people", "autocomplete": "off", "placeholder": _("Me")})
    return {
        "happened_at": MomentField(label=_("Happened at, if not now"), required=False),
        "done_by": forms.CharField(
            label=_("Done by"), required=False, max_length=NAME_LENGTH, widget=name
        ),
    }


class TimingForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields |= timing_fields()


def token_field() -> forms.CharField:
    return forms.CharField(
        initial=lambda: secrets.token_hex(16),
        required=False,
        max_length=TOKEN_LENGTH,
        widget=forms.HiddenInput,
    )


class FactsForm(DepotForm):
    component = NameField(
        Component, required=False, help_text=_("The team is suggested from the component.")
    )
    description = text_field(_("Description"))
    work_class = forms.ChoiceField(
        label=_("Class of work"),
        choices=[("", _("As it turns out")), *DEFECT_CLASSES],
        required=False,
        help_text=_("A running repair leaves the locomotive available. The others withdraw it."),
    )
    blocking = forms.BooleanField(
        label=_("Blocks release"),
        required=False,
        help_text=_("The locomotive is out of service until this order is accepted."),
    )


class RaiseForm(FactsForm):
    kind = forms.ChoiceField(
        label=_("Kind"),
        choices=[(kind.value, kind.label) for kind in (OrderKind.DEFECT, OrderKind.INSPECTION)],
        initial=OrderKind.DEFECT,
        widget=forms.RadioSelect,
    )
    locomotive = NameField(Locomotive)
    token = token_field()

    field_order = ["kind", "locomotive"]

    def __init__(self, data: Any, access: Access, **options: Any) -> None:
        super().__init__(data, depot=access.depot, **options)
        self.fields |= timing_fields()
        if not access.allows(Role.STAFF):
            self.initial["kind"] = OrderKind.DEFECT
            self.fields["kind"].disabled, self.fields["kind"].widget = True, forms.HiddenInput()

    def own_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in TIMING]


class ScheduleForm(DepotForm):
    locomotive = NameField(Locomotive)
    level = NameField(Level)
    day = DayField(label=_("Planned for"))
    description = text_field(_("Remarks"), required=False)
