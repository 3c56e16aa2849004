from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.mileage import MAX_KM
from depots.models import Component, Depot, Level, Locomotive, LocomotiveModel, Subgroup, Team, User
from maintenance.scheduling import due, priority


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Rule(models.Model):
    """When one level of repair falls due on one model: whichever limit comes first."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+")
    model = models.ForeignKey(
        LocomotiveModel, models.PROTECT, related_name="rules", verbose_name=_("Model")
    )
    level = models.ForeignKey(
        Level, models.PROTECT, related_name="rules", verbose_name=_("Repair level")
    )
    rank = models.PositiveSmallIntegerField(
        pgettext_lazy("repair level", "Rank"),
        validators=between(0, 999),
        help_text=_("A repair resets its own level and every level of the same or a lower rank."),
    )
    km = models.PositiveIntegerField(
        _("Distance (km)"), null=True, blank=True, validators=between(1, MAX_KM)
    )
    tolerance_percent = models.FloatField(
        _("Tolerance (%)"),
        default=0,
        validators=between(0, 100),
        help_text=_("How far the distance may be exceeded. Time limits have no tolerance."),
    )
    days = models.PositiveIntegerField(
        _("Time (days)"), null=True, blank=True, validators=between(1, 36_500)
    )
    months = models.PositiveIntegerField(
        _("Time (months)"), null=True, blank=True, validators=between(1, 1200)
    )
    pause_days = models.PositiveSmallIntegerField(
        _("Pause when stored (days)"),
        null=True,
        blank=True,
        validators=between(1, 3650),
        help_text=_("A stored spell at least this long moves the time limit later by its length."),
    )
    shop_days = models.PositiveSmallIntegerField(
        _("Days in the shop"), default=1, validators=between(1, 365)
    )
    is_example = models.BooleanField(_("Example, not yet checked"), default=False)

    class Meta:
        verbose_name = _("Repair rule")
        verbose_name_plural = _("Repair rules")
        ordering = ["model_id", "rank", "pk"]
        constraints = [models.UniqueConstraint(fields=["model", "level"], name="one_rule_a_level")]

    def __str__(self) -> str:
        return f"{self.model} {self.level}"

    def clean(self) -> None:
        if self.km is None and self.days is None and self.months is None:
            raise ValidationError(_("A rule needs a distance, a time, or both."))

    def limits(self) -> due.Rule:
        times = self.days, self.months, self.pause_days
        return due.Rule(self.level.name, self.rank, self.km, self.tolerance_percent, *times)


class ChecklistItem(models.Model):
    """One component that a scheduled repair covers, who does it, and how long it takes."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="checklist")
    component = models.ForeignKey(
        Component, models.PROTECT, related_name="+", verbose_name=_("Component")
    )
    team = models.ForeignKey(Team, models.PROTECT, related_name="+", verbose_name=_("Team"))
    subgroup = models.ForeignKey(
        Subgroup,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("Subgroup"),
    )
    hours = models.FloatField(_("Labour hours"), default=1, validators=between(0, 10_000))

    class Meta:
        verbose_name = _("Checklist item")
        verbose_name_plural = _("Checklist items")
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.component} ({self.team})"


class CompletedRepair(models.Model):
    """The only thing that moves a due date."""

    locomotive = models.ForeignKey(
        Locomotive,
        models.PROTECT,
        related_name="completed_repairs",
        db_index=False,
        verbose_name=_("Locomotive"),
    )
    level = models.ForeignKey(
        Level, models.PROTECT, related_name="+", db_index=False, verbose_name=_("Repair level")
    )
    date = models.DateField(_("Date"))
    # As the meter showed it. Without it, that day's mileage reading serves, if there is one.
    km = models.PositiveIntegerField(_("Meter km"), null=True, blank=True)
    entered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        verbose_name = _("Completed repair")
        verbose_name_plural = _("Completed repairs")
        constraints = [
            models.UniqueConstraint(fields=["locomotive", "level", "date"], name="one_repair_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.level} {self.date}"


def default_x_table() -> list[list[float]]:
    return [list(row) for row in priority.DEFAULTS.x_table]


class DueSettings(models.Model):
    depot = models.OneToOneField(Depot, models.PROTECT, primary_key=True, related_name="+")
    x_table = models.JSONField(default=default_x_table)
    x_weight = models.FloatField(
        _("Weight of X"), default=priority.DEFAULTS.x_weight, validators=between(0, 1)
    )
    y_weight = models.FloatField(
        _("Weight of Y"), default=priority.DEFAULTS.y_weight, validators=between(0, 1)
    )
    z_weight = models.FloatField(
        _("Weight of Z"), default=priority.DEFAULTS.z_weight, validators=between(0, 1)
    )
    soon_days = models.PositiveSmallIntegerField(
        _("Due soon means within (days)"), default=due.SOON_DAYS, validators=between(0, 365)
    )
    stale_days = models.PositiveSmallIntegerField(
        _("A reading is stale after (days)"), default=7, validators=between(1, 365)
    )
    max_daily_km = models.PositiveIntegerField(
        _("Most km a locomotive can run in a day"), default=3000, validators=between(1, 20_000)
    )

    def __str__(self) -> str:
        return str(self.depot)

    @classmethod
    def of(cls, depot: Depot) -> "DueSettings":
        """The defaults, unsaved, until an admin changes something."""
        return cls.objects.filter(depot=depot).first() or cls(depot=depot)

    def weights(self) -> priority.Settings:
        return priority.Settings(
            tuple(map(tuple, self.x_table)), self.x_weight, self.y_weight, self.z_weight
        )
