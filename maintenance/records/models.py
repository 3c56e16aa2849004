from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Depot, Level, Locomotive, Named, Subgroup, Team, User
from depots.names import CONTENT_LENGTH

TICKET_LENGTH = 100
MAX_HOURS = 10_000


class Content(Named):
    """What was done. Each text is stored once, so records can be counted by it in an index."""

    name = models.CharField(_("Repair content"), max_length=CONTENT_LENGTH)

    class Meta(Named.Meta):
        verbose_name = _("Repair content")
        verbose_name_plural = _("Repair contents")


class Form(models.TextChoices):
    RUNNING = "6", "机统-6"
    SCHEDULED = "28", "机统-28"


def _link(model: type[models.Model], *, null: bool = True) -> Any:
    # No index of its own: each one slows imports, and Record's own serve every page.
    return models.ForeignKey(
        model,
        models.PROTECT,
        null=null,
        blank=null,
        db_index=False,
        related_name="+",
        verbose_name=model._meta.verbose_name,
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

    class Meta:
        abstract = True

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
                    *("content", "date", "locomotive"),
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

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"#{self.record_id} {self.action}"
