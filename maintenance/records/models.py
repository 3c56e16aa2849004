from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Component, Depot, Level, Locomotive, Named, Subgroup, Team, User
from depots.names import CONTENT_LENGTH, NAME_LENGTH

TICKET_LENGTH = 100
MAX_HOURS = 10_000
MAX_COST = 999_999_999  # either way, since a credit is a negative cost
TEXT_FIELDS = ("content", "symptom", "cause")


class Content(Named):
    """A symptom, a cause or what was done. Each is stored once, so an index can count by it."""

    name = models.CharField(_("Repair content"), max_length=CONTENT_LENGTH)

    class Meta(Named.Meta):
        verbose_name = _("Repair content")
        verbose_name_plural = _("Repair contents")


class Form(models.TextChoices):
    RUNNING = "6", "机统-6"
    SCHEDULED = "28", "机统-28"


class WorkClass(models.TextChoices):
    RUNNING = "running", _("Running repair")
    UNPLANNED = "unplanned", _("Unplanned repair")
    FAILURE = "failure", _("Failure in service")
    SCHEDULED = "scheduled", pgettext_lazy("class of work", "Scheduled repair")


# Ledgers write these in the column of the repair level, which they are not.
CLASSES_AS_LEVELS = {
    "碎修": WorkClass.RUNNING,
    **dict.fromkeys(["临修", "臨修"], WorkClass.UNPLANNED),
    **dict.fromkeys(["机破", "機破"], WorkClass.FAILURE),
}
# Where a record has no class, it is whatever was not part of a scheduled repair.
IS_UNPLANNED = models.Q(work_class__in=[WorkClass.UNPLANNED, WorkClass.FAILURE]) | (
    models.Q(work_class="", level=None) & ~models.Q(form=Form.SCHEDULED)
)


def _link(model: type[models.Model], label: Any = None, *, null: bool = True) -> Any:
    # No index of its own: each one slows imports, and Record's own serve every page.
    return models.ForeignKey(
        model,
        models.PROTECT,
        null=null,
        blank=null,
        db_index=False,
        related_name="+",
        verbose_name=label or model._meta.verbose_name,
    )


class RecordValues(models.Model):
    """What a person types or a file gives."""

    date = models.DateField(_("Date"))
    locomotive = _link(Locomotive, null=False)
    component = _link(Component)
    team = _link(Team)
    subgroup = _link(Subgroup)
    content = _link(Content)
    fault = models.BooleanField(_("Fault state"))
    ticket = models.CharField(_("Ticket"), max_length=TICKET_LENGTH, blank=True)
    form = models.CharField(_("Form"), max_length=2, choices=Form, blank=True)
    level = _link(Level)
    hours = models.FloatField(_("Labour hours"), null=True, blank=True)
    symptom = _link(Content, _("Symptom"))
    cause = _link(Content, pgettext_lazy("of a fault", "Cause"))
    work_class = models.CharField(
        _("Class of work"), max_length=9, choices=WorkClass, blank=True, default=""
    )
    worker = models.CharField(_("Worker"), max_length=NAME_LENGTH, blank=True, default="")
    cost = models.DecimalField(_("Cost"), max_digits=12, decimal_places=2, null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def summary(self) -> Content | None:
        """What pages show as the repair content."""
        return self.content or self.symptom

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in VALUE_FIELDS}


VALUE_FIELDS = [field.name for field in RecordValues._meta.fields]


class StandingRecords(models.Manager["Record"]):
    def get_queryset(self) -> models.QuerySet["Record"]:
        return super().get_queryset().filter(voided_at=None)


class Record(RecordValues):
    depot = models.ForeignKey(Depot, models.PROTECT, db_index=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = _link(User)
    # The number of the import that brought it, if any.
    batch = models.PositiveIntegerField(null=True, blank=True)
    # Rises with each change, so that an edit based on an older state can be refused.
    edition = models.PositiveIntegerField(default=0, db_default=0)
    voided_at = models.DateTimeField(null=True, blank=True)

    objects = StandingRecords()
    with_voided = models.Manager["Record"]()

    class Meta:
        # `voided_at IS NULL` is an equality that an index can seek; Django's `NOT voided` is not.
        indexes = [
            models.Index(
                name="record_by_path",
                fields=[
                    *("depot", "voided_at", "component", "team", "subgroup", "fault"),
                    *("content", "symptom", "date", "locomotive"),
                ],
            ),
            models.Index(name="record_by_date", fields=["depot", "voided_at", "date"]),
            models.Index(
                name="record_by_locomotive",
                fields=["depot", "voided_at", "locomotive", "date", "fault"],
            ),
            models.Index(
                name="record_by_ticket",
                fields=["depot", "ticket"],
                condition=models.Q(ticket__gt=""),
            ),
        ]

    def __str__(self) -> str:
        return f"#{self.pk} {self.date} {self.locomotive}"


class RecordVersion(RecordValues):
    """A change to a record, with the values that it had just before. The first has the original."""

    class Action(models.TextChoices):
        CORRECTED = "corrected", _("Corrected")
        VOIDED = "voided", _("Voided")
        REINSTATED = "reinstated", _("Reinstated")

    record = models.ForeignKey(Record, models.CASCADE, related_name="versions")
    action = models.CharField(max_length=10, choices=Action)
    reason = models.TextField(blank=True)
    changed_at = models.DateTimeField(default=timezone.now)
    changed_by = _link(User)
    # The number of the import that made the change, if any.
    batch = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"#{self.record_id} {self.action}"
