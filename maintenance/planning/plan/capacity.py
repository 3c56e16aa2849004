"""What the shop can do in a day, and on which days."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from django.utils.dates import WEEKDAYS
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from depots.access import Access
from depots.audit import changed
from depots.errors import Refusal
from depots.models import Depot, Role, Team
from maintenance.forecasts.expected import team_loads
from maintenance.planning.plan.models import ShopCapacity, SpecialDays, TeamHours
from maintenance.scheduling.plan.problem import Calendar, Shop

LONGEST_BREAK = 366  # days
USUAL_FAULT_HOURS = 2  # until the depot's records have labour hours
FORECAST_DAYS = 30


def each_day(first: dt.date, last: dt.date) -> list[dt.date]:
    return [first + dt.timedelta(n) for n in range((last - first).days + 1)]


def shop_of(depot: Depot, fault_hours: Mapping[str, float]) -> Shop | None:
    """None until the capacity is set. Teams go by their ids, as text.

    `fault_hours` is held back from each team that has no reserve of its own.
    """
    capacity = ShopCapacity.objects.filter(depot=depot).first()
    if capacity is None:
        return None
    hours: dict[str, float] = defaultdict(float)
    own_reserve: dict[str, float] = defaultdict(float)
    for row in TeamHours.objects.filter(depot=depot).order_by("team__key"):
        hours[str(row.team_id)] += row.hours
        if row.reserve is not None:
            own_reserve[str(row.team_id)] += row.reserve
    special: dict[bool, set[dt.date]] = {True: set(), False: set()}
    for days in SpecialDays.objects.filter(depot=depot):
        special[days.working].update(each_day(days.first, days.last))
    calendar = Calendar(
        frozenset(capacity.weekdays), frozenset(special[False]), frozenset(special[True])
    )
    return Shop(capacity.bays, dict(hours), {**fault_hours, **own_reserve}, calendar)


def expected_fault_hours(depot: Depot, days_a_week: int) -> dict[str, float]:
    """What each team's unplanned faults are expected to take of a working day."""
    working_days = FORECAST_DAYS * days_a_week / 7
    return {
        str(team): round(
            (load.expected * USUAL_FAULT_HOURS if load.hours is None else load.hours)
            / working_days,
            1,
        )
        for team, load in team_loads(depot, FORECAST_DAYS).items()
        if team
    }


def team_names(depot: Depot) -> dict[str, str]:
    return {
        str(pk): name for pk, name in Team.objects.filter(depot=depot).values_list("pk", "name")
    }


def set_capacity(
    access: Access,
    bays: int,
    weekdays: Collection[int],
    teams: Mapping[Team, tuple[float, float | None]],
) -> None:
    """`teams` has each limited team's hours a day, and its reserve or None to follow history."""
    if not weekdays:
        raise Refusal(_("Choose at least one working day."))
    for team, (hours, reserve) in teams.items():
        if reserve is not None and reserve > hours:
            raise Refusal(_("%(team)s cannot hold back more hours than it has.") % {"team": team})
    depot = access.depot
    with access.writing(Role.DISPATCHER, *teams):
        before = _capacity_facts(depot)
        ShopCapacity.objects.update_or_create(
            depot=depot, defaults={"bays": bays, "weekdays": sorted(weekdays)}
        )
        TeamHours.objects.filter(depot=depot).delete()
        TeamHours.objects.bulk_create(
            TeamHours(depot=depot, team=team, hours=hours, reserve=reserve)
            for team, (hours, reserve) in teams.items()
        )
        change = changed("", before, _capacity_facts(depot))
        access.audit(gettext_noop("Set the shop's capacity"), change)


def _capacity_facts(depot: Depot) -> dict[Any, Any] | None:
    if (shop := shop_of(depot, {})) is None:
        return None
    names = team_names(depot)
    of_teams = (
        (gettext_lazy("Hours"), shop.team_hours),
        (gettext_lazy("Own reserve"), shop.reserve_hours),
    )
    return {
        gettext_lazy("Bays"): shop.bays,
        gettext_lazy("Working days"): [WEEKDAYS[day] for day in sorted(shop.calendar.weekdays)],
        **{
            format_lazy("{} · {}", names[team], label): value
            for label, values in of_teams
            for team, value in values.items()
        },
    }


def _day_facts(days: SpecialDays | None) -> dict[Any, Any]:
    if days is None:
        return {}
    kind = gettext_lazy("Extra working day") if days.working else gettext_lazy("Holiday")
    return {gettext_lazy("Kind of day"): kind, gettext_lazy("Note"): days.note or None}


def add_special_days(
    access: Access, first: dt.date, last: dt.date, working: bool, note: str = ""
) -> SpecialDays:
    if last < access.depot.today():
        raise Refusal(_("Those days have passed."))
    if last < first:
        raise Refusal(_("The last day is before the first."))
    if (last - first).days >= LONGEST_BREAK:
        raise Refusal(_("Enter at most a year at a time."))
    with access.writing(Role.DISPATCHER):
        before = SpecialDays.objects.filter(depot=access.depot, first=first, last=last).first()
        days, _added = SpecialDays.objects.update_or_create(
            depot=access.depot, first=first, last=last, defaults={"working": working, "note": note}
        )
        change = changed(days, _day_facts(before), _day_facts(days))
        access.audit(gettext_noop("Changed the shop's calendar"), change)
    return days


def remove_special_days(access: Access, days: SpecialDays) -> None:
    with access.writing(Role.DISPATCHER, days):
        days.delete()
        access.audit(
            gettext_noop("Changed the shop's calendar"), changed(days, _day_facts(days), {})
        )
