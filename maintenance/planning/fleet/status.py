"""Where a depot's locomotives stand against their rules, with W."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from depots import mileage
from depots.mileage import Odometer
from depots.models import Depot, Locomotive, LocomotiveModel, ServiceState
from depots.states import ALWAYS_IN_SERVICE, PRESENT, Spell, spell_on, stored_spells, timelines
from depots.toolkit.cache import cache
from maintenance.planning.fleet.fault_rates import dynamic_factors
from maintenance.planning.fleet.history import History
from maintenance.planning.fleet.models import DueSettings, Rule
from maintenance.scheduling import due, priority
from maintenance.scheduling.due import Status

# A depot that starts mid-life has many unknown heavy repairs, which must not bury next week's work.
URGENCY = {Status.OVERDUE: 0, Status.SOON: 1, Status.UNKNOWN: 2, Status.OK: 3}


@dataclass(slots=True)
class Standing:
    """One locomotive. `mileage` is in lifetime km; `odometer` turns them into what it shows."""

    locomotive: Locomotive
    mileage: due.Mileage | None
    odometer: Odometer
    stale: bool
    rules: Sequence[Rule] = ()  # by rank; `dues` and `priorities` have one for each
    dues: Sequence[due.Due] = ()
    priorities: Sequence[priority.Priority] = ()
    spell: Spell = ALWAYS_IN_SERVICE[0]

    @property
    def state(self) -> str:
        return self.spell.state

    @property
    def is_present(self) -> bool:
        """In service or in reserve. Only then is it planned and alerted."""
        return self.spell.state in PRESENT

    @property
    def has_left(self) -> bool:
        return self.spell.state == ServiceState.LEFT

    @property
    def items(self) -> list["DueItem"]:
        # Not stored: items point back here, and a fleet of cycles keeps the garbage collector busy.
        return list(map(DueItem, repeat(self), self.rules, self.dues, self.priorities))

    @property
    def needs_reading(self) -> bool:
        return self.is_present and (self.stale or self.mileage is None)

    @property
    def meter_km(self) -> int | None:
        return self.odometer.shown(self.mileage.day, self.mileage.km) if self.mileage else None


class DueItem(NamedTuple):
    """One level of one locomotive."""

    standing: Standing
    rule: Rule
    due: due.Due
    priority: priority.Priority

    @property
    def locomotive(self) -> Locomotive:
        return self.standing.locomotive

    def is_reset_by(self, level_id: int | None) -> bool:
        """Whether a repair of that level would reset this one."""
        rules = self.standing.rules
        return any(rule.level_id == level_id and rule.rank >= self.rule.rank for rule in rules)

    def urgency(self) -> tuple[int, float]:
        return URGENCY[self.due.status], -(self.priority.w or 0)

    def summary(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        limits, run = self.due, self.standing.mileage
        return {
            "locomotive": self.locomotive.name,
            "model": self.rule.model.name,
            "level": limits.rule.level,
            "status": limits.status,
            "state": self.standing.state,
            "due_km": limits.due_km,
            "due_date": limits.due_date,
            "expected_date": limits.expected_date,
            "km_left": limits.km_left,
            "days_left": limits.days_left,
            "days_paused": limits.days_paused,
            "binds": limits.binds,
            **self.priority._asdict(),
            "km": run and run.km,
            "read_on": run and run.day,
            "daily_km": run and run.daily_km,
            "assumed": bool(run and run.assumed),
            "stale": self.standing.stale,
        }


def due_items(depot: Depot, as_of: dt.date | None = None) -> list[DueItem]:
    """Each level of all that have not left: overdue, soon, unknown, then the rest, each by W."""
    return by_urgency(standings(depot, as_of))


def by_urgency(fleet: list[Standing]) -> list[DueItem]:
    items = [item for standing in fleet for item in standing.items]
    return sorted(items, key=DueItem.urgency)


def leading_item(items: Sequence[DueItem]) -> DueItem:
    """Of one locomotive's levels: the highest overdue, which resets the rest, else the nearest."""

    def order(item: DueItem) -> tuple[int, dt.date, int]:
        status, day = item.due.status, item.due.expected_date or dt.date.max
        return URGENCY[status], dt.date.min if status is Status.OVERDUE else day, -item.rule.rank

    return min(items, key=order)


def standing_of(locomotive: Locomotive, as_of: dt.date | None = None) -> Standing:
    return standings(locomotive.depot, as_of, only=locomotive)[0]


def standings(
    depot: Depot,
    as_of: dt.date | None = None,
    *,
    only: Locomotive | None = None,
    with_limits: bool = True,
    left_too: bool = False,
) -> list[Standing]:
    """Those that have not left, by name, from what had happened by `as_of` (or else today)."""
    today = as_of or depot.today()
    settings = DueSettings.of(depot)
    weights = settings.weights()
    models = {model.pk: model for model in LocomotiveModel.objects.filter(depot=depot)}
    rules = defaultdict(list)
    for rule in Rule.objects.filter(depot=depot).select_related("level"):
        rule.model = models[rule.model_id]
        rules[rule.model_id].append(rule)
    limits = {key: [rule.limits() for rule in each] for key, each in rules.items()}
    # By locomotive: its last answer beside all that the answer rests on, so it is never stale.
    assessed: dict[int, Any] = cache.remember((depot.pk, "dues"), dict)
    spells, is_past = timelines(depot, only), today < depot.today()
    stored = stored_spells(spells)
    chosen = Locomotive.objects.filter(pk=only.pk) if only else Locomotive.objects.of(depot)
    current = {each.pk: _spell_of(each, spells[each.pk], today, is_past) for each in chosen}
    locomotives = [
        each for each in chosen if only or left_too or current[each.pk].state != ServiceState.LEFT
    ]
    meters = mileage.odometers(depot)
    history = History([each.pk for each in locomotives], meters, today)
    ruled = {each.pk: each.model_id or 0 for each in locomotives if each.model_id in rules}
    repairs = history.latest_repairs(ruled) if with_limits else {}
    factors = dynamic_factors(depot, today, weights) if repairs else {}

    fleet = []
    for locomotive in locomotives:
        key, model = locomotive.pk, models.get(locomotive.model_id or 0)
        locomotive.model = model
        run = due.with_usual_pace(history.mileage(key), model.usual_daily_km if model else None)
        stale = run is not None and (today - run.day).days > settings.stale_days
        fleet.append(standing := Standing(locomotive, run, meters[key], stale, spell=current[key]))
        if model is None or key not in repairs:
            continue
        x = priority.basic_factor(locomotive.condition, locomotive.route, weights)
        z = factors.get(key, 0.5)
        facts = limits[model.pk], repairs[key], run, today, settings.soon_days, stored.get(key, ())
        known, dues = assessed.get(key, (None, []))
        if known != facts:
            dues = due.assess(*facts)
            assessed[key] = facts, dues
        standing.rules, standing.dues = rules[model.pk], dues
        standing.priorities = [priority.priority(x, each.share_used, z, weights) for each in dues]
    return fleet


def _spell_of(
    locomotive: Locomotive, spells: Sequence[Spell], day: dt.date, is_past: bool
) -> Spell:
    if locomotive.is_active or is_past:
        return spell_on(spells, day)
    # An upgrade dates the leaving of one that was read today from tomorrow.
    return spells[-1]._replace(state=ServiceState.LEFT.value)
