"""The forms that put an order, one of its steps or a stay right."""

import datetime as dt
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.mileage import MAX_KM
from depots.models import Level, Locomotive
from depots.names import NAME_LENGTH
from depots.toolkit.fields import MomentField, NameField
from maintenance.planning.orders import flow, services
from maintenance.planning.orders.forms.new import FactsForm, text_field
from maintenance.planning.orders.forms.steps import StepForm
from maintenance.planning.orders.models import Action, State, WorkOrder
from maintenance.planning.orders.services.correcting import DEFECT_FACTS, REPAIR_FACTS
from maintenance.planning.orders.services.release import BAY_LENGTH


class EditForm(StepForm, FactsForm):
    action, title = Action.EDIT, _("Correct the order")
    is_timed = False

    locomotive = NameField(Locomotive)
    level = NameField(Level)
    km = forms.IntegerField(label=_("Meter km"), required=False, min_value=0, max_value=MAX_KM)
    reason = text_field(_("Reason"), required=False)

    def start(self) -> dict[str, Any]:
        names = {*DEFECT_FACTS, *REPAIR_FACTS} - {"km"}
        repair = self.order.completed_repair
        return {name: getattr(self.order, name) for name in names} | {"km": repair and repair.km}

    def adapt(self) -> None:
        names = [*(REPAIR_FACTS if self.order.is_scheduled else DEFECT_FACTS), "reason"]
        self.fields = {n: self.fields[n] for n in names if n != "km" or self.order.completed_repair}
        self.fields["description"].required = not self.order.is_scheduled

    def apply(self, seen: WorkOrder) -> None:
        services.edit(self.access, seen, **self.cleaned_data)


class DropTaskForm(StepForm):
    action, title = Action.DROP_TASK, _("Take off a line")
    intro = _("For a line that is there by mistake. What was recorded on it is voided.")
    is_timed = False

    reason = text_field(_("Reason"))

    def adapt(self) -> None:
        self.offer_lines([task for task in self.tasks if flow.may_drop(self.access, task)], [])

    def apply(self, seen: WorkOrder) -> None:
        data = self.cleaned_data
        services.drop_tasks(self.access, seen, data.get("lines", []), data["reason"])


class TakeBackForm(StepForm):
    action = Action.TAKE_BACK
    title: Any = _("Take back the cancellation")
    is_timed = False

    reason = text_field(_("Reason"))

    def adapt(self) -> None:
        if self.order.state == State.ACCEPTED:
            self.title = gettext("Take back the acceptance")
            self.intro = gettext("The order awaits acceptance again, and the due dates go back.")

    def apply(self, seen: WorkOrder) -> None:
        services.take_back(self.access, seen, **self.cleaned_data)


class RetimeForm(forms.Form):
    at = MomentField(label=_("Happened at"))
    done_by = forms.CharField(label=_("Done by"), max_length=NAME_LENGTH)
    reason = text_field(_("Reason"))


class StayForm(forms.Form):
    bay = forms.CharField(label=_("Bay"), required=False, max_length=BAY_LENGTH)
    promised_at = MomentField(label=_("Promised for"), required=False)
    came_in_at = MomentField(label=_("Came in"))
    released_at = MomentField(label=_("Released"))
    reason = text_field(_("Reason, if you correct a time"), required=False)

    def __init__(self, data: Any, stay: Any) -> None:
        initial = forms.model_to_dict(stay)
        for name, value in initial.items():
            if isinstance(value, dt.datetime):
                initial[name] = value.replace(second=0, microsecond=0)
        super().__init__(data, initial=initial)
        if stay.released_at is None:
            del self.fields["released_at"]


class ReasonForm(forms.Form):
    reason = text_field(_("Reason"))
