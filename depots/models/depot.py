import datetime as dt
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from depots.models.people import User


def new_revision() -> str:
    # Random rather than counted, so that a restored backup never meets an old cache entry.
    return secrets.token_hex(8)


def site_time_zone() -> str:
    return settings.TIME_ZONE


class DepotQuerySet(models.QuerySet["Depot"]):
    def visible_to(self, user: User) -> "DepotQuerySet":
        return self if user.is_superuser else self.filter(memberships__user=user)


class Depot(models.Model):
    name = models.CharField(_("Name"), max_length=100, unique=True)
    time_zone = models.CharField(_("Time zone"), max_length=64, default=site_time_zone)
    simulated = models.BooleanField(default=False)
    revision = models.CharField(max_length=16, default=new_revision, editable=False)
    # Stays the same while each change adds a record or a version of one, so that a cache can
    # catch up from the newest ids.
    rewrite_revision = models.CharField(max_length=16, default=new_revision, editable=False)
    # Changes with every write but those to single records.
    work_revision = models.CharField(max_length=16, default=new_revision, editable=False)

    objects = DepotQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> dt.date:
        return timezone.localdate(timezone=self.zone)

    def state(self) -> str:
        """Changes with every write, and with the date."""
        return f"{self.today()}:{self.revision}:{self.work_revision}"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, and one writer at a time in this depot, on either database."""
        with transaction.atomic():
            Depot.objects.select_for_update(no_key=True).values("pk").get(pk=self.pk)
            yield

    def touch(self, *, only_added: bool = False) -> None:
        """Call in each write to records or names: cached counts are keyed by the revision."""
        self.renew("revision", *([] if only_added else ["rewrite_revision"]))

    def renew(self, *revisions: str) -> None:
        for field in revisions:
            setattr(self, field, new_revision())
        self.save(update_fields=revisions)
