"""The steps that fill in an order's lines: who does each, and what they found."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Subgroup
from depots.names import CONTENT_LENGTH
from depots.toolkit.fields import DepotForm, NameField
from maintenance.planning.orders import flow, services
from maintenance.planning.orders.forms.steps import StepForm, suggestion_note
from maintenance.planning.orders.models import Action, OrderKind, Stage, Task, WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.records.models import MAX_HOURS
from maintenance.records.suggestions import likely_crew, usual_contents

FAULT, NO_FAULT = "fault", "fine"


def _posted_lines(form: StepForm, name: str) -> list[int]:
    """The lines that the page showed, which may not be those that are open now."""
    pattern = re.compile(rf"{form.prefix}-{name}_([0-9]{{1,18}})")
    return [int(match[1]) for key in form.data if (match := pattern.fullmatch(key))]


def _content_field() -> forms.CharField:
    return forms.CharField(label=_("Repair content"), required=False, max_length=CONTENT_LENGTH)


def _hours_field() -> forms.FloatField:
    return forms.FloatField(
        label=_("Labour hours"), required=False, min_value=0, max_value=MAX_HOURS
    )


def _earlier_outcome(task: Task) -> dict[str, Any]:
    """What was entered before the work was sent back."""
    record = task.standing_record
    if record is None:
        return {}
    return {
        "content": str(record.content or ""),
        "cause": str(record.cause or ""),
        "hours": record.hours,
    }


class AssignSubgroupForm(StepForm):
    action, title = Action.ASSIGN_SUBGROUP, _("Assign the subgroup")

    def adapt(self) -> None:
        self.subgroups = Subgroup.objects.active(self.depot).in_bulk()
        own = [
            task
            for task in self.tasks
            if task.team_id and not task.is_closed and flow.leads(self.access, task.team_id)
        ]
        waiting = [task for task in own if task.stage == Stage.ASSIGNED]
        if not waiting:
            self.title = _("Change the subgroup")
        self.posted = _posted_lines(self, "line")
        for task in [t for t in own if t.pk in self.posted] or waiting or own:
            self.fields[f"line_{task.pk}"] = self._field(task)

    def _field(self, task: Task) -> forms.Field:
        offered = [(pk, s.name) for pk, s in self.subgroups.items() if s.team_id == task.team_id]
        field = forms.TypedChoiceField(
            label=f"{task} ({task.team})" if self.order.is_scheduled else _("Subgroup"),
            choices=[("", gettext("The whole team")), *offered],
            coerce=int,
            empty_value=None,
            required=False,
            initial=task.subgroup_id,
        )
        if task.stage == Stage.ASSIGNED and task.component_id:
            crew = likely_crew(self.depot, task.component_id, task.team_id)
            if crew["subgroup"]:
                field.initial = crew["subgroup"]
                field.help_text = suggestion_note(self.access, task, **crew)
        return field

    def apply(self, seen: WorkOrder) -> None:
        chosen = {pk: self.cleaned_data.get(f"line_{pk}") for pk in self.posted}
        settled = {
            t.pk: t.subgroup_id for t in self.tasks if t.stage in (Stage.WORKING, Stage.CLOSED)
        }
        changed = {pk: key for pk, key in chosen.items() if settled.get(pk, "") != key}
        subgroups = {pk: self.subgroups.get(key) for pk, key in (changed or chosen).items()}
        services.assign_subgroups(self.access, seen, subgroups)


class OutcomeForm(DepotForm):
    result = forms.ChoiceField(
        label=_("Finding"),
        choices=[(FAULT, _("Fault, repaired")), (NO_FAULT, _("Inspected, no fault"))],
        widget=forms.RadioSelect,
        initial=FAULT,
    )
    content = _content_field()
    cause = forms.CharField(
        label=pgettext_lazy("of a fault", "Cause"), required=False, max_length=CONTENT_LENGTH
    )
    component = NameField(Component, required=False)
    hours = _hours_field()

    def outcome(self) -> Outcome:
        data = self.cleaned_data
        given = {name: data[name] for name in ("content", "hours", "component", "cause")}
        return Outcome(data["result"] == FAULT, **given)


class CloseForm(StepForm, OutcomeForm):
    """For a defect or an inspection."""

    action, title = Action.CLOSE, _("Close the work")

    def start(self) -> dict[str, Any]:
        earlier = _earlier_outcome(self.tasks[0]) if self.tasks else {}
        result = FAULT if self.order.kind == OrderKind.DEFECT else None
        return {"result": result, "component": self.order.component_id, **earlier}

    def adapt(self) -> None:
        self.fields["content"].widget.attrs.update(list="usual-contents", autocomplete="off")
        if self.tasks and self.tasks[0].has_work:
            self.fields["hours"].help_text = _("This team's in all, with those before the rework.")

    def usual_contents(self) -> list[str]:
        component = self.order.component_id
        return usual_contents(self.depot, component, fault=True) if component else []

    def apply(self, seen: WorkOrder) -> None:
        services.close(self.access, seen, self.outcome())


class ChecklistForm(StepForm):
    """For a scheduled repair. It closes the lines that have a finding, and leaves the others."""

    action, title = Action.CLOSE, _("Close the marked lines")

    def adapt(self) -> None:
        self.own = working = {
            task.pk: task
            for task in self.tasks
            if task.stage == Stage.WORKING and flow.may_close(self.access, task)
        }
        self.lines = list(dict.fromkeys([*working, *_posted_lines(self, "content")]))
        for pk in self.lines:
            fields = {
                "result": forms.ChoiceField(
                    choices=[(NO_FAULT, _("No fault")), (FAULT, _("Fault"))],
                    required=False,
                    widget=forms.RadioSelect,
                ),
                "content": _content_field(),
                "hours": _hours_field(),
            }
            if task := working.get(pk):
                self._describe(task, fields)
            self.fields.update({f"{name}_{pk}": field for name, field in fields.items()})

    def _describe(self, task: Task, fields: dict[str, Any]) -> None:
        earlier = _earlier_outcome(task)
        for name in ("content", "hours"):
            field = fields[name]
            field.initial = earlier.get(name)
            field.widget.attrs["aria-label"] = f"{task}: {field.label}"
            field.widget.attrs["class"] = "form-control form-control-sm"

    def line(self, task: Task) -> dict[str, forms.BoundField] | None:
        if task.pk not in self.own:
            return None
        return {name: self[f"{name}_{task.pk}"] for name in ("result", "content", "hours")}

    def clean(self) -> None:
        self.outcomes = {}
        for pk in self.lines:
            result, content, hours = (f"{name}_{pk}" for name in ("result", "content", "hours"))
            data = self.cleaned_data
            if data.get(result):
                self.outcomes[pk] = Outcome(
                    data[result] == FAULT, data.get(content, ""), data.get(hours)
                )
                if data[result] == FAULT and data.get(content) == "":
                    self.add_error(content, _("Say what was repaired."))
            # Another team may have closed a line since, whose earlier words the page still sent.
            elif pk in self.own and any(
                self[name].data and name in self.changed_data for name in (content, hours)
            ):
                self.add_error(result, _("Choose Fault or No fault."))

    def apply(self, seen: WorkOrder) -> None:
        services.close_tasks(self.access, seen, self.outcomes)
