import uuid
from collections.abc import Sequence

from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, User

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
    kind = models.CharField(max_length=40)
    subject = models.PositiveBigIntegerField(null=True)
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
    kind = models.CharField(max_length=40, default="records")
    # The id of what it made, where that is one thing, such as a diagnosis model.
    subject = models.PositiveBigIntegerField(null=True)
    file_name = models.TextField()
    # Of the file's bytes. Empty for the imports of release 0.1.0, which noted less.
    digest = models.CharField(max_length=16, default="")
    # For a file of corrected bad rows: the digest of the file that they came from, and the import
    # that they joined, which shows their counts and is undone with them.
    mends = models.CharField(max_length=16, default="")
    joined = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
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
    # What its undo left in place, and why.
    kept = models.JSONField(default=list)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"#{self.pk} {self.file_name}"

    def get_absolute_url(self) -> str:
        return reverse("imports:batch", args=[self.depot_id, self.pk])

    @property
    def number(self) -> int:
        """Of the import that its rows belong to."""
        return self.joined_id or self.pk

    def family(self) -> QuerySet["Batch"]:
        return Batch.objects.filter(Q(pk=self.pk) | Q(joined=self.pk))

    def cover(self, name: str, ends: Sequence[int]) -> None:
        """Widen one of the `id_ranges`."""
        both = [*ends, *self.id_ranges.get(name, ())]
        self.id_ranges[name] = [int(min(both)), int(max(both))]


class Trace(models.Model):
    """A part of what a standing import holds, compressed. See `journal` and `ledger.holding`."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="traces")
    table = models.CharField(max_length=60)
    group = models.PositiveBigIntegerField(default=0)
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(name="trace_by_group", fields=["table", "group"])]

    def __str__(self) -> str:
        return f"{self.table} of import {self.batch_id}"
