"""Where a locomotive is: its dated states, and its moves between depots."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models.catalogue import Locomotive
from depots.models.people import User


class ServiceState(models.TextChoices):
    """Being in the shop is none of these: it follows from the work orders."""

    IN_SERVICE = "in_service", pgettext_lazy("locomotive state", "In service")
    RESERVE = "reserve", pgettext_lazy("locomotive state", "In reserve")
    STORED = "stored", pgettext_lazy("locomotive state", "Stored")
    LEASED = "leased", pgettext_lazy("locomotive state", "Leased out")
    AT_WORKS = "at_works", pgettext_lazy("locomotive state", "At the works")
    LEFT = "left", pgettext_lazy("locomotive state", "Left")


class StateChange(models.Model):
    """The state holds from its date until the locomotive's next one."""

    locomotive = models.ForeignKey(
        Locomotive, models.PROTECT, related_name="state_changes", db_index=False
    )
    date = models.DateField(_("Date"))
    state = models.CharField(
        pgettext_lazy("of a locomotive", "State"), max_length=10, choices=ServiceState
    )
    note = models.CharField(_("Note"), max_length=200, blank=True)
    entered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    entered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("Locomotive state")
        verbose_name_plural = _("Locomotive states")
        constraints = [
            models.UniqueConstraint(fields=["locomotive", "date"], name="one_state_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.date} {self.get_state_display()}"


class Move(models.Model):
    """Each depot has its own row for the locomotive, so that its records and figures stay."""

    origin = models.ForeignKey(Locomotive, models.PROTECT, related_name="departures")
    destination = models.ForeignKey(Locomotive, models.PROTECT, related_name="arrivals")
    date = models.DateField(_("Date"))
    # The new depot never had it before, so no earlier day counts there.
    is_newcomer = models.BooleanField()

    class Meta:
        verbose_name = _("Move between depots")
        verbose_name_plural = _("Moves between depots")
        ordering = ["date", "pk"]

    def __str__(self) -> str:
        return f"{self.origin} {self.date} {self.origin.depot} → {self.destination.depot}"
