"""Which state each locomotive was in on any day. Locomotives are given by their ids."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from depots.models import Depot, Locomotive, Move, ServiceState, StateChange

# Only days in these count as locomotive-days, and only these are planned and alerted.
PRESENT = frozenset({ServiceState.IN_SERVICE.value, ServiceState.RESERVE.value})


class Spell(NamedTuple):
    """An unbroken time in one state. `date.min` and `date.max` stand for an open end."""

    state: str
    since: dt.date
    until: dt.date  # the first day of the next spell

    def days_within(self, first: dt.date, last: dt.date) -> int:
        end = min(self.until.toordinal(), last.toordinal() + 1)
        return max(end - max(self.since, first).toordinal(), 0)


ALWAYS_IN_SERVICE = (Spell(ServiceState.IN_SERVICE.value, dt.date.min, dt.date.max),)


def timelines(depot: Depot, only: Locomotive | None = None) -> defaultdict[int, Sequence[Spell]]:
    """Each locomotive's spells, in order and covering every day."""
    fleet = Locomotive.objects.filter(depot=depot, **({"pk": only.pk} if only else {}))
    arrivals = Move.objects.filter(destination__in=fleet, is_newcomer=True)
    newcomers = set(arrivals.values_list("destination", flat=True))
    changes = defaultdict(list)
    rows = StateChange.objects.filter(locomotive__in=fleet).order_by("date")
    for key, day, state in rows.values_list("locomotive", "date", "state"):
        changes[key].append((day, state))
    found: defaultdict[int, Sequence[Spell]] = defaultdict(lambda: ALWAYS_IN_SERVICE)
    for key, own in changes.items():
        before = ServiceState.LEFT if key in newcomers else ServiceState.IN_SERVICE
        found[key] = tuple(_spells(before.value, own))
    return found


def _spells(state: str, changes: list[tuple[dt.date, str]]) -> Iterator[Spell]:
    since = dt.date.min
    for day, following in changes:
        if following != state:
            yield Spell(state, since, day)
            state, since = following, day
    yield Spell(state, since, dt.date.max)


def spell_on(spells: Sequence[Spell], day: dt.date) -> Spell:
    return next(spell for spell in reversed(spells) if spell.since <= day)


def states_on(depot: Depot, day: dt.date) -> dict[int, str]:
    """The state of every locomotive of the depot, also of those that have left."""
    spells = timelines(depot)
    fleet = Locomotive.objects.of(depot).order_by().values_list("pk", flat=True)
    return {key: spell_on(spells[key], day).state for key in fleet}
