import datetime as dt

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Component, Depot, Level, Locomotive, Subgroup, Team, User
from depots.names import NAME_LENGTH
from maintenance.planning.fleet.models import CompletedRepair, Rule
from maintenance.records.models import Form, Record, WorkClass

TEXT_LENGTH = 1000
TOKEN_LENGTH = 100
TICKET_PREFIX = "WO-"


class OrderKind(models.TextChoices):
    DEFECT = "defect", pgettext_lazy("order kind", "Defect")
    INSPECTION = "inspection", pgettext_lazy("order kind", "Inspection")
    SCHEDULED = "scheduled", pgettext_lazy("order kind", "Scheduled repair")


class State(models.TextChoices):
    PLANNED = "planned", pgettext_lazy("order state", "Planned")
    RAISED = "raised", pgettext_lazy("order state", "Needs a team")
    ASSIGNED = "assigned", pgettext_lazy("order state", "Needs a subgroup")
    WORKING = "working", pgettext_lazy("order state", "In work")
    CLOSED = "closed", pgettext_lazy("order state", "Awaits acceptance")
    HELD = "held", pgettext_lazy("order state", "Held for parts")
    WATCHED = "watched", pgettext_lazy("order state", "Watched")
    DEFERRED = "deferred", pgettext_lazy("order state", "Deferred")
    CARRIED = "carried", pgettext_lazy("order state", "On a scheduled repair")
    ACCEPTED = "accepted", pgettext_lazy("order state", "Accepted")
    CANCELLED = "cancelled", pgettext_lazy("order state", "Cancelled")


FINISHED_STATES = (State.ACCEPTED, State.CANCELLED)
OPEN_STATES = tuple(state for state in State if state not in FINISHED_STATES)
# The colour of a state's tag. Amber means that somebody has to act.
TONES: dict[str, str] = {
    **dict.fromkeys([State.RAISED, State.ASSIGNED, State.CLOSED], "warn"),
    **dict.fromkeys([State.WORKING, State.CARRIED], "info"),
    State.HELD: "bad",
    State.ACCEPTED: "good",
}


class Stage(models.TextChoices):
    """How far one line of an order has come."""

    RAISED = "raised", State.RAISED.label
    ASSIGNED = "assigned", State.ASSIGNED.label
    WORKING = "working", State.WORKING.label
    CLOSED = "closed", pgettext_lazy("order step", "Closed")


class Action(models.TextChoices):
    RAISE = "raise", pgettext_lazy("order step", "Raised")
    EDIT = "edit", pgettext_lazy("order step", "Edited")
    BLOCK = "block", pgettext_lazy("order step", "Marked as blocking")
    UNBLOCK = "unblock", pgettext_lazy("order step", "No longer blocking")
    RESCHEDULE = "reschedule", pgettext_lazy("order step", "Moved to another day")
    BRING_IN = "bring_in", pgettext_lazy("order step", "Brought in")
    ADD_TASK = "add_task", pgettext_lazy("order step", "Line added")
    DROP_TASK = "drop_task", pgettext_lazy("order step", "Line taken off")
    ASSIGN_TEAM = "assign_team", pgettext_lazy("order step", "Team assigned")
    ASSIGN_SUBGROUP = "assign_subgroup", pgettext_lazy("order step", "Subgroup assigned")
    CLOSE = "close", pgettext_lazy("order step", "Closed")
    ACCEPT = "accept", pgettext_lazy("order step", "Accepted")
    REJECT = "reject", pgettext_lazy("order step", "Sent back for rework")
    HOLD = "hold", pgettext_lazy("order step", "Held for parts")
    WATCH = "watch", pgettext_lazy("order step", "Put under watch")
    DEFER = "defer", pgettext_lazy("order step", "Deferred")
    CARRY = "carry", pgettext_lazy("order step", "Joined a scheduled repair")
    RETURN = "return", pgettext_lazy("order step", "Back from a cancelled repair")
    RESUME = "resume", pgettext_lazy("order step", "Resumed")
    CANCEL = "cancel", pgettext_lazy("order step", "Cancelled")
    LET_RUN = "let_run", pgettext_lazy("order step", "Allowed to run")
    SUPERSEDE = "supersede", pgettext_lazy("order step", "Superseded")
    TAKE_BACK = "take_back", pgettext_lazy("order step", "Taken back")
    RETIME = "retime", pgettext_lazy("order step", "Step corrected")


