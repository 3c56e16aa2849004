"""Simulated states: a few locomotives that stand by, are away or have gone."""

import datetime as dt

from django.utils.translation import gettext as _

from depots.access import Access
from depots.models import Locomotive, ServiceState
from depots.state_changes import save_state
from maintenance.planning.fleet.models import Rule
from maintenance.planning.fleet.rulebook import save_rule
from maintenance.planning.fleet.status import standings
from maintenance.planning.orders.figures import open_orders
from maintenance.records.models import Record
from maintenance.scheduling.due import Status

PAUSE_DAYS = 30


def load_demo(access: Access) -> None:
    """One that is away has no record, repair or reading from that day on."""
    depot, today = access.depot, access.depot.today()
    for rule in Rule.objects.filter(depot=depot):
        rule.pause_days = PAUSE_DAYS
        save_rule(access, rule)
    busy = {order.locomotive_id for order in open_orders(depot)}
    calm = [
        each.locomotive
        for each in standings(depot)
        if each.locomotive.pk not in busy and not each.stale
        if each.dues and all(due.status is Status.OK for due in each.dues)
    ]
    last_days = {locomotive: _last_work(locomotive) for locomotive in calm}
    states = [
        (ServiceState.STORED, _("Not needed in this timetable")),
        (ServiceState.AT_WORKS, _("Collision damage")),
        (ServiceState.LEASED, _("To a port railway")),
        (ServiceState.LEFT, _("Scrapped")),
        (ServiceState.RESERVE, ""),
        (ServiceState.RESERVE, ""),
    ]
    idle_first = sorted(calm, key=last_days.__getitem__)
    for locomotive, (state, note) in zip(idle_first, states, strict=False):
        day = min(last_days[locomotive] + dt.timedelta(1), today)
        if state == ServiceState.RESERVE:
            day = today
        locomotive.readings.filter(date__gte=day).delete()
        save_state(access, locomotive, day, state, note)


def _last_work(locomotive: Locomotive) -> dt.date:
    records = Record.objects.filter(depot=locomotive.depot_id, locomotive=locomotive)
    days = [
        rows.order_by("date").values_list("date", flat=True).last()
        for rows in (records, locomotive.completed_repairs.all())
    ]
    return max(day for day in days if day)
