from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Level, Locomotive, Subgroup, Team
from depots.names import CONTENT_LENGTH, NAME_LENGTH, clean_name
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.records.models import (
    MAX_COST,
    MAX_HOURS,
    TICKET_LENGTH,
    VALUE_FIELDS,
    Form,
    Record,
    WorkClass,
)


def _text_field(name: str, **attributes: str) -> forms.CharField:
    field: Any = Record._meta.get_field(name)
    widget = forms.TextInput({"autocomplete": "off", **attributes})
    return forms.CharField(
        label=field.verbose_name, required=False, max_length=CONTENT_LENGTH, widget=widget
    )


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
    content = _text_field("content", list="usual-contents")
    ticket = forms.CharField(label=_("Ticket"), required=False, max_length=TICKET_LENGTH)
    form = forms.ChoiceField(label=_("Form"), required=False, choices=[("", ""), *Form.choices])
    level = NameField(Level, required=False)
    hours = forms.FloatField(
        label=_("Labour hours"), required=False, min_value=0, max_value=MAX_HOURS
    )

    symptom = _text_field("symptom")
    cause = _text_field("cause")
    work_class = forms.ChoiceField(
        label=_("Class of work"), required=False, choices=[("", ""), *WorkClass.choices]
    )
    worker = forms.CharField(label=_("Worker"), required=False, max_length=NAME_LENGTH)
    cost = forms.DecimalField(
        label=_("Cost"), required=False, decimal_places=2, min_value=-MAX_COST, max_value=MAX_COST
    )

    def clean_worker(self) -> str:
        return clean_name(self.cleaned_data["worker"])

    def clean_ticket(self) -> str:
        return clean_name(self.cleaned_data["ticket"])

    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in VALUE_FIELDS}


class ChangeForm(forms.Form):
    edition = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)
    reason = forms.CharField(label=_("Reason"), required=False, max_length=500)


class CorrectionForm(ChangeForm, RecordForm):
    pass