class OrderQuerySet(models.QuerySet["WorkOrder"]):
    def open(self) -> "OrderQuerySet":
        return self.filter(state__in=OPEN_STATES)

    def defects(self) -> "OrderQuerySet":
        return self.filter(kind=OrderKind.DEFECT)

    def scheduled(self) -> "OrderQuerySet":
        return self.filter(kind=OrderKind.SCHEDULED)


class WorkOrder(models.Model):
    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+", db_index=False)
    number = models.PositiveIntegerField(_("Work order"))
    kind = models.CharField(_("Kind"), max_length=10, choices=OrderKind)
    state = models.CharField(_("State"), max_length=10, choices=State)
    locomotive = models.ForeignKey(
        Locomotive, models.PROTECT, related_name="orders", verbose_name=_("Locomotive")
    )
    component = models.ForeignKey(
        Component, models.PROTECT, null=True, related_name="+", verbose_name=_("Component")
    )
    description = models.TextField(_("Description"), blank=True)
    blocking = models.BooleanField(_("Blocks release"), default=False)
    # Empty until somebody says. See `class_of_work`.
    work_class = models.CharField(
        _("Class of work"), max_length=9, choices=WorkClass, blank=True, default=""
    )
    # Work has begun, so it keeps the locomotive in until a dispatcher decides otherwise.
    started = models.BooleanField(default=False)

    level = models.ForeignKey(
        Level, models.PROTECT, null=True, related_name="+", verbose_name=_("Repair level")
    )
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="orders")
    planned_date = models.DateField(_("Planned for"), null=True)
    # Moving an order must not make the plan look kept.
    first_planned_date = models.DateField(null=True)
    started_on = models.DateField(_("Brought in"), null=True)
    completed_repair = models.ForeignKey(
        CompletedRepair, models.PROTECT, null=True, related_name="+"
    )
    # False if the logbook had that repair before, so that taking the acceptance back leaves it.
    wrote_repair = models.BooleanField(default=True)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="supersedes")

    # Why it is held, watched, deferred or sent back, and the day on which to look at it again.
    reason = models.TextField(_("Reason"), blank=True)
    review_date = models.DateField(null=True)
    rejections = models.PositiveIntegerField(_("Times sent back"), default=0)

    raised_at = models.DateTimeField(_("Raised at"), default=timezone.now)
    state_since = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(_("Finished at"), null=True)
    # Rises with each step, so that a step based on an older state can be refused.
    edition = models.PositiveIntegerField(default=0)
    # Names the form or request that raised it, so that sending that twice makes one order.
    token = models.CharField(max_length=TOKEN_LENGTH, blank=True)

    objects = OrderQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("depot", "number", name="order_number")]
        indexes = [
            models.Index(name="order_by_state", fields=["depot", "state", "finished_at"]),
            models.Index(name="order_by_plan", fields=["depot", "first_planned_date"]),
            models.Index(name="order_by_class", fields=["depot", "work_class", "raised_at"]),
        ]

    def __str__(self) -> str:
        return f"{TICKET_PREFIX}{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("planning:order", args=[self.depot_id, self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def is_scheduled(self) -> bool:
        return self.kind == OrderKind.SCHEDULED

    @property
    def tone(self) -> str:
        return TONES.get(self.state, "plain")

    @property
    def form(self) -> Form:
        return Form.SCHEDULED if self.is_scheduled else Form.RUNNING

    @property
    def class_of_work(self) -> str:
        """As somebody said, or else as its course shows. An inspection may have none."""
        if self.work_class or self.kind != OrderKind.DEFECT:
            return self.work_class
        if self.state == State.CARRIED or Task.objects.filter(origin=self).exists():
            return WorkClass.SCHEDULED
        return WorkClass.UNPLANNED if self.started or self.blocking else WorkClass.RUNNING

    @property
    def class_label(self) -> str:
        return str(WorkClass(self.class_of_work).label) if self.class_of_work else ""

    def rework_reason(self) -> str:
        """Why it was last sent back, for as long as that work is not closed again."""
        if not self.is_open or self.state == State.CLOSED:
            return ""
        steps = sorted(self.steps.all(), key=lambda step: -step.pk)
        return next((step.note for step in steps if step.action == Action.REJECT), "")

    @property
    def subject(self) -> str:
        """The work in a few words."""
        parts = (self.level, self.component, self.description)
        return " · ".join(str(part) for part in parts if part)

    def defects_to_join(self) -> list["WorkOrder"]:
        """The deferred defects that a planned repair would take on if it came in now."""
        if self.state != State.PLANNED:
            return []
        return list(self.locomotive.orders.filter(state=State.DEFERRED).order_by("number"))

    def checklist(self) -> models.QuerySet["Task"]:
        """The lines to do on this order. A defect on a scheduled repair has none of its own."""
        return self.tasks.filter(replaced_by=None).select_related(
            "component", "team", "subgroup", "origin", "record__content", "closed_by", "closing"
        )


