"""The factors that shape a depot's tree and paths, and their saved versions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from django.db.models import Max
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.audit import changed
from depots.models import Depot, Role
from maintenance.analysis.models import Profile
from maintenance.mining.paths import Basis
from maintenance.records.selection import DIMENSIONS

# In workflow order, which also breaks ties.
ATTRIBUTES = ("team", "component", "subgroup", "content", "model", "level")
PAPER_ATTRIBUTES = ATTRIBUTES[:4]
EXCLUDED = -math.inf
BASES = {
    Basis.BUSIEST: _("Busiest path"),
    Basis.TEAM: _("Its team's faults"),
    Basis.ALL: _("All faults"),
    Basis.INSPECTIONS: _("Its own records"),
}

_ZEROS = dict.fromkeys(ATTRIBUTES, 0.0)


def label(attribute: str) -> Any:
    return DIMENSIONS[attribute]._meta.verbose_name


@dataclass(frozen=True)
class Factors:
    alpha: Mapping[str, float] = field(default_factory=lambda: _ZEROS | {"subgroup": 0.5})
    beta: Mapping[str, float] = field(
        default_factory=lambda: _ZEROS | dict.fromkeys(("content", "model", "level"), EXCLUDED)
    )
    threshold: Decimal = Decimal("0.2")
    basis: Basis = Basis.BUSIEST

    @property
    def attributes(self) -> tuple[str, ...]:
        """Those let in: a path has one step for each."""
        return tuple(name for name in ATTRIBUTES if self.beta[name] != EXCLUDED)

    def overridden(
        self,
        alpha: Mapping[str, float] | None = None,
        beta: Mapping[str, float] | None = None,
        threshold: Decimal | None = None,
        basis: str | None = None,
    ) -> "Factors":
        return Factors(
            {**self.alpha, **(alpha or {})},
            {**self.beta, **(beta or {})},
            self.threshold if threshold is None else threshold,
            Basis(basis or self.basis),
        )

    def plain(self) -> "Factors":
        """Uncorrected ID3, on the paper's four attributes and any others let in."""
        let_in = dict.fromkeys((*PAPER_ATTRIBUTES, *self.attributes), 0.0)
        return replace(self, alpha=_ZEROS, beta={**self.beta, **let_in})


def factors_of(profile: Profile) -> Factors:
    beta = {name: EXCLUDED if value is None else value for name, value in profile.beta.items()}
    return Factors().overridden(profile.alpha, beta, Decimal(profile.threshold), profile.basis)


def active_factors(depot: Depot) -> Factors:
    profile = Profile.objects.filter(depot=depot, is_active=True).first()
    return factors_of(profile) if profile else Factors()


def save_profile(access: Access, factors: Factors, note: str = "") -> Profile:
    """Store `factors` as the next version, and make it the active one."""
    depot = access.depot
    with access.writing(Role.ADMIN):
        latest = Profile.objects.filter(depot=depot).aggregate(n=Max("version", default=0))["n"]
        profile = Profile.objects.create(
            depot=depot,
            version=latest + 1,
            note=note,
            author=access.user,
            alpha=dict(factors.alpha),
            beta={name: None if beta == EXCLUDED else beta for name, beta in factors.beta.items()},
            threshold=str(factors.threshold),
            basis=factors.basis,
        )
        activate_profile(access, profile)
    return profile


def activate_profile(access: Access, profile: Profile) -> None:
    with access.writing(Role.ADMIN, profile):
        before = _facts(active_factors(access.depot))
        Profile.objects.filter(depot=profile.depot, is_active=True).update(is_active=False)
        profile.is_active = True
        profile.save(update_fields=["is_active"])
        change = changed(profile, before, _facts(factors_of(profile)))
        access.audit(gettext_noop("Activated a factor profile"), change)


def _facts(factors: Factors) -> dict[Any, Any]:
    return {
        **{format_lazy("α {}", label(name)): alpha for name, alpha in factors.alpha.items()},
        **{
            format_lazy("β {}", label(name)): "−∞" if beta == EXCLUDED else beta
            for name, beta in factors.beta.items()
        },
        _("Threshold"): factors.threshold,
        _("Compared with"): BASES[factors.basis],
    }
