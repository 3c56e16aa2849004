"""The example fleet, and short ways to add to it."""

import datetime as dt

from django.conf import settings

from depots.access import Access
from depots.models import Level, Locomotive
from maintenance.planning.fleet import logbook
from maintenance.planning.fleet.importing import KINDS, Options, import_table
from maintenance.planning.fleet.status import standing_of
from maintenance.tabular import read_table

EXAMPLES = settings.EXAMPLES_DIR / "fleet"
AS_OF = dt.date(2026, 12, 1)
day = dt.date.fromisoformat


def load(depot, kind, source, **options):
    source = source.encode() if isinstance(source, str) else source
    table = read_table(source, known=KINDS[kind].synonyms)
    return import_table(Access.of_command(depot), KINDS[kind], table, Options(**options))


def load_examples(depot):
    for kind in KINDS:
        load(depot, kind, EXAMPLES / f"{kind}.csv")


class Engine:
    """One locomotive of a depot, with dates and levels given as text."""

    def __init__(self, depot, name):
        self.depot, self.locomotive = depot, Locomotive.objects.find(depot, name)
        self.pk = self.locomotive.pk

    def read(self, date, km):
        logbook.record_reading(Access.of_command(self.depot), self.locomotive, day(date), km)

    def repair(self, level, date, km=None):
        level = Level.objects.find(self.depot, level)
        return logbook.record_repair(
            Access.of_command(self.depot), self.locomotive, level, day(date), km
        )

    def swap(self, date, old_km, new_km=0, **more):
        logbook.replace_meter(
            Access.of_command(self.depot), self.locomotive, day(date), old_km, new_km, **more
        )

    def standing(self, as_of=AS_OF):
        return standing_of(Locomotive.objects.get(pk=self.pk), as_of)

    def due(self, level, as_of=AS_OF):
        return next(i.due for i in self.standing(as_of).items if i.due.rule.level == level)

    def readings(self):
        return list(self.locomotive.readings.order_by("date").values_list("km", flat=True))
