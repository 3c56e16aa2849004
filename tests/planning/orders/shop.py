"""A small depot with people, rules and a locomotive, and short ways through the flow."""

import datetime as dt

from depots.access import Access, access_to
from depots.models import Component, Level, Locomotive, LocomotiveModel, Role, Subgroup, Team
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.fleet.models import ChecklistItem, Rule
from maintenance.planning.fleet.status import standing_of
from maintenance.planning.orders import services
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.records.models import Record
from tests.factories import make_member


def fresh(order):
    return WorkOrder.objects.get(pk=order.pk)


class Shop:
    def __init__(self, depot):
        self.depot, self.today = depot, depot.today()
        self.diesel, self.running_gear = (Team.objects.obtain(depot, n) for n in ("柴组装", "台车"))
        self.bottom = Subgroup.objects.obtain(depot, "底部组", team=self.diesel)
        self.left = Subgroup.objects.obtain(depot, "左侧组", team=self.diesel)
        self.fitters = Subgroup.objects.obtain(depot, "分解组装组", team=self.running_gear)
        self.engine, self.bogie, self.horn = (
            Component.objects.obtain(depot, name) for name in ("柴油机", "转向架", "<i>风笛</i>")
        )
        self.dispatcher = self.member("li", Role.DISPATCHER)
        self.foreman = self.member("wang", Role.STAFF, foreman_of=self.diesel)
        self.other_foreman = self.member("zhao", Role.STAFF, foreman_of=self.running_gear)
        self.worker = self.member("chen", Role.STAFF)
        self.inspector = self.member("liu", Role.STAFF)

        self.model = LocomotiveModel.objects.obtain(depot, "HXN5B")
        self.locomotive = Locomotive.objects.create(
            depot=depot, name="HXN5B-0001", model=self.model
        )
        self.c1, self.c2, self.c3 = (self.rule(rank) for rank in (1, 2, 3))
        long_ago = self.day(-80)
        record_repair(Access.of_command(depot), self.locomotive, self.c3, long_ago, 100_000)
        record_reading(Access.of_command(depot), self.locomotive, self.today, 168_000)

    def day(self, offset):
        return self.today + dt.timedelta(offset)

    def at(self, offset, hour):
        return dt.datetime.combine(self.day(offset), dt.time(hour), self.depot.zone)

    def another_locomotive(self, name="HXN5B-0002"):
        other = Locomotive.objects.create(depot=self.depot, name=name, model=self.model)
        record_repair(Access.of_command(self.depot), other, self.c3, self.day(-100), 200_000)
        record_reading(Access.of_command(self.depot), other, self.today, 275_000)
        return other

    def limits(self, locomotive=None):
        items = standing_of(Locomotive.objects.get(pk=(locomotive or self.locomotive).pk)).items
        return [(item.due.due_km, item.due.due_date) for item in items]

    def member(self, name, role, **extra):
        return access_to(self.depot.pk, make_member(self.depot, name, role, **extra), role)

    def rule(self, rank):
        level = Level.objects.obtain(self.depot, f"C{rank}")
        rule = Rule.objects.create(
            depot=self.depot,
            model=self.model,
            level=level,
            rank=rank,
            km=70_000 * rank,
            days=90 * rank,
        )
        for component, subgroup in [(self.engine, self.bottom), (self.bogie, self.fitters)]:
            ChecklistItem.objects.create(
                rule=rule, component=component, team=subgroup.team, subgroup=subgroup, hours=4
            )
        return level

    def records(self, **filters):
        return Record.objects.filter(depot=self.depot, **filters)

    def raised(self, description="漏油", **options):
        options.setdefault("component", self.engine)
        return services.raise_order(self.worker, self.locomotive, description, **options)

    def assigned(self, **options):
        return services.assign_team(self.dispatcher, self.raised(**options), self.diesel)

    def working(self, **options):
        return services.assign_subgroup(self.foreman, self.assigned(**options), self.bottom)

    def closed(self, **options):
        return services.close(self.worker, self.working(**options), Outcome(True, "换垫", 2))

    def planned(self, level=None, days_ahead=0):
        return services.schedule_repair(
            self.dispatcher, self.locomotive, level or self.c2, self.day(days_ahead)
        )

    def in_shop(self, level=None):
        return services.bring_in(self.dispatcher, self.planned(level))

    def close_all(self, repair):
        """Deferred defects are repaired, and nothing else is found."""
        outcomes = {
            task.pk: Outcome(True, "换垫") if task.origin else Outcome(False)
            for task in repair.checklist()
            if not task.is_closed
        }
        return services.close_tasks(self.worker, fresh(repair), outcomes)

    def accepted_repair(self, level=None):
        return services.accept(self.inspector, self.close_all(self.in_shop(level)))
