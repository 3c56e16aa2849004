import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import get_language

from depots.models.depot import Depot
from depots.models.people import User


class AuditEntry(models.Model):
    """Who did what. Without a depot it concerns the installation; without a user, a command."""

    depot = models.ForeignKey(Depot, models.PROTECT, null=True, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # The English message id, translated for whoever reads the entry.
    action = models.CharField(max_length=100)
    subject = models.TextField(blank=True)
    # What changed, a line for each thing, by language: stored as shown, so that search finds it.
    changes = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

    @property
    def what_changed(self) -> str:
        """In the reader's language."""
        return self.changes.get(get_language(), self.changes["en"]) if self.changes else ""


class Job(models.Model):
    """Long work that a page waits for."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    depot = models.ForeignKey(Depot, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    title = models.TextField()
    back_url = models.TextField()
    share_done = models.FloatField(default=0)
    step = models.TextField(blank=True)
    heard_at = models.DateTimeField(default=timezone.now)
    result_url = models.TextField(blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.title


class Submission(models.Model):
    """A form as it was sent, so that sending it again gets the first answer and writes nothing."""

    digest = models.CharField(primary_key=True, max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    location = models.TextField(blank=True)  # where it led; empty while it is being saved
    messages = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.digest
