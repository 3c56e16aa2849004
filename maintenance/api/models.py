from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, User

REQUEST_ID_LENGTH = 100


class Token(models.Model):
    """Lets a program act as one user in one depot, with whatever role they have at the time."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("User"))
    name = models.CharField(_("What it is for"), max_length=100)
    may_write = models.BooleanField(_("May change data"), default=False)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(_("Created"), default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Receipt(models.Model):
    """The answer to a request that added records, kept so that a retry adds none."""

    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+", db_index=False)
    request_id = models.CharField(max_length=REQUEST_ID_LENGTH)
    digest = models.CharField(max_length=64)
    record_ids = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("depot", "request_id", name="one_receipt_a_request")]

    def __str__(self) -> str:
        return self.request_id
