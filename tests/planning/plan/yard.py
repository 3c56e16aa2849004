"""A one-bay shop that works every day, and locomotives that fall due when a test says."""

from depots.access import Access
from depots.models import Locomotive
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.plan import capacity, services
from tests.planning.orders.shop import Shop


class Yard(Shop):
    """Shop's own locomotive is due for C1 in two days. Each level takes two teams 4 hours each."""

    def __init__(self, depot):
        super().__init__(depot)
        self.set_capacity()

    def set_capacity(self, bays=1, weekdays=range(7), hours=8, reserve=None):
        capacity.set_capacity(
            Access.of_command(self.depot), bays, weekdays, {self.diesel: (hours, reserve)}
        )

    def due_in(self, name, days, daily_km=100):
        """A locomotive whose C1 reaches its 90 days then."""
        locomotive = Locomotive.objects.create(depot=self.depot, name=name, model=self.model)
        record_repair(Access.of_command(self.depot), locomotive, self.c3, self.day(days - 90), 0)
        record_reading(
            Access.of_command(self.depot), locomotive, self.today, (90 - days) * daily_km
        )
        return locomotive

    def solve(self, days=30):
        return services.make_plan(self.dispatcher, days)

    def repairs(self):
        return services.repairs_of(services.plan_of(self.depot))

    def repair(self, name):
        return next(each for each in self.repairs() if each.locomotive.name == name)

    def days(self):
        return {each.locomotive.name: (each.start - self.today).days for each in self.repairs()}
