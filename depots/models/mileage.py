"""Km are stored as the meter showed them. Lifetime km are worked out on reading, never stored,
so a correction or a merge leaves nothing to bring up to date."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from depots.models.catalogue import Locomotive
from depots.models.people import User


class Reading(models.Model):
    locomotive = models.ForeignKey(
        Locomotive, models.PROTECT, related_name="readings", db_index=False
    )
    date = models.DateField(_("Date"))
    km = models.PositiveIntegerField(_("Meter km"))
    # Set where the day's km run were given. Each write to the logbook then brings `km` into line.
    run_km = models.PositiveIntegerField(_("Km run that day"), null=True, blank=True)
    entered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        verbose_name = _("Mileage reading")
        verbose_name_plural = _("Mileage readings")
        constraints = [
            models.UniqueConstraint(fields=["locomotive", "date"], name="one_reading_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.date} {self.km} km"


class MeterChange(models.Model):
    locomotive = models.ForeignKey(
        Locomotive, models.PROTECT, related_name="meter_changes", db_index=False
    )
    date = models.DateField(_("Date"))
    old_km = models.PositiveIntegerField(_("Last km on the old meter"))
    new_km = models.PositiveIntegerField(_("First km on the new meter"), default=0)

    class Meta:
        verbose_name = _("Meter replacement")
        verbose_name_plural = _("Meter replacements")
        constraints = [
            models.UniqueConstraint(fields=["locomotive", "date"], name="one_meter_change_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.date} {self.old_km} → {self.new_km} km"
