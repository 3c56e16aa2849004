"""Moving a locomotive to another depot.

The old depot keeps its own row, records and orders, marked as left. The new one gets a row of its
own with a copy of the logbook, and may read the records made up to the move.
"""

import datetime as dt
from contextlib import ExitStack
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.mileage import odometers
from depots.models import Depot, Level, Locomotive, LocomotiveModel, Move, Role, ServiceState
from depots.names import clean_name
from depots.roster import Roster
from depots.state_changes import Moves, require_past, require_standing, write_states
from depots.states import earlier_selves, timelines
from maintenance.planning.orders.figures import start_of
from maintenance.planning.roster.open_work import open_work
from maintenance.records.models import Record


def move_locomotive(
    access: Access, locomotive: Locomotive, there: Access, day: dt.date, name: str = ""
) -> Move:
    """`there` is the same user's access to the new depot, and `name` a new number for it there."""
    if there.depot.pk == access.depot.pk:
        raise Refusal(_("Choose another depot."))
    with ExitStack() as locks:
        # Always in the same order, or two opposite moves would wait for each other.
        for each in sorted((access, there), key=lambda each: each.depot.pk):
            locks.enter_context(each.writing(Role.ADMIN, *[locomotive] * (each is access)))
        require_standing(locomotive)
        require_past(access, day)
        require_past(there, day)
        locomotive.refresh_from_db()
        _require_free_to_go(locomotive, day)
        state = timelines(access.depot, locomotive)[locomotive.pk][-1].state
        earlier = earlier_selves([locomotive.pk]).get(locomotive.pk, {})
        returning = Locomotive.objects.filter(depot=there.depot, pk__in=list(earlier)).first()
        arrived = returning or _newcomer(there.depot, locomotive, name)
        arrived.condition = locomotive.condition
        arrived.save()
        _copy_logbook(there, locomotive, arrived)
        move = Move.objects.create(
            origin=locomotive, destination=arrived, date=day, is_newcomer=not returning
        )
        write_states(access, locomotive, {day: ServiceState.LEFT})
        if state == ServiceState.LEFT:
            state = ServiceState.IN_SERVICE
        write_states(there, arrived, {day: state})
        for each in (access, there):
            each.audit(gettext_noop("Moved a locomotive between depots"), move)
        there.depot.touch(only_added=True)
    return move


def earlier_records(locomotive: Locomotive) -> QuerySet[Record]:
    """What other depots recorded of it before it left them. They count in no figure here."""
    earlier = earlier_selves([locomotive.pk]).get(locomotive.pk, {})
    wanted = Q(pk__in=[])
    for key, depot in Locomotive.objects.filter(pk__in=list(earlier)).values_list("pk", "depot"):
        wanted |= Q(depot=depot, locomotive=key, date__lte=earlier[key])
    return Record.objects.filter(wanted)


def _require_free_to_go(locomotive: Locomotive, day: dt.date) -> None:
    depot = locomotive.depot
    if Moves(locomotive).is_elsewhere(dt.date.max):
        raise Refusal(_("%s has already moved to another depot.") % locomotive)
    work = open_work(locomotive)
    if work.orders:
        orders = ", ".join(map(str, work.orders))
        raise Refusal(_("Work orders do not move with it. First finish or cancel %s.") % orders)
    if work.stay:
        raise Refusal(_("%s is still in the shop. Release it first.") % locomotive)
    facts: list[Any] = [
        Record.objects.filter(depot=depot, locomotive=locomotive),
        *(locomotive.readings, locomotive.completed_repairs, locomotive.meter_changes),
        locomotive.state_changes,
    ]
    days = [rows.order_by("date").values_list("date", flat=True).last() for rows in facts]
    stays = locomotive.stays.filter(released_at__gte=start_of(depot, day))
    days += [stay.released_at.astimezone(depot.zone).date() for stay in stays if stay.released_at]
    if (latest := max(filter(None, days), default=day)) > day:
        raise Refusal(_("This depot has entries for it up to %s. It cannot move earlier.") % latest)


def _newcomer(depot: Depot, locomotive: Locomotive, name: str) -> Locomotive:
    name, model = clean_name(name) or locomotive.name, locomotive.model
    if (
        Locomotive.objects.find(depot, name)
        or Roster(depot).identify(name, model.name if model else "").pk
    ):
        raise Refusal(
            _("%(depot)s already has a locomotive “%(name)s”. Give this one another number there.")
            % {"depot": depot, "name": name}
        )
    newcomer = Locomotive(depot=depot, name=name)
    if model:
        known = LocomotiveModel.objects.find(depot, model.name)
        newcomer.model = known or LocomotiveModel.objects.create(
            depot=depot, name=model.name, usual_daily_km=model.usual_daily_km
        )
    return newcomer


def _copy_logbook(there: Access, source: Locomotive, target: Locomotive) -> None:
    """One that comes back keeps the entries that it has here, and gains the others."""

    @cache
    def level_named(name: str) -> Level | None:
        return Level.objects.obtain(there.depot, name)

    readings, repairs = source.readings.all(), source.completed_repairs.select_related("level")
    logbook: list[Any] = [readings, repairs, source.meter_changes.all()]
    for entries in logbook:
        copies = list(entries)
        for entry in copies:
            entry.pk, entry.locomotive = None, target
            if entries is repairs:
                entry.level = level_named(entry.level.name)
            if entries is repairs or entries is readings:
                entry.entered_by = there.user  # the old depot's people stay its own business
        entries.model.objects.bulk_create(copies, ignore_conflicts=True)
    meter = odometers(target.depot)[target.pk]
    km = [
        meter.lifetime(*each) for each in target.readings.order_by("date").values_list("date", "km")
    ]
    if km != sorted(km):
        raise Refusal(_("Its km in the two depots do not fit together. Correct them first."))
