"""The table of mileage: meter totals, or the km run on each day."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Role
from depots.toolkit.commands import iso_date
from depots.toolkit.fields import DayField
from depots.toolkit.jobs import Progress
from maintenance.imports.choices import Choices, Decisions, Option, one_of
from maintenance.imports.journal import Journal
from maintenance.imports.locomotives import Fleet
from maintenance.imports.models import Batch
from maintenance.imports.report import Report
from maintenance.imports.source import Source
from maintenance.planning.fleet.importing.columns import (
    DATE,
    LOCOMOTIVE,
    METER_KM,
    MODEL,
    RUN_HEADERS,
)
from maintenance.planning.fleet.importing.distances import parse_km, title_factor
from maintenance.planning.fleet.importing.entries import EntryKind
from maintenance.planning.fleet.importing.month_sheet import by_day
from maintenance.planning.fleet.models import DueSettings
from maintenance.tabular import Column, Question, Table, header_key

KM_KINDS = {"total": _("The meter's total"), "run": _("The km run on that day")}
TOTAL_HEADER = re.compile("累计|总|表显|里程表|读数|meter|total|cumulative|lifetime")
RUN_HEADER = re.compile(
    "[当本今每]?[日天月](?![期\\d)])|daily|run|today|trip|aday|perday|month|^distance"
)


class Mileage(EntryKind):
    name = "mileage"
    label = _("Mileage")
    hint = _(
        "Meter totals or the km run, in rows or on a month's sheet with a column for each day."
    )
    role = Role.STAFF
    fields = {
        "locomotive": LOCOMOTIVE,
        "date": DATE,
        "km": METER_KM._replace(
            label=_("Km"), headers=[*METER_KM.headers, *RUN_HEADERS], required=True, holds="amount"
        ),
        "model": MODEL,
    }
    options = {
        "km": one_of(
            _("The km are"), KM_KINDS, "what the figures are, where the file does not say"
        ),
        "date": Option(
            {
                "type": lambda text: iso_date(text).isoformat(),
                "help": "of readings in a file with no dates, or any day of a month's sheet",
            },
            partial(DayField, label=_("Read on, if the file does not say"), required=False),
        ),
    }
    sheet_words = ("里程", "走行", "公里", "抄表", "mileage", "km", "reading", "odometer")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns("date")
        self.fleet, column = Fleet(source), source.column("km")
        factor = title_factor(source.title, column)
        self.is_run = (source.choices["km"] or self._ask_unless_totals(column, factor)) == "run"
        self.km = source.checked(parse_km(column, factor, is_run=self.is_run)).values
        if self.is_run:
            self.km[column.repeats] = np.nan
        if source.has("date"):
            dates = source.dates(required=False)
            # A locomotive that did not report may have neither.
            undated = np.isnat(dates.values) & ~dates.bad & ~np.isnan(self.km)
            missing = replace(dates, bad=undated, cause=lambda row: gettext("the date is missing."))
            self.days = source.checked(missing).values
        elif source.choices["date"]:
            self.days = np.full(len(source.table), source.choices["date"], "M8[D]")
        else:
            message = gettext("No column was found for “Date”. Choose one, or give the day.")
            raise Question(message, "date")

    @classmethod
    def reshape(cls, table: Table, choices: Choices) -> Table:
        return by_day(table, choices, cls.fields)

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        report, journal = Report(), Journal(batch)
        self.fleet.look_up(access.depot)
        rows = self.source.good_rows()
        is_blank = np.isnan(self.km[rows])
        if is_blank.any():
            report.notes.append(
                gettext("Rows left out because they have no km: %d.") % is_blank.sum()
            )
        rows, ids = self.locomotives(access, journal, report, rows[~is_blank])
        self.write(access, journal, report, self.groups(rows, ids), progress)
        return report

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        return reverse("planning:mileage", args=[batch.depot_id])

    def _ask_unless_totals(self, column: Column, factor: float | None) -> str:
        key = re.sub(r"\d+[年月日]", "", header_key(column.header))
        if TOTAL_HEADER.search(key) and not RUN_HEADER.search(key):
            return "total"
        km = parse_km(column, factor, is_run=True).values
        depot, km = self.source.depot, km[km > 0]
        most = (DueSettings.of(depot) if depot.pk else DueSettings()).max_daily_km
        if RUN_HEADER.search(key):
            message = gettext("Column “%s” may hold the km run, and not the meter's total.")
        elif len(km) and np.median(km) <= most:
            message = gettext(
                "The figures in column “%s” are no larger than a day's km. If they are in units of "
                "10,000 km, add (万公里) to its header. Otherwise say what they are."
            )
        else:
            return "total"
        raise Question(message % column.header, "km", KM_KINDS)
