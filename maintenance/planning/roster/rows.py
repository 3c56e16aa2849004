"""The roster's rows, which its page, its export and the API share."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count

from depots.models import Depot, Locomotive
from maintenance.planning.fleet.status import DueItem, Standing, leading_item, standings
from maintenance.planning.orders.figures import in_shop
from maintenance.planning.orders.models import WorkOrder
from maintenance.scheduling.due import Status


@dataclass(slots=True)
class RosterRow:
    standing: Standing
    in_shop: bool
    open_defects: int

    @property
    def locomotive(self) -> Locomotive:
        return self.standing.locomotive

    @property
    def since(self) -> dt.date | None:
        day = self.standing.spell.since
        return None if day == dt.date.min else day

    @property
    def km_since(self) -> dict[str, int | None]:
        """By level: the km run since the last repair that reset it."""
        run = self.standing.mileage
        return {
            due.rule.level: run.km - due.baseline.km
            if run and due.baseline and due.baseline.km is not None
            else None
            for due in self.standing.dues
        }

    @property
    def next_due(self) -> DueItem | None:
        """A level that cannot be dated comes next only if none can."""
        if self.standing.has_left:
            return None
        items = self.standing.items
        known = [item for item in items if item.due.status is not Status.UNKNOWN]
        return leading_item(known or items) if items else None


def roster_rows(depot: Depot) -> list[RosterRow]:
    """By name, with those that have left."""
    stays = set(in_shop(depot).values_list("locomotive", flat=True))
    defects = WorkOrder.objects.open().defects().filter(depot=depot).order_by()
    counts = dict(defects.values_list("locomotive").annotate(Count("pk")))
    return [
        RosterRow(each, each.locomotive.pk in stays, counts.get(each.locomotive.pk, 0))
        for each in standings(depot, left_too=True)
    ]


def levels_of(rows: Iterable[RosterRow]) -> list[str]:
    """Lowest first, with each model's scheme kept together."""
    schemes = {row.locomotive.model_id: row.standing.rules for row in rows}
    return list(dict.fromkeys(rule.level.name for rules in schemes.values() for rule in rules))
