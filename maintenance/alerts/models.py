import datetime as dt

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Depot, Locomotive, Team, User

# Many stale meters have one cause, that nobody entered the readings, so they share one alert.
WHOLE_FLEET = "fleet"
# A cause that is back this soon is the same trouble: its alert reopens, acknowledged as it was.
SAME_TROUBLE = dt.timedelta(days=7)


class AlertKind(models.IntegerChoices):
    """The most pressing first."""

    OVERDUE = 1, pgettext_lazy("alert", "Overdue")
    RISING = 2, pgettext_lazy("alert", "Rising path")
    CAPACITY = 3, pgettext_lazy("alert", "Over capacity")
    REPEAT = 4, pgettext_lazy("alert", "Repeat fault")
    NEAR = 5, pgettext_lazy("alert", "Due soon")
    STALE = 6, pgettext_lazy("alert", "Stale mileage")


class AlertQuerySet(models.QuerySet["Alert"]):
    def open(self) -> "AlertQuerySet":
        return self.filter(cleared_at=None)

    def new(self) -> "AlertQuerySet":
        return self.open().filter(acknowledged_at=None)


class Alert(models.Model):
    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+", db_index=False)
    kind = models.PositiveSmallIntegerField(_("Kind"), choices=AlertKind)
    # What it is about, within its kind: ids, such as a locomotive's and a component's.
    cause = models.CharField(max_length=200)
    locomotive = models.ForeignKey(Locomotive, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    # Plain values, so that each reader gets them in their own language.
    evidence = models.JSONField()
    # Orders the alerts of one kind, the heaviest first.
    weight = models.FloatField(default=0)
    # Rises when the cause gets worse in a way that an earlier acknowledgement did not cover.
    stage = models.PositiveIntegerField(default=0)

    raised_at = models.DateTimeField(_("Raised at"))
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    cleared_at = models.DateTimeField(null=True)
    emailed_at = models.DateTimeField(null=True)

    objects = AlertQuerySet.as_manager()

    class Meta:
        ordering = ["kind", "-weight", "pk"]
        indexes = [models.Index(name="alert_by_clearing", fields=["depot", "cleared_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["depot", "kind", "cause"],
                condition=models.Q(cleared_at=None),
                name="one_open_alert_a_cause",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.cause}"

    @property
    def is_new(self) -> bool:
        return self.cleared_at is None and self.acknowledged_at is None


class AlertCheck(models.Model):
    """The depot's last check for alerts, by whichever server or command made it."""

    depot = models.OneToOneField(Depot, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()
    # Names the state of the data that was checked.
    mark = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.depot} {self.at}"
