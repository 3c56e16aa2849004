from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Depot, User
from depots.names import NAME_LENGTH
from maintenance.mining.classifier import Classifier
from maintenance.mining.rules import RuleBook


class SavedModel(models.Model):
    """A trained classifier. It never changes, so its findings always match its rules."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+")
    name = models.CharField(_("Name"), max_length=NAME_LENGTH)
    # What a finding's work order is about, where the cases do not say.
    component = models.ForeignKey(Component, models.PROTECT, null=True, related_name="+")
    source = models.TextField()
    # The upload that it was trained on, which expires.
    upload_id = models.UUIDField(null=True)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    report = models.JSONField()
    stored = models.JSONField()  # Classifier.to_json, which carries its format's version

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("diagnosis:rules", args=[self.depot_id, self.pk])

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.from_json(self.stored)

    @cached_property
    def rule_book(self) -> RuleBook:
        return RuleBook(self.classifier)


class Run(models.Model):
    """One file of cases, put through a model."""

    model = models.ForeignKey(SavedModel, models.CASCADE, related_name="runs")
    file_name = models.TextField()
    rows = models.PositiveIntegerField()
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("diagnosis:run", args=[self.model.depot_id, self.pk])


class Finding(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="findings")
    line = models.PositiveIntegerField()
    case = models.TextField()  # what the file calls the row, such as a sample number
    locomotive = models.TextField()  # as the file spells it; it need not be in the depot's list
    label = models.TextField()
    node = models.PositiveIntegerField()
    confidence = models.FloatField()
    flagged = models.BooleanField()
    flags = models.JSONField()
    cells = models.JSONField()  # the row's text in each column that the rules ask about

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.line}: {self.label}"
