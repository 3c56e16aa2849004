"""Which state each locomotive was in on any day. Locomotives are given by their ids."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from depots.models import Depot, Locomotive, Move, ServiceState, StateChange

# Only days in these count as locomotive-days, and only these are planned and alerted.
PRESENT = frozenset({ServiceState.IN_SERVICE.value, ServiceState.RESERVE.value})


class Spell(NamedTuple):
    """An unbroken time in one state. `date.min` and `date.max` stand for an open end."""

    state: str
    since: dt.date
    until: dt.date  # the first day of the next spell


ALWAYS_IN_SERVICE = (Spell(ServiceState.IN_SERVICE.value, dt.date.min, dt.date.max),)


def timelines(depot: Depot, only: Locomotive | None = None) -> defaultdict[int, Sequence[Spell]]:
    """Each locomotive's spells, in order and covering every day."""
    return _timelines(Locomotive.objects.filter(depot=depot, **({"pk": only.pk} if only else {})))


def _timelines(fleet: QuerySet[Locomotive]) -> defaultdict[int, Sequence[Spell]]:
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


def earlier_selves(fleet: Iterable[int]) -> dict[int, dict[int, dt.date]]:
    """For those that came from elsewhere: their rows in other depots, with the day each left."""
    arrivals = defaultdict(list)
    moves = Move.objects.values_list("destination", "origin", "date")
    for place, (destination, origin, day) in enumerate(moves):
        arrivals[destination].append((place, origin, day))
    found: dict[int, dict[int, dt.date]] = {}
    for key in arrivals.keys() & fleet:
        own, earlier = found.setdefault(key, {}), arrivals[key]
        while earlier:
            place, origin, day = earlier[-1]
            if origin != key:
                own.setdefault(origin, day)
            earlier = [each for each in arrivals.get(origin, ()) if each[0] < place]
    return found


def stored_spells(
    spells: Mapping[int, Sequence[Spell]],
) -> dict[int, tuple[tuple[dt.date, dt.date], ...]]:
    """When each was stored, here or in an earlier depot, as (first day, day after the last)."""
    earlier = earlier_selves(spells)
    elsewhere = _timelines(Locomotive.objects.filter(pk__in=set().union(*earlier.values())))
    found = {}
    for key, own in spells.items():
        parts = [(each.since, each.until) for each in own if each.state == ServiceState.STORED]
        for origin, left_on in earlier.get(key, {}).items():
            parts += [
                (each.since, min(each.until, left_on))
                for each in elsewhere[origin]
                if each.state == ServiceState.STORED and each.since < left_on
            ]
        joined: list[tuple[dt.date, dt.date]] = []
        for since, until in sorted(parts):
            # One that moved while it was stored has had one spell.
            is_same = joined and joined[-1][1] == since
            joined.append((joined.pop()[0] if is_same else since, until))
        found[key] = tuple(joined)
    return found
