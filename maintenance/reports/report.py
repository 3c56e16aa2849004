"""The reliability figures of a depot over a range of days."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from depots.models import Depot, Locomotive
from maintenance.mining.grouping import Floats, Ints
from maintenance.mining.ordinals import moments, rows_between
from maintenance.planning.orders import figures
from maintenance.planning.orders.models import WorkOrder
from maintenance.records.counts import names_of
from maintenance.records.selection import records_url
from maintenance.records.snapshot import snapshot_of
from maintenance.reports.distances import distances_of
from maintenance.scheduling.due import add_months

PER_KM = 100_000
# Opens one record for each unplanned repair.
UNPLANNED: dict[str, Any] = {"unplanned": True, "visits": True}


class Rate(NamedTuple):
    """Events, those of them on days whose km are known, and those km."""

    total: int
    covered: int
    km: float
    url: str

    @property
    def rate(self) -> float | None:
        return self.covered * PER_KM / self.km if self.km else None


class Shop(NamedTuple):
    downtime: figures.Downtime
    plan_kept: figures.Share
    accepted: figures.Share


@dataclass(frozen=True)
class Span:
    first: dt.date
    last: dt.date
    faults: Rate
    unplanned: Rate
    shop: Shop | None  # None before the depot's first work order

    @property
    def is_whole_month(self) -> bool:
        return self.first.day == 1 and (self.last + dt.timedelta(1)).day == 1


class ModelRates(NamedTuple):
    name: str | None
    locomotives: int
    faults: Rate
    unplanned: Rate


class ComponentShare(NamedTuple):
    rank: int
    pk: int | None
    name: str | None
    faults: int
    share: float
    cumulative: float


class _Events(NamedTuple):
    locomotive: Ints
    day: Ints  # ascending
    covered: np.ndarray

    def between(self, first: dt.date, last: dt.date) -> slice:
        return rows_between(self.day, first, last)


class Report:
    def __init__(self, depot: Depot, first: dt.date, last: dt.date) -> None:
        self.depot, self.first, self.last = depot, first, last
        self.snapshot = snapshot = snapshot_of(depot)
        # After the records, so that it has every locomotive that they have.
        self.distances = distances_of(depot, first, last)
        self._rows = rows_between(snapshot.of_faults("day"), first, last)
        locomotive, day = self._column("locomotive"), self._column("day")
        self._faults = _Events(locomotive, day, self.distances.covers(locomotive, day))

    def _column(self, name: str) -> Ints:
        return self.snapshot.of_faults(name)[self._rows]

    @cached_property
    def _unplanned(self) -> _Events:
        """However many faults it mends, a locomotive's day in the shop is one repair."""
        rows = np.flatnonzero(self._column("unplanned") == 1)
        visits = moments(self._faults.locomotive[rows], self._faults.day[rows])
        rows = rows[np.sort(np.unique(visits, return_index=True)[1])]
        return _Events(*(column[rows] for column in self._faults))

    @cached_property
    def _first_order(self) -> dt.date | None:
        orders = WorkOrder.objects.filter(depot=self.depot).order_by("raised_at")
        raised = orders.values_list("raised_at", flat=True).first()
        return raised.astimezone(self.depot.zone).date() if raised else None

    def faults_url(self, **more: Any) -> str:
        return records_url(self.depot, {"fault": True, "from": self.first, "to": self.last, **more})

    def _rate(self, events: _Events, rows: Any, km: Floats, **selection: Any) -> Rate:
        covered = events.covered[rows]
        return Rate(len(covered), int(covered.sum()), float(km.sum()), self.faults_url(**selection))

    @cached_property
    def fault_rate(self) -> Rate:
        return self._rate(self._faults, slice(None), self.distances.run(self.first, self.last))

    def _span(self, first: dt.date, last: dt.date) -> Span:
        km, days = self.distances.run(first, last), {"from": first, "to": last}
        faults, unplanned = self._faults, self._unplanned
        shop = None
        if self._first_order and self._first_order <= last:
            # Time before orders were kept would pass for time in service.
            shop = Shop(
                figures.downtime(self.depot, max(first, self._first_order), last),
                figures.plan_kept(self.depot, first, last),
                figures.first_time_acceptance(self.depot, first, last),
            )
        return Span(
            first,
            last,
            self._rate(faults, faults.between(first, last), km, **days),
            self._rate(unplanned, unplanned.between(first, last), km, **UNPLANNED, **days),
            shop,
        )

    @cached_property
    def whole(self) -> Span:
        return self._span(self.first, self.last)

    @cached_property
    def months(self) -> list[Span]:
        return [self._span(*days) for days in _months(self.first, self.last)]

    @cached_property
    def models(self) -> list[ModelRates]:
        """Empty if no locomotive has a model."""
        fleet = Locomotive.objects.of(self.depot).filter(pk__lt=len(self.distances.first))
        ids, models = (
            np.array([(pk, model or 0) for pk, model in fleet.values_list("pk", "model")], int)
            .reshape(-1, 2)
            .T
        )
        if not models.any():
            return []
        model_of = np.zeros(len(self.distances.first), int)
        model_of[ids] = models
        km, names = self.distances.run(self.first, self.last), names_of("model", models.tolist())

        def rate(events: _Events, model: int, **more: Any) -> Rate:
            own_km = km[model_of[self.distances.locomotives] == model]
            rows = model_of[events.locomotive] == model
            return self._rate(events, rows, own_km, model=model or None, **more)

        return [
            ModelRates(
                names.get(model),
                int((models == model).sum()),
                rate(self._faults, model),
                rate(self._unplanned, model, **UNPLANNED),
            )
            for model in np.unique(models).tolist()
        ]

    @cached_property
    def components(self) -> list[ComponentShare]:
        """Most faults first."""
        ids, counts = np.unique(self._column("component"), return_counts=True)
        order = np.argsort(-counts, kind="stable")
        names, total = names_of("component", ids.tolist()), counts.sum()
        columns = (ids[order], counts[order], counts[order] / total, counts[order].cumsum() / total)
        return [
            ComponentShare(rank, pk or None, names.get(pk), *figures)
            for rank, (pk, *figures) in enumerate(
                zip(*(column.tolist() for column in columns), strict=True), 1
            )
        ]


def _months(first: dt.date, last: dt.date) -> Iterator[tuple[dt.date, dt.date]]:
    while first <= last:
        following = add_months(first.replace(day=1), 1)
        yield first, min(last, following - dt.timedelta(1))
        first = following
