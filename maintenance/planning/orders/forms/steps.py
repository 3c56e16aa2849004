"""One form for each step that can be taken on an order's page. `apply` calls its service."""

from typing import Any, ClassVar

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.mileage import MAX_KM
from depots.models import Component, Team
from depots.toolkit.fields import DayField, DepotForm, MomentField, NameField
from maintenance.planning.orders import flow, services
from maintenance.planning.orders.forms.new import TIMING, text_field, timing_fields
from maintenance.planning.orders.models import Action, State, Task, WorkOrder
from maintenance.planning.orders.services.release import BAY_LENGTH
from maintenance.records.selection import records_url
from maintenance.records.suggestions import likely_crew


class StepForm(DepotForm):
    action: ClassVar[Action]
    title: Any
    intro: Any = ""
    is_timed = True

    def __init__(self, data: Any, access: Access, order: WorkOrder, tasks: list[Task]) -> None:
        self.access, self.order, self.tasks = access, order, tasks
        super().__init__(data, depot=access.depot, prefix=self.action.value, initial=self.start())
        self.adapt()
        if self.is_timed:
            self.fields |= timing_fields()

    def submit(self, seen: WorkOrder) -> None:
        if self.is_timed:
            self.access = self.access.entering(*map(self.cleaned_data.pop, TIMING))
        self.apply(seen)

    def own_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in TIMING]

    def start(self) -> dict[str, Any]:
        """The initial values."""
        return {}

    def adapt(self) -> None:
        """Fit the fields to the order."""

    def apply(self, seen: WorkOrder) -> None:
        """Take the step on the order as the user saw it."""
        raise NotImplementedError

    def offer_lines(self, tasks: list[Task], ticked: list[Task]) -> None:
        if not self.order.is_scheduled:
            return
        # Any posted line is passed on: the service says why, if it can no longer be chosen.
        self.fields["lines"] = LinesField(
            label=gettext("Checklist lines"),
            choices=[(task.pk, f"{task} ({task.team})" if task.team else task) for task in tasks],
            initial=[task.pk for task in ticked],
        )
        self.order_fields(["lines"])

    def typed(self) -> list[str]:
        """The words that the user entered, to show when the form itself is gone."""
        values = (f.data for f in self.own_fields() if type(f.field) is forms.CharField)
        return [value for value in values if value]


