from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    """A superuser runs the installation and is an admin of every depot."""

    # One field, because given and family names come in either order.
    name = models.CharField(_("Full name"), max_length=150, blank=True)
    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.name or self.username


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    DRIVER = 0, _("Driver")
    STAFF = 1, _("Depot staff")
    DISPATCHER = 2, _("Dispatcher")
    ADMIN = 3, _("Admin")


class Membership(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    depot = models.ForeignKey("depots.Depot", models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(_("Role"), choices=Role, default=Role.STAFF)
    foreman_of = models.ForeignKey(
        "depots.Team", models.PROTECT, null=True, blank=True, verbose_name=_("Foreman of")
    )
    team = models.ForeignKey(
        "depots.Team",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("Team"),
    )
    is_inspector = models.BooleanField(_("Inspector"), default=True)

    class Meta:
        constraints = [models.UniqueConstraint("user", "depot", name="one_role_per_depot")]

    def __str__(self) -> str:
        return str(self.user)


class FormerMember(models.Model):
    """What a removed user had, for bringing them back. It gives no access."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    depot = models.ForeignKey("depots.Depot", models.CASCADE, related_name="former_members")
    role = models.PositiveSmallIntegerField(_("Role"), choices=Role)
    foreman_of = models.ForeignKey(
        "depots.Team", models.PROTECT, null=True, related_name="+", verbose_name=_("Foreman of")
    )
    team = models.ForeignKey(
        "depots.Team", models.PROTECT, null=True, related_name="+", verbose_name=_("Team")
    )
    is_inspector = models.BooleanField(_("Inspector"))
    removed_at = models.DateTimeField(_("Removed on"), default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("user", "depot", name="one_former_role_per_depot")]

    def __str__(self) -> str:
        return str(self.user)
