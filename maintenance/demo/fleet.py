"""Simulated rules, mileage and past repairs for a demo depot that has locomotives and records."""

import datetime as dt
from typing import NamedTuple

import numpy as np
from django.db.models import Count
from django.utils import translation

from depots.access import Access
from depots.models import Locomotive, LocomotiveModel, MeterChange
from maintenance.planning.fleet.lines import Entry
from maintenance.planning.fleet.logbook import save_entries
from maintenance.planning.fleet.models import ChecklistItem, Rule
from maintenance.planning.fleet.rulebook import add_examples, save_rule
from maintenance.records.selection import select

DAYS_READ = 3 * 365
# The example distances suit a locomotive that runs this far a day; slower models get shorter ones.
EXAMPLE_DAILY_KM = 750
# By rank: how many components the checklist has, and the hours for each.
CHECKLISTS = {1: (5, 1.5), 2: (8, 2), 3: (12, 2.5), 4: (16, 4), 5: (30, 8), 6: (30, 12)}
# A higher level is done early if its limit would come before the next visit is nearly due.
BROUGHT_FORWARD_DAYS = 55
OVERDUE, TRANSFERRED, STALE = 3, 2, 4


class Visit(NamedTuple):
    rule: Rule
    day: int  # counted back from today, so negative
    limit: int


def load_demo(access: Access, language: str) -> None:
    random = np.random.default_rng(2)
    depot = access.depot
    today = depot.today()
    with translation.override(language), depot.writing():
        rules = {model.pk: _add_rules(access, model) for model in LocomotiveModel.objects.of(depot)}
        fleet = list(Locomotive.objects.active(depot).exclude(model=None).select_related("model"))
        entries, overdue = [], 0
        for place, index in enumerate(random.permutation(len(fleet))):
            locomotive = fleet[index]
            km = _lifetime_km(locomotive, random)
            visits = _visits(rules[locomotive.model_id or 0], km, today, random)
            first, last = -DAYS_READ, -1
            if place < TRANSFERRED:
                # It came from another depot, whose papers for the heavy repairs have not followed.
                visits = [each for each in visits if each.rule.rank <= 3][-4:]
            elif place < TRANSFERRED + STALE:
                last = -int(random.integers(9, 20))
            elif place == TRANSFERRED + STALE:
                km = _replace_meter(locomotive, km, today)
            elif overdue < OVERDUE and -12 < visits[-1].limit < -1 and visits[-1].rule.rank <= 2:
                visits, overdue = visits[:-1], overdue + 1
            entries += [
                Entry(0, locomotive.pk, today + dt.timedelta(day), km[day], level)
                for day, level in [
                    *((day, None) for day in range(first, last + 1)),
                    *((each.day, each.rule.level_id) for each in visits if each.day <= last),
                ]
            ]
        save_entries(access, entries)


def _add_rules(access: Access, model: LocomotiveModel) -> list[Rule]:
    """The checklists take the components that fail most, with the crews that repair them."""
    faults = (
        select(access.depot, {"model": model.pk, "fault": True})
        .exclude(team=None)
        .exclude(component=None)
    )
    paths = faults.values("component_id", "team_id", "subgroup_id").annotate(faults=Count("pk"))
    busiest = list(
        paths.order_by("-faults", "component_id").values_list("component", "team", "subgroup")
    )
    rules = add_examples(access, model, "c1-c6")
    for rule in rules:
        count, hours = CHECKLISTS[rule.rank]
        scale = min(round(model.usual_daily_km / EXAMPLE_DAILY_KM, 1), 1)
        rule.km = int(round((rule.km or 0) * scale, -3))
        checklist = [
            ChecklistItem(component_id=component, team_id=team, subgroup_id=subgroup, hours=hours)
            for component, team, subgroup in busiest[:count]
        ]
        save_rule(access, rule, checklist)
    return rules


def _lifetime_km(locomotive: Locomotive, random: np.random.Generator) -> list[int]:
    """One figure for each day since its last overhaul, ending yesterday."""
    assert locomotive.model
    days = int(random.integers(DAYS_READ, 7 * 365))
    pace = locomotive.model.usual_daily_km * random.uniform(0.8, 1.25)
    daily = pace * random.uniform(0.6, 1.6, days) * (random.random(days) > 0.09)
    return (random.integers(0, 900_000) + daily.cumsum()).astype(int).tolist()


def _visits(
    rules: list[Rule], km: list[int], today: dt.date, random: np.random.Generator
) -> list[Visit]:
    """A well-run history: each repair comes a few days before the first limit."""
    pace = (km[-1] - km[0]) / len(km)
    distances = np.array(km)

    def limit(rule: Rule, since: int) -> int:
        by_time = rule.limits().time_limit(today + dt.timedelta(since)) or dt.date.max
        due_km = km[since] + (rule.km or 0)
        by_km = int(distances.searchsorted(due_km)) - len(km) + max(due_km - km[-1], 0) / pace
        return min((by_time - today).days, int(by_km))

    visits = [Visit(rules[-1], -len(km), -len(km))]
    limits = [limit(rule, -len(km)) for rule in rules]
    while (day := min(limits) - int(random.integers(1, 7))) < -1:
        top = max(at for at, each in enumerate(limits) if each < day + BROUGHT_FORWARD_DAYS)
        visits.append(Visit(rules[top], day, min(limits)))
        limits[: top + 1] = [limit(rule, day) for rule in rules[: top + 1]]
    return visits


def _replace_meter(locomotive: Locomotive, km: list[int], today: dt.date) -> list[int]:
    day = -200
    MeterChange.objects.create(
        locomotive=locomotive, date=today + dt.timedelta(day), old_km=km[day]
    )
    return km[:day] + [each - km[day] for each in km[day:]]
