"""The things a depot knows by name."""

from typing import Any, Self, TypeVar

from django.db import models
from django.db.models.functions import Cast, Concat
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.errors import Refusal
from depots.models.depot import Depot
from depots.names import KEY_LENGTH, NAME_LENGTH, clean_name, name_key

N = TypeVar("N", bound="Named")
# Starts the key of a freed name. No text has such a key, since `name_key` gives no capitals.
FREED = "FREED"


class NamedQuerySet(models.QuerySet[N]):
    def of(self, depot: Depot) -> Self:
        """The depot's names, without those that live on only as aliases after a merge."""
        return self.filter(depot=depot, merged_into=None)

    def active(self, depot: Depot) -> Self:
        return self.of(depot).filter(is_active=True)

    def old(self) -> Self:
        """The aliases that still stand for another name."""
        # Not by startswith, which on SQLite ignores case.
        return self.exclude(merged_into=None).exclude(
            key=Concat(models.Value(FREED), Cast("pk", models.CharField()))
        )

    def find(self, depot: Depot, text: str, **scope: Any) -> N | None:
        """What `text` names, in any spelling. A subgroup needs `team=` as its scope."""
        found = self.filter(depot=depot, key=name_key(text), **scope).first()
        return found.merged_into or found if found else None  # type: ignore[return-value]

    def obtain(self, depot: Depot, text: str, **scope: Any) -> N | None:
        """As `find`, but an unknown name is created. Call it inside `depot.writing()`."""
        name = clean_name(text)
        if not name:
            return None
        limit = self.model._meta.get_field("name").max_length  # type: ignore[union-attr]
        if limit and len(name) > limit:
            raise Refusal(
                gettext("“%(name)s…” is longer than %(limit)d characters.")
                % {"name": name[:20], "limit": limit}
            )
        return self.find(depot, name, **scope) or self.create(depot=depot, name=name, **scope)


class Named(models.Model):
    depot = models.ForeignKey(Depot, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(_("Name"), max_length=NAME_LENGTH)
    key = models.CharField(max_length=KEY_LENGTH, editable=False)
    is_active = models.BooleanField(_("Active"), default=True)
    # Always the final target, never another alias.
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="aliases"
    )

    objects = NamedQuerySet.as_manager()

    class Meta:
        abstract = True
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["depot", "key"], name="%(class)s_name")]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.name)
        super().save(*args, **kwargs)

    def free(self) -> None:
        """Stop an alias from matching. Its row stays, since links and past imports have its id."""
        type(self).objects.filter(pk=self.pk).update(key=f"{FREED}{self.pk}")


class Team(Named):
    class Meta(Named.Meta):
        verbose_name = _("Team")
        verbose_name_plural = _("Teams")


class Subgroup(Named):
    team = models.ForeignKey(
        Team, models.PROTECT, null=True, related_name="subgroups", verbose_name=_("Team")
    )

    class Meta(Named.Meta):
        verbose_name = _("Subgroup")
        verbose_name_plural = _("Subgroups")
        constraints = [
            models.UniqueConstraint(fields=["depot", "team", "key"], name="subgroup_name"),
            models.UniqueConstraint(
                fields=["depot", "key"], condition=models.Q(team=None), name="lone_subgroup_name"
            ),
        ]


class Component(Named):
    class Meta(Named.Meta):
        verbose_name = _("Component")
        verbose_name_plural = _("Components")


class Level(Named):
    class Meta(Named.Meta):
        verbose_name = _("Repair level")
        verbose_name_plural = _("Repair levels")


class LocomotiveModel(Named):
    usual_daily_km = models.PositiveIntegerField(
        _("Usual km a day"),
        default=500,
        db_default=500,
        help_text=_("Used for due dates until a locomotive has two mileage readings."),
    )

    class Meta(Named.Meta):
        verbose_name = _("Model")
        verbose_name_plural = _("Models")


class Grade(models.TextChoices):
    GOOD = "good", _("Good")
    MEDIUM = "medium", _("Medium")
    POOR = "poor", _("Poor")


class Locomotive(Named):
    model = models.ForeignKey(
        LocomotiveModel,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="locomotives",
        verbose_name=_("Model"),
    )
    condition = models.CharField(_("Condition"), max_length=6, choices=Grade, default=Grade.GOOD)
    route = models.CharField(_("Route"), max_length=6, choices=Grade, default=Grade.MEDIUM)

    class Meta(Named.Meta):
        verbose_name = _("Locomotive")
        verbose_name_plural = _("Locomotives")
