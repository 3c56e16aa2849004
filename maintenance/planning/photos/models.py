from django.db import models
from django.urls import reverse
from django.utils import timezone

from depots.models import User
from maintenance.planning.orders.models import Task, WorkOrder


class Photo(models.Model):
    """Kept in the database, so that a backup is one file."""

    # The order that asked for the work, so a defect keeps its photos on and off a repair.
    order = models.ForeignKey(WorkOrder, models.CASCADE, related_name="photos")
    line = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="photos")
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    # Both are JPEG. They come last, or SQLite would read through them to reach other columns.
    thumbnail = models.BinaryField()
    image = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.order} #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("planning:photo", args=[self.order.depot_id, self.pk])
