"""What is wrong in a depot today, as unsaved alerts. Nothing here writes.

A finder that is told which of its causes are open lets those go only once they are clearly gone,
so that a figure which hovers at its limit does not raise an alert day after day.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator

from depots.models import Depot, Locomotive
from maintenance.alerts.models import WHOLE_FLEET, Alert, AlertKind
from maintenance.alerts.repeats import repeats
from maintenance.forecasts.rising import rising_paths
from maintenance.planning.due.pressing import pressing_limits
from maintenance.planning.fleet.status import Standing, standings
from maintenance.planning.orders import figures
from maintenance.planning.plan import capacity
from maintenance.records.counts import names_of
from maintenance.records.snapshot import snapshot_of

FLEET_STALE_FROM, FLEET_STALE_UNTIL = 6, 3
CAPACITY_CLEARS_AT = 0.9


def find_causes(depot: Depot) -> list[Alert]:
    today, fleet = depot.today(), [each for each in standings(depot) if each.is_present]
    already: dict[int, dict[str, Alert]] = defaultdict(dict)
    for alert in Alert.objects.open().filter(depot=depot):
        already[alert.kind][alert.cause] = alert
    found = [
        *_limits(depot, fleet),
        *_rising_paths(depot, already[AlertKind.RISING]),
        *_teams_over_capacity(depot, today, already[AlertKind.CAPACITY]),
        *_repeat_faults(
            depot, today, [each.locomotive for each in fleet], already[AlertKind.REPEAT]
        ),
        *_stale_mileage(fleet, already[AlertKind.STALE]),
    ]
    for alert in found:
        alert.depot = depot
    return found


def _cause(*ids: int | None) -> str:
    return ",".join(str(pk or 0) for pk in ids)


def _iso(day: dt.date | None) -> str | None:
    return day.isoformat() if day else None


def _limits(depot: Depot, fleet: list[Standing]) -> Iterator[Alert]:
    for pressing in pressing_limits(depot, fleet):
        if pressing.is_seen_to:
            continue
        item, due, passed = pressing.item, pressing.item.due, pressing.is_overdue
        expected = (due.expected_date or dt.date.max).toordinal()
        yield Alert(
            kind=AlertKind.OVERDUE if passed else AlertKind.NEAR,
            cause=_cause(item.locomotive.pk, item.rule.level_id),
            locomotive=item.locomotive,
            weight=round(item.priority.w or 0, 2) if passed else -expected,
            evidence={
                "locomotive": item.locomotive.name,
                "level": due.rule.level,
                "km_left": due.km_left,
                "days_left": due.days_left,
                "due_date": _iso(due.due_date),
                "expected_date": _iso(due.expected_date),
            },
        )


def _rising_paths(depot: Depot, already: dict[str, Alert]) -> Iterator[Alert]:
    open_keys = [tuple(step[1] for step in each.evidence["steps"]) for each in already.values()]
    for path in rising_paths(depot, open_keys):
        rise = path.rise
        yield Alert(
            kind=AlertKind.RISING,
            cause=",".join(f"{attribute}={pk or 0}" for attribute, pk in path.ids.items()),
            team_id=path.ids.get("team"),
            weight=round(rise.faults - rise.usual, 1),
            evidence={
                # A list, because PostgreSQL does not keep the order of an object's keys.
                "steps": [[name, pk, path.names[name]] for name, pk in path.ids.items()],
                "from": _iso(path.selection["from"]),
                "to": _iso(path.as_of),
                "days": rise.days,
                "faults": rise.faults,
                "usual": round(rise.usual, 1),
                "baseline_days": rise.baseline_days,
                "baseline_faults": rise.baseline_faults,
                "chance": float(f"{rise.chance:.1g}"),
            },
        )


def _repeat_faults(
    depot: Depot, today: dt.date, fleet: list[Locomotive], already: dict[str, Alert]
) -> Iterator[Alert]:
    names = {locomotive.pk: locomotive.name for locomotive in fleet}
    pairs = {(each.locomotive_id, each.evidence["component_id"]) for each in already.values()}
    found = repeats(snapshot_of(depot), today, names, pairs)
    components = names_of("component", (repeat.component for repeat in found))
    for repeat in found:
        yield Alert(
            kind=AlertKind.REPEAT,
            cause=_cause(repeat.locomotive, repeat.component),
            locomotive_id=repeat.locomotive,
            team_id=repeat.team,
            weight=repeat.days_with_fault,
            stage=repeat.last.toordinal(),
            evidence={
                "locomotive": names[repeat.locomotive],
                "component": components.get(repeat.component, ""),
                "component_id": repeat.component,
                "from": _iso(repeat.first),
                "to": _iso(repeat.last),
                "days_with_fault": repeat.days_with_fault,
                "chance": float(f"{repeat.chance:.1g}"),
            },
        )


def _stale_mileage(fleet: list[Standing], already: dict[str, Alert]) -> Iterator[Alert]:
    stale = [(each.mileage.day, each.locomotive) for each in fleet if each.mileage and each.stale]
    stale.sort(key=lambda pair: pair[0])
    if len(stale) >= (FLEET_STALE_UNTIL if WHOLE_FLEET in already else FLEET_STALE_FROM):
        yield Alert(
            kind=AlertKind.STALE,
            cause=WHOLE_FLEET,
            stage=len(stale).bit_length(),
            evidence={
                "locomotives": len(stale),
                "locomotive": stale[0][1].name,
                "read_on": _iso(stale[0][0]),
            },
        )
        return
    for day, locomotive in stale:
        yield Alert(
            kind=AlertKind.STALE,
            cause=_cause(locomotive.pk),
            locomotive=locomotive,
            weight=-day.toordinal(),
            evidence={"locomotives": 1, "locomotive": locomotive.name, "read_on": _iso(day)},
        )


def _teams_over_capacity(
    depot: Depot, today: dt.date, already: dict[str, Alert]
) -> Iterator[Alert]:
    """Forecast faults plus the scheduled repairs already ordered, against the team's hours."""
    shop = capacity.shop_of(depot, {})
    if shop is None or not shop.team_hours:
        return
    days, days_a_week = capacity.FORECAST_DAYS, len(shop.calendar.weekdays)
    last = today + dt.timedelta(days - 1)
    working_days = sum(map(shop.calendar.works_on, capacity.each_day(today, last)))
    daily_fault_hours = capacity.expected_fault_hours(depot, days_a_week)
    hours_left = figures.hours_left(depot)
    ordered: Counter[int] = Counter()
    coming = figures.open_orders(depot).scheduled().exclude(started_on=None, planned_date__gt=last)
    for order in coming.values_list("pk", flat=True):
        ordered.update(hours_left.get(order, {}))
    names = capacity.team_names(depot)
    for team, daily_hours in shop.team_hours.items():
        faults = daily_fault_hours.get(team, 0) * days * days_a_week / 7
        needed, available = faults + ordered[int(team)], daily_hours * working_days
        if needed > available * (CAPACITY_CLEARS_AT if team in already else 1):
            yield Alert(
                kind=AlertKind.CAPACITY,
                cause=team,
                team_id=int(team),
                weight=round(needed - available),
                evidence={
                    "team": names[team],
                    "days": days,
                    "fault_hours": round(faults),
                    "ordered_hours": round(ordered[int(team)]),
                    "available_hours": round(available),
                },
            )
