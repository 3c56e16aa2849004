"""The example fleet, and short ways to add to it."""

import datetime as dt
import secrets
from typing import Any, NamedTuple

from django.conf import settings

from depots.access import Access
from depots.models import Level, Locomotive
from maintenance.imports.choices import Choices, Decisions
from maintenance.imports.kinds import KINDS
from maintenance.imports.services import accept
from maintenance.imports.source import read_source
from maintenance.planning.fleet import logbook
from maintenance.planning.fleet.status import standing_of

EXAMPLES = settings.EXAMPLES_DIR / "fleet"
TABLES = ("rules", "locomotives", "repairs", "mileage")
AS_OF = dt.date(2026, 12, 1)
day = dt.date.fromisoformat


class Loaded(NamedTuple):
    tally: tuple
    notes: list
    batch: Any


def load(depot, kind, source, changes="", skip_bad_rows=False, **options):
    data = source.encode() if isinstance(source, str) else source
    data = data if isinstance(data, bytes) else data.read_bytes()
    read = read_source(depot, KINDS[kind], data, secrets.token_hex(4), Choices(options=options))
    decisions = Decisions(skip_bad_rows, changes)
    batch, report = accept(Access.of_command(depot), read.kind(read), decisions)
    return Loaded((batch.added, batch.updated, batch.already_stored), read.all_notes(report), batch)


def load_examples(depot):
    for kind in TABLES:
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
