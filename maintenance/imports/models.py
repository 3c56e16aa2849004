import uuid
from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, User
from maintenance.records.models import Record

from .fields import NAME_FIELDS, name_model

# What became of a file's rows. Each row is in exactly one of these.
COUNTS = {
    "added": _("Added"),
    "already_stored": _("Already stored"),
    "updated": _("Updated"),
    "unconfirmed": _("Changes not applied"),
    "skipped": _("Bad rows left out"),
}


class Upload(models.Model):
    """A file between the steps of an import. It is in the database, so any server can go on."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    depot = models.ForeignKey(Depot, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=40)
    name = models.TextField()
    size = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    # Whatever the pages that use the file need to keep between their steps.
    state = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name


class UploadPart(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"part of {self.upload_id}"


class Batch(models.Model):
    """One accepted import, with what it takes to undo it."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    file_name = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    added = models.PositiveIntegerField(default=0)
    already_stored = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    unconfirmed = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    # The file's headers and how they were mapped, to offer for the next file.
    layout = models.JSONField(default=dict)
    # For "record" and each kind of name, the first and last id that it created.
    id_ranges = models.JSONField(default=dict)
    # The versions that hold what the updated records were before.
    version_ids = models.JSONField(default=list)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"#{self.pk} {self.file_name}"

    def records(self) -> QuerySet[Record]:
        """Voided ones too. The id range spares a search through the depot's other records."""
        return Record.with_voided.filter(
            pk__range=self.id_ranges.get("record", (0, 0)), batch=self.pk
        )

    def created_names(self) -> dict[str, QuerySet[Any]]:
        return {
            name: name_model(name).objects.filter(
                depot=self.depot_id, pk__range=self.id_ranges.get(name, (0, 0))
            )
            for name in NAME_FIELDS
        }
