from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Level, Locomotive, Subgroup, Team
from depots.names import CONTENT_LENGTH, clean_name
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.records.models import MAX_HOURS, TICKET_LENGTH, VALUE_FIELDS, Form


class RecordForm(DepotForm):
    date = DayField(label=_("Date"))
    locomotive = NameField(Locomotive)
    fault = forms.TypedChoiceField(
        label=_("Fault state"),
        choices=[(True, _("Fault")), (False, _("Inspected, no fault"))],
        coerce=lambda value: value == "True",
        widget=forms.RadioSelect,
    )
    component = NameField(Component, required=False)
    team = NameField(Team, required=False)
    subgroup = NameField(Subgroup, required=False)
    content = forms.CharField(
        label=_("Repair content"),
        required=False,
        max_length=CONTENT_LENGTH,
        widget=forms.TextInput({"list": "usual-contents", "autocomplete": "off"}),
    )
    ticket = forms.CharField(label=_("Ticket"), required=False, max_length=TICKET_LENGTH)
    form = forms.ChoiceField(label=_("Form"), required=False, choices=[("", ""), *Form.choices])
    level = NameField(Level, required=False)
    hours = forms.FloatField(
        label=_("Labour hours"), required=False, min_value=0, max_value=MAX_HOURS
    )

    def clean_ticket(self) -> str:
        return clean_name(self.cleaned_data["ticket"])

    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in VALUE_FIELDS}


class ChangeForm(forms.Form):
    edition = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)
    reason = forms.CharField(label=_("Reason"), required=False, max_length=500)


class CorrectionForm(ChangeForm, RecordForm):
    pass
