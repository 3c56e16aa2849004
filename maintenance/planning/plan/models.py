import datetime as dt
from collections.abc import Iterable
from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, Level, Locomotive, Team
from maintenance.scheduling.plan import problem


def monday_to_friday() -> list[int]:
    return list(range(5))


class ShopCapacity(models.Model):
    depot = models.OneToOneField(Depot, models.CASCADE, related_name="+")
    bays = models.PositiveSmallIntegerField()
    weekdays = models.JSONField(default=monday_to_friday)  # Monday is 0

    def __str__(self) -> str:
        return str(self.depot)


class TeamHours(models.Model):
    """A team without a row has no limit. Several rows of one team add up."""

    depot = models.ForeignKey(Depot, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    hours = models.FloatField()  # per working day
    reserve = models.FloatField(null=True)  # None follows the team's history of faults

    def __str__(self) -> str:
        return f"{self.team} {self.hours:g}"


class SpecialDays(models.Model):
    """A holiday, or days worked in its place."""

    depot = models.ForeignKey(Depot, models.CASCADE, related_name="+")
    first = models.DateField(_("From"))
    last = models.DateField(_("To"))
    working = models.BooleanField(default=False)
    note = models.CharField(_("Note"), max_length=100, blank=True)

    class Meta:
        ordering = ["first"]

    def __str__(self) -> str:
        return f"{self.first} – {self.last}"


class Plan(models.Model):
    """A depot's one current plan."""

    depot = models.OneToOneField(Depot, models.CASCADE, related_name="+")
    start = models.DateField()
    days = models.PositiveSmallIntegerField()
    made_at = models.DateTimeField()
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    gap = models.FloatField(null=True)
    overdue_bound = models.PositiveIntegerField(default=0)
    fingerprint = models.CharField(max_length=64)  # of the limits and capacity that it rests on
    unknown = models.PositiveIntegerField(default=0)  # locomotives with a limit that is not known
    moved = models.BooleanField(default=False)  # by hand, since it was solved

    def __str__(self) -> str:
        return f"{self.start} – {self.last}"

    @cached_property
    def fault_hours(self) -> dict[str, float]:
        return _by_team(self.expected_hours.all())

    @property
    def last(self) -> dt.date:
        return self.start + dt.timedelta(self.days - 1)


class PlannedRepair(models.Model):
    plan = models.ForeignKey(Plan, models.CASCADE, related_name="repairs")
    locomotive = models.ForeignKey(Locomotive, models.CASCADE, related_name="+")
    level = models.ForeignKey(Level, models.CASCADE, null=True, related_name="+")
    start = models.DateField()
    end = models.DateField()
    days = models.PositiveSmallIntegerField()
    limit = models.DateField(null=True)
    km_given_up = models.PositiveIntegerField(null=True)  # None from a move until the next solve
    w = models.FloatField(null=True)
    baseline = models.DateField(null=True)  # of its level, when the plan was solved
    pinned = models.BooleanField(default=False)
    order = models.ForeignKey("planning.WorkOrder", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["start", "locomotive__key", "pk"]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.level or _('Defects')}"

    def get_absolute_url(self) -> str:
        return reverse("planning:plan_repair", args=[self.plan.depot_id, self.pk])

    @cached_property
    def hours(self) -> dict[str, float]:
        return _by_team(self.team_hours.all())

    @property
    def work(self) -> problem.Work:
        return problem.Work(self.days, self.hours)

    @property
    def is_fixed(self) -> bool:
        return bool(self.pinned or self.order_id)

    @property
    def days_late(self) -> int:
        return max((self.start - self.limit).days, 0) if self.limit else 0

    @property
    def state(self) -> str:
        return "ordered" if self.order_id else "pinned" if self.pinned else "proposed"

    @property
    def state_label(self) -> str:
        return str(STATES[self.state])


STATES = {"proposed": _("Proposed"), "pinned": _("Pinned"), "ordered": _("Has a work order")}


class Shortfall(models.Model):
    """A repair that does not fit before its limit."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="shortfalls")
    locomotive = models.ForeignKey(Locomotive, models.CASCADE, related_name="+")
    level = models.ForeignKey(Level, models.CASCADE, related_name="+")
    limit = models.DateField()
    start = models.DateField(null=True)
    overdue_days = models.PositiveIntegerField()
    cause = models.CharField(max_length=10)  # a problem.Cause
    bays = models.BooleanField(default=False)

    class Meta:
        ordering = ["limit", "locomotive__key"]

    def __str__(self) -> str:
        return f"{self.locomotive} {self.level}"


class TeamRow(models.Model):
    """Merging teams leaves several rows for one, which add up."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.team)


class FaultHours(TeamRow):
    """What the plan expected the team's faults to take of a working day."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="expected_hours")
    hours = models.FloatField()


class RepairHours(TeamRow):
    repair = models.ForeignKey(PlannedRepair, models.CASCADE, related_name="team_hours")
    hours = models.FloatField()


class ShortTeam(TeamRow):
    shortfall = models.ForeignKey(Shortfall, models.CASCADE, related_name="teams")


def _by_team(rows: Iterable[FaultHours | RepairHours]) -> dict[str, float]:
    """Keyed by the team's id as text, which is how the solver names a team."""
    hours: dict[str, float] = {}
    for row in rows:
        hours[str(row.team_id)] = hours.get(str(row.team_id), 0) + row.hours
    return hours
