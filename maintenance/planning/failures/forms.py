from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Locomotive
from depots.names import NAME_LENGTH
from depots.toolkit.fields import DayField, NameField
from depots.toolkit.filters import PeriodFilter
from maintenance.planning.failures.models import MOST_DELAY_MINUTES, TRAIN_LENGTH
from maintenance.planning.failures.register import failed_orders
from maintenance.planning.orders.models import TEXT_LENGTH, WorkOrder

OPEN, CLOSED = pgettext_lazy("failure", "Open"), pgettext_lazy("failure", "Closed")


class FailureFilter(PeriodFilter):
    status = forms.ChoiceField(
        label=_("State"),
        choices=[("", _("All")), ("open", OPEN), ("late", _("Action overdue")), ("closed", CLOSED)],
        required=False,
    )
    locomotive = NameField(Locomotive, inactive_too=True, required=False)

    def orders(self) -> QuerySet[WorkOrder]:
        if not self.is_valid():
            return WorkOrder.objects.none()
        data = self.cleaned_data
        return failed_orders(
            self.depot,
            data["status"],
            first=data["from"],
            last=data["to"],
            locomotive=data["locomotive"],
        )


def _long_text(label: Any, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": 3})
    return forms.CharField(label=label, max_length=TEXT_LENGTH, widget=widget, **options)


def _reason_if_correcting() -> forms.CharField:
    return forms.CharField(
        label=_("Reason for a correction"),
        max_length=TEXT_LENGTH,
        required=False,
        help_text=_("Needed if you change something that was already entered."),
    )


class ChangeForm(forms.Form):
    """Apart from `edition`, the fields are the keyword arguments of the form's service."""

    edition = forms.IntegerField(min_value=0, widget=forms.HiddenInput)


class DetailsForm(ChangeForm):
    train = forms.CharField(
        label=pgettext_lazy("failure", "Train"), max_length=TRAIN_LENGTH, required=False
    )
    place = forms.CharField(
        label=pgettext_lazy("failure", "Place"), max_length=NAME_LENGTH, required=False
    )
    delay_minutes = forms.IntegerField(
        label=_("Delay in minutes"), min_value=0, max_value=MOST_DELAY_MINUTES, required=False
    )
    cause = _long_text(pgettext_lazy("failure", "Cause"), required=False)
    responsibility = forms.CharField(
        label=_("Responsibility"),
        max_length=NAME_LENGTH,
        required=False,
        help_text=_("Who answers for it: a team, the crew, the works or a supplier, for example."),
    )
    reason = _reason_if_correcting()


class NewActionForm(ChangeForm):
    text = _long_text(_("What is to be done"))
    owner = forms.CharField(
        label=pgettext_lazy("failure", "Owner"),
        max_length=NAME_LENGTH,
        help_text=_("Any name. They need no login."),
    )
    deadline = DayField(label=_("Deadline"))
    done_on = DayField(label=pgettext_lazy("failure", "Done on"), required=False)


class ActionForm(NewActionForm):
    reason = _reason_if_correcting()


class CloseForm(ChangeForm):
    day = DayField(label=_("Closed on"))
    note = _long_text(_("Conclusion"), required=False)


class ReasonForm(ChangeForm):
    reason = _long_text(_("Reason"))
