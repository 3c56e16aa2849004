import datetime as dt

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import User
from depots.names import NAME_LENGTH
from maintenance.planning.orders.models import WorkOrder

TRAIN_LENGTH = 40
MOST_DELAY_MINUTES = 7 * 24 * 60


class Failure(models.Model):
    """The inquiry into an order of the class "failure", stored once somebody adds to it."""

    order = models.OneToOneField(WorkOrder, models.CASCADE, related_name="failure")
    train = models.CharField(pgettext_lazy("failure", "Train"), max_length=TRAIN_LENGTH, blank=True)
    place = models.CharField(pgettext_lazy("failure", "Place"), max_length=NAME_LENGTH, blank=True)
    delay_minutes = models.PositiveIntegerField(_("Delay in minutes"), null=True, blank=True)
    cause = models.TextField(pgettext_lazy("failure", "Cause"), blank=True)
    responsibility = models.CharField(_("Responsibility"), max_length=NAME_LENGTH, blank=True)
    closed_on = models.DateField(_("Closed on"), null=True)
    # Rises with each change, so that one based on an older state can be refused.
    edition = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.order)

    @property
    def is_open(self) -> bool:
        return self.closed_on is None

    def all_actions(self) -> list["Remedy"]:
        return list(self.remedies.all()) if self.pk else []

    def trail(self) -> list["FailureEntry"]:
        return list(self.entries.select_related("user")) if self.pk else []


class Remedy(models.Model):
    """An action against a failure's cause (整改措施). `Action` names an order's steps."""

    failure = models.ForeignKey(Failure, models.CASCADE, related_name="remedies")
    text = models.TextField(_("What is to be done"))
    owner = models.CharField(pgettext_lazy("failure", "Owner"), max_length=NAME_LENGTH)
    deadline = models.DateField(_("Deadline"))
    done_on = models.DateField(pgettext_lazy("failure", "Done on"), null=True, blank=True)

    class Meta:
        ordering = ["deadline", "pk"]

    def __str__(self) -> str:
        return f"{self.text} · {self.owner} · {self.deadline}"

    def is_late(self, today: dt.date) -> bool:
        return self.done_on is None and self.deadline < today


class Event(models.TextChoices):
    DESCRIBE = "describe", _("Details entered")
    CORRECT = "correct", _("Details corrected")
    ADD_ACTION = "add_action", _("Action added")
    CHANGE_ACTION = "change_action", _("Action updated")
    WITHDRAW_ACTION = "withdraw_action", _("Action withdrawn")
    CLOSE = "close", _("Failure closed")
    REOPEN = "reopen", _("Failure reopened")


class FailureEntry(models.Model):
    """Who changed what on a failure, and why."""

    failure = models.ForeignKey(Failure, models.CASCADE, related_name="entries")
    event = models.CharField(max_length=20, choices=Event)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    change = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.failure} {self.event}"
