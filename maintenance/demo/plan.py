"""A capacity that suits the demo's simulated fleet, and a plan within it."""

import datetime as dt
import math
from collections import Counter
from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _

from depots.access import Access
from depots.models import Team
from maintenance.planning.plan import capacity, services
from maintenance.planning.plan.load import BAYS, Load
from maintenance.planning.plan.situation import Situation

DAYS, SECONDS = 60, 3
BUSY = 0.75  # the share of the shop that the work falling due would fill
WEEKDAYS = range(6)
SHIFT_HOURS = 4  # team hours are rounded up to this


def load_demo(access: Access, language: str) -> None:
    """Call it after the rules, the mileage and the work orders are loaded."""
    with translation.override(language):
        holiday = access.depot.today() + dt.timedelta(24)
        last = holiday + dt.timedelta(2)
        capacity.add_special_days(access, holiday, last, False, _("Simulated holiday"))
        _size_the_shop(access)
        plan = services.make_plan(access, DAYS, seconds=SECONDS)
        proposed = [each for each in services.repairs_of(plan) if not each.is_fixed]
        for repair in proposed[4:5]:
            services.pin(access, repair.pk, repair.start)


def _size_the_shop(access: Access) -> None:
    from maintenance.scheduling.plan.solver import solve_greedily

    depot = access.depot
    capacity.set_capacity(access, 1000, WEEKDAYS, {})
    situation = Situation(depot, {})
    unlimited, _orders = situation.problem(DAYS, [])
    offered = BUSY * DAYS * len(WEEKDAYS) / 7
    bays = 0.0
    average: Counter[str] = Counter()
    largest: Counter[str] = Counter()
    for visit in solve_greedily(replace(unlimited, fixed=())).visits:
        bays += visit.work.days / offered
        average.update({team: hours / offered for team, hours in visit.work.hours.items()})
    for work in situation.works.values():
        largest |= Counter({team: hours / work.days for team, hours in work.hours.items()})

    # What is already ordered must fit too.
    ordered = Load(situation.shop, [])
    for each in unlimited.fixed:
        ordered.add(each.work, each.start)
    reserve = capacity.expected_fault_hours(depot, len(WEEKDAYS))
    teams: dict[Team, tuple[float, None]] = {}
    for team in Team.objects.active(depot):
        key = str(team.pk)
        hours = max(average[key], largest[key], ordered.peak(key), 1) + reserve.get(key, 0)
        teams[team] = math.ceil(hours / SHIFT_HOURS) * SHIFT_HOURS, None
    capacity.set_capacity(access, math.ceil(max(bays, ordered.peak(BAYS), 2)), WEEKDAYS, teams)