class LinesField(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(coerce=int, **kwargs)

    def valid_value(self, value: str) -> bool:
        return True


def suggestion_note(access: Access, task: Task, **crew: int) -> str:
    return format_html(
        '{} <a href="{}">{}</a>',
        gettext("Suggested: it works on %s most often.") % task.component,
        records_url(access.depot, {"component": task.component_id, **crew}),
        gettext("See the records"),
    )


class AssignTeamForm(StepForm):
    action, title = Action.ASSIGN_TEAM, _("Assign the team")

    team = NameField(Team)

    def adapt(self) -> None:
        waiting = [task for task in self.tasks if task.team_id is None]
        self.offer_lines(waiting or [t for t in self.tasks if not t.is_closed], waiting[:1])
        if not waiting:
            self.title = _("Change the team")
        elif waiting[0].component_id and (
            team := likely_crew(self.depot, waiting[0].component_id)["team"]
        ):
            self.initial["team"] = team
            self.fields["team"].help_text = suggestion_note(self.access, waiting[0], team=team)

    def apply(self, seen: WorkOrder) -> None:
        data = self.cleaned_data
        services.assign_team(self.access, seen, data["team"], data.get("lines"))


class AcceptForm(StepForm):
    action, title = Action.ACCEPT, _("Accept the work")

    km = forms.IntegerField(label=_("Meter km"), required=False, min_value=0, max_value=MAX_KM)
    note = forms.CharField(label=_("Remarks"), required=False, max_length=500)
    release = forms.BooleanField(label=_("Release the locomotive too"), required=False)

    def adapt(self) -> None:
        if self.order.is_scheduled:
            self.initial["km"] = services.km_on_arrival(self.order)
            self.intro = _(
                "Accepting resets %s and the lower levels, from that day and these km."
            ) % (self.order.level)
        else:
            del self.fields["km"]
        others = services.release_blockers(self.order.locomotive).exclude(pk=self.order.pk)
        if not self.access.is_dispatcher or others.exclude(state=State.CARRIED).exists():
            del self.fields["release"]

    def apply(self, seen: WorkOrder) -> None:
        data = self.cleaned_data
        with self.depot.writing():
            # Km that were only proposed are today's, and may be too late for an earlier day.
            is_proposed = self.access.happened_at and "km" not in self.changed_data
            services.accept(
                self.access, seen, data["note"], km=None if is_proposed else data.get("km")
            )
            # As posted: if a new blocker has removed the box since, they must hear about it.
            if self.add_prefix("release") in self.data:
                services.release(self.access.entering(self.access.happened_at), seen.locomotive)


class RejectForm(StepForm):
    action, title = Action.REJECT, _("Send back for rework")

    reason = text_field(_("What must be done again"))

    def adapt(self) -> None:
        self.offer_lines(self.tasks, [])

    def apply(self, seen: WorkOrder) -> None:
        data = self.cleaned_data
        services.reject(self.access, seen, data["reason"], data.get("lines"))


class BringInForm(StepForm):
    action, title = Action.BRING_IN, _("Bring the locomotive in")
    intro = _("It goes out of service, and its deferred defects join the checklist.")

    bay = forms.CharField(label=_("Bay"), required=False, max_length=BAY_LENGTH)
    promised_at = MomentField(label=_("Promised for"), required=False)

    def apply(self, seen: WorkOrder) -> None:
        with self.depot.writing():
            services.bring_in(self.access, seen)
            given = {name: value for name, value in self.cleaned_data.items() if value}
            services.change_stay(self.access, seen.locomotive.stays.get(released_at=None), **given)


class RescheduleForm(StepForm):
    action, title = Action.RESCHEDULE, _("Move to another day")

    day = DayField(label=_("Planned for"))

    def start(self) -> dict[str, Any]:
        return {"day": self.order.planned_date}

    def apply(self, seen: WorkOrder) -> None:
        services.reschedule(self.access, seen, self.cleaned_data["day"])


class AddTaskForm(StepForm):
    action, title = Action.ADD_TASK, _("Add a line")
    intro = _("For work that the checklist did not foresee, or a second fault on one component.")

    component = NameField(Component)
    team = NameField(Team, required=False)

    def adapt(self) -> None:
        if not self.access.is_dispatcher:
            del self.fields["team"]

    def apply(self, seen: WorkOrder) -> None:
        own_team = Team.objects.filter(pk=self.access.foreman_of_id or 0).first()
        team = self.cleaned_data.get("team", own_team)
        services.add_task(self.access, seen, self.cleaned_data["component"], team)


class HoldForm(StepForm):
    action, title = Action.HOLD, _("Hold for parts")

    reason = text_field(_("Missing parts"))
    review_date = DayField(label=_("Expected on"), required=False)

    def apply(self, seen: WorkOrder) -> None:
        services.hold(self.access, seen, **self.cleaned_data)


class WatchForm(StepForm):
    action, title = Action.WATCH, _("Watch in service")

    reason = text_field(_("What to watch for"))
    review_date = DayField(label=_("Look again on"), required=False)

    def apply(self, seen: WorkOrder) -> None:
        services.watch(self.access, seen, **self.cleaned_data)


class DeferForm(StepForm):
    action = Action.DEFER
    title: Any = _("Defer to the next scheduled repair")

    reason = text_field(_("Reason"), required=False)

    def adapt(self) -> None:
        repair = flow.repair_in_shop(self.order.locomotive_id)
        if repair and self.order.state != State.CARRIED:
            self.title = _("Repair it on %(order)s (%(level)s)") % {
                "order": repair,
                "level": repair.level,
            }

    def apply(self, seen: WorkOrder) -> None:
        services.defer(self.access, seen, **self.cleaned_data)


class LetRunForm(StepForm):
    action, title = Action.LET_RUN, _("Let the locomotive run meanwhile")
    intro = _("Work on this order has begun, so it keeps the locomotive in until you decide this.")

    reason = text_field(_("Why it is fit to run"))

    def apply(self, seen: WorkOrder) -> None:
        services.let_run(self.access, seen, **self.cleaned_data)


class ResumeForm(StepForm):
    action, title = Action.RESUME, _("Resume the work")

    def apply(self, seen: WorkOrder) -> None:
        services.resume(self.access, seen)


class CancelForm(StepForm):
    action, title = Action.CANCEL, _("Cancel the order")

    reason = text_field(_("Reason"))
    void_records = forms.BooleanField(
        label=_("Void its records too: the work never happened"), required=False
    )

    def adapt(self) -> None:
        if not any(task.has_work or task.earlier_records.exists() for task in self.tasks):
            del self.fields["void_records"]
        elif defects := ", ".join(str(task.origin) for task in self.tasks if task.origin):
            note = gettext(
                "Its work on %s is then voided too. Those defects still count, and are open again."
            )
            self.fields["void_records"].help_text = note % defects

    def apply(self, seen: WorkOrder) -> None:
        services.cancel(self.access, seen, **self.cleaned_data)
