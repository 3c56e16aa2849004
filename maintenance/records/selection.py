"""Which records a page is about, and the links that open them.

A selection is a dict whose keys are the record list's URL parameters: `from` and `to` (dates, both
included), `fault`, `batch`, `work_class`, `worker`, `unplanned`, `visits` (only the first of a
locomotive's records on one day), and the keys of `DIMENSIONS` (an id, or None for "unassigned").
A record's symptom stands for its content where it has none.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.db.models import DateField, F, Func, Min, Q, QuerySet
from django.urls import reverse

from depots.models import (
    Component,
    Depot,
    Level,
    Locomotive,
    LocomotiveModel,
    Named,
    Subgroup,
    Team,
)
from maintenance.records.models import IS_UNPLANNED, Content, Record

Selection = Mapping[str, Any]

UNASSIGNED = "none"
DIMENSIONS: dict[str, type[Named]] = {
    "team": Team,
    "component": Component,
    "subgroup": Subgroup,
    "content": Content,
    "model": LocomotiveModel,
    "level": Level,
    "locomotive": Locomotive,
}


class ScannedDate(Func):
    """The date column, hidden from SQLite's planner by its documented unary plus.

    Given a date range, it would take the date index and then sort, which is ten times slower
    than filtering the index that is already in path order.
    """

    template = "%(expressions)s"
    output_field = DateField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s", **extra)


def select(
    depot: Depot, selection: Selection, *, by_path: bool = False, voided: bool = False
) -> QuerySet[Record]:
    """The depot's standing records in `selection`. Say `by_path` when grouping them by path."""
    records = Record.with_voided.filter(depot=depot, voided_at__isnull=not voided)
    return narrow(records, depot, selection, scan=by_path and "locomotive" not in selection)


def narrow(records: QuerySet, depot: Depot, selection: Selection, *, scan: bool) -> QuerySet:
    """Those of the records, or of their versions, that are in `selection`."""
    records = records.alias(day=ScannedDate("date") if scan else F("date"))
    for key, value in selection.items():
        if key == "from":
            records = records.filter(day__gte=value)
        elif key == "to":
            records = records.filter(day__lte=value)
        elif key == "model":
            fleet = Locomotive.objects.filter(depot=depot, model=value)
            records = records.filter(locomotive__in=fleet)
        elif key == "unplanned":
            records = records.filter(IS_UNPLANNED)
        elif key == "content":
            shown = Q(content=None, symptom=value)
            records = records.filter(shown | Q(content=value) if value else shown)
        elif key == "worker":
            records = records.filter(worker__icontains=value)
        elif key == "fault":
            # As a list, so that it is an equality that an index can seek, not a bare column.
            records = records.filter(fault__in=[value])
        elif key != "visits":
            records = records.filter(**{key: value})
    if "visits" in selection:
        firsts = records.values("locomotive", "date").annotate(first=Min("pk")).values("first")
        return records.model._base_manager.filter(pk__in=firsts)
    return records


def in_date_order(
    records: QuerySet[Record], *, voided: bool, newest_first: bool = False
) -> QuerySet[Record]:
    # PostgreSQL reads the date index in order only if the sort names voided_at too.
    fields = ("date", "pk") if voided else ("voided_at", "date", "pk")
    return records.order_by(*(f"-{field}" if newest_first else field for field in fields))


def record_days(depot: Depot, selection: Selection) -> QuerySet[Record, dt.date]:
    """Take its `first()` or `last()`, each a single step into an index."""
    return in_date_order(select(depot, selection), voided=False).values_list("date", flat=True)


def records_by_id(ids: Sequence[int]) -> list[Record]:
    """A page of records with their names. Sorting the ids alone first stays inside an index."""
    names = [name for name in DIMENSIONS if name != "model"]
    records = Record.with_voided.select_related(*names, "symptom", "cause").in_bulk(ids)
    return [records[pk] for pk in ids if pk in records]


def query_string(selection: Selection) -> str:
    def spelt(value: Any) -> Any:
        if value is None:
            return UNASSIGNED
        return int(value) if isinstance(value, bool) else getattr(value, "pk", value)

    return urlencode({key: spelt(value) for key, value in selection.items()})


def records_url(depot: Depot, selection: Selection) -> str:
    return f"{reverse('records:list', args=[depot.pk])}?{query_string(selection)}"
