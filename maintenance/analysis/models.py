from django.db import models
from django.utils import timezone

from depots.models import Depot, User


class Profile(models.Model):
    """One saved version of a depot's factors. Versions are never edited."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()
    note = models.CharField(max_length=200, blank=True)
    alpha = models.JSONField()
    # JSON has no −∞, so an excluded attribute's β is null.
    beta = models.JSONField()
    threshold = models.CharField(max_length=30)
    basis = models.CharField(max_length=12)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)
    is_active = models.BooleanField(default=False)

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["depot", "version"], name="profile_version"),
            models.UniqueConstraint(
                fields=["depot"], condition=models.Q(is_active=True), name="one_active_profile"
            ),
        ]

    def __str__(self) -> str:
        return f"v{self.version} {self.note}".strip()
