"""The forms that start an order."""

import secrets

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Level, Locomotive
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.planning.orders.models import TEXT_LENGTH, TOKEN_LENGTH, OrderKind


def text_field(label: object, *, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label=label,  # type: ignore[arg-type]
        required=required,
        max_length=TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2}),
    )


class FactsForm(DepotForm):
    component = NameField(
        Component, required=False, help_text=_("The team is suggested from the component.")
    )
    description = text_field(_("Description"))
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
    token = forms.CharField(
        initial=lambda: secrets.token_hex(16),
        required=False,
        max_length=TOKEN_LENGTH,
        widget=forms.HiddenInput,
    )

    field_order = ["kind", "locomotive"]


class ScheduleForm(DepotForm):
    locomotive = NameField(Locomotive)
    level = NameField(Level)
    day = DayField(label=_("Planned for"))
    description = text_field(_("Remarks"), required=False)