class Task(models.Model):
    """One line of work, and the one record that it writes. Only scheduled repairs have several.

    A deferred defect's line moves to the scheduled repair, so it cannot be counted twice.
    """

    order = models.ForeignKey(WorkOrder, models.CASCADE, related_name="tasks")
    # The defect that this line belongs to while it is on a scheduled repair.
    origin = models.OneToOneField(WorkOrder, models.PROTECT, null=True, related_name="carried_task")
    # The defect's line that stands in for this checklist line on the same component.
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaces")
    position = models.PositiveIntegerField(default=0)
    component = models.ForeignKey(Component, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    subgroup = models.ForeignKey(Subgroup, models.PROTECT, null=True, related_name="+")
    planned_hours = models.FloatField(null=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.RAISED)
    # What was found and done lives in the record alone, so a correction there shows here too.
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="+")
    # The work of other teams before this one, which a rework by another team leaves standing.
    earlier_records = models.ManyToManyField(Record, related_name="+")
    closing = models.ForeignKey("Step", models.SET_NULL, null=True, related_name="closed_lines")
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # The order's edition when this line last changed: teams on different lines do not collide.
    changed_in = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return str(self.component or self.origin or self.order)

    @property
    def is_closed(self) -> bool:
        return self.stage == Stage.CLOSED

    @property
    def tone(self) -> str:
        return "good" if self.is_closed else TONES[self.stage]

    @property
    def ticket(self) -> WorkOrder:
        """The order that asked for this work."""
        return self.origin or self.order

    @property
    def standing_record(self) -> Record | None:
        return self.record if self.record and not self.record.voided_at else None

    @property
    def has_work(self) -> bool:
        """Whether its record says what was done. A defect's is there from the day it is found."""
        record = self.standing_record
        return bool(record and (self.closing_id or record.content_id or record.hours is not None))

    @property
    def worker(self) -> str:
        return str((self.record and self.record.worker) or self.closed_by or "")


class Step(models.Model):
    """Who did what to an order and when, and who entered that and when."""

    order = models.ForeignKey(WorkOrder, models.CASCADE, related_name="steps")
    action = models.CharField(max_length=20, choices=Action)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    entered_at = models.DateTimeField(default=timezone.now)
    at = models.DateTimeField(_("Happened at"), default=timezone.now)
    # Empty if it was the user who entered it.
    done_by = models.CharField(_("Done by"), max_length=NAME_LENGTH, blank=True, default="")
    taken_back = models.BooleanField(default=False)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.order} {self.action}"

    @property
    def doer(self) -> str:
        return self.done_by or str(self.user)

    @property
    def was_entered_apart(self) -> bool:
        """Later than it happened, or for somebody else."""
        return bool(self.done_by) or abs(self.entered_at - self.at) > dt.timedelta(minutes=1)


class Stay(models.Model):
    """A locomotive's time out of service, from the first order that needs it until its release."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+", db_index=False)
    locomotive = models.ForeignKey(
        Locomotive, models.PROTECT, related_name="stays", verbose_name=_("Locomotive")
    )
    order = models.ForeignKey(
        WorkOrder, models.PROTECT, related_name="+", verbose_name=_("Came in for")
    )
    came_in_at = models.DateTimeField(_("Came in"), default=timezone.now)
    released_at = models.DateTimeField(_("Released"), null=True)
    released_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("Released by")
    )
    # Who handed it over, if not the user who entered that.
    released_for = models.CharField(max_length=NAME_LENGTH, blank=True, default="")
    bay = models.CharField(_("Bay"), max_length=40, blank=True, default="")
    promised_at = models.DateTimeField(_("Promised for"), null=True, blank=True)

    class Meta:
        indexes = [models.Index(name="stay_by_release", fields=["depot", "released_at"])]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.came_in_at:%Y-%m-%d}"

    def get_absolute_url(self) -> str:
        return reverse("planning:stay", args=[self.depot_id, self.pk])

    @property
    def is_late(self) -> bool:
        return bool(self.promised_at and (self.released_at or timezone.now()) > self.promised_at)

    @property
    def hours(self) -> float:
        return ((self.released_at or timezone.now()) - self.came_in_at).total_seconds() / 3600

    def hours_between(self, start: dt.datetime, end: dt.datetime) -> float:
        left = min(self.released_at or timezone.now(), end)
        return max(0, (left - max(self.came_in_at, start)).total_seconds() / 3600)
