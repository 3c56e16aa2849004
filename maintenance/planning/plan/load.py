"""What a stored plan's repairs take of the shop, day by day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from maintenance.planning.plan.models import PlannedRepair
from maintenance.scheduling.plan.problem import Shop, Work

BAYS = "bays"  # a resource is this, or a team's id
ROUNDING = 1e-6


class Load:
    def __init__(self, shop: Shop, repairs: Iterable[PlannedRepair]) -> None:
        self.shop = shop
        self._used: dict[tuple[str, dt.date], float] = defaultdict(float)
        for repair in repairs:
            self.add(repair.work, repair.start)

    def add(self, work: Work, start: dt.date) -> None:
        needs = _daily_needs(work)
        for day in self.shop.calendar.stay(start, work.days):
            for resource, amount in needs.items():
                self._used[resource, day] += amount

    def used(self, resource: str, day: dt.date) -> float:
        return self._used.get((resource, day), 0)

    def peak(self, resource: str) -> float:
        return max(
            (used for (each, _day), used in self._used.items() if each == resource), default=0
        )

    def available(self, resource: str) -> float | None:
        """On a working day, after the reserve. None for a team with no limit."""
        if resource == BAYS:
            return self.shop.bays
        return self.shop.plannable_hours(resource) if resource in self.shop.team_hours else None

    def is_over(self, resource: str, day: dt.date, more: float = 0) -> bool:
        available = self.available(resource)
        return available is not None and self.used(resource, day) + more > available + ROUNDING

    def overbooked_days(self) -> list[dt.date]:
        return sorted({day for resource, day in self._used if self.is_over(resource, day)})

    def short_for(self, work: Work, start: dt.date) -> list[str]:
        """The resources that would be overbooked if this work came in on `start`."""
        days = self.shop.calendar.stay(start, work.days)
        return [
            resource
            for resource, amount in _daily_needs(work).items()
            if any(self.is_over(resource, day, amount) for day in days)
        ]


def resource_name(resource: str, team_names: Mapping[str, str]) -> str:
    return _("Bays") if resource == BAYS else team_names.get(resource, "")


def _daily_needs(work: Work) -> dict[str, float]:
    return {BAYS: 1.0} | {team: hours / work.days for team, hours in work.hours.items() if hours}
