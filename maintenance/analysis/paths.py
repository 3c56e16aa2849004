"""A depot's ranked repair paths, with their usual contents and trends."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Q

from depots.models import Depot
from maintenance.analysis.profiles import Factors
from maintenance.mining.grouping import Ints
from maintenance.mining.paths import rank_paths, trend_direction
from maintenance.records.counts import (
    count_records,
    grouped,
    in_index_order,
    names_of,
    until_changed,
)
from maintenance.records.selection import Selection, record_days, select

TREND_DAYS = 90
# Past this many paths, one pass over all faults beats a query for each.
_MOST_SEPARATE_QUERIES = 60


class Period(NamedTuple):
    first: dt.date
    last: dt.date

    @property
    def trend_days(self) -> int:
        """The length of the two periods that a trend compares; both lie inside this one."""
        return min(TREND_DAYS, ((self.last - self.first).days + 1) // 2)

    def trend_window(self, periods_back: int) -> dict[str, dt.date]:
        last = self.last - dt.timedelta(self.trend_days * periods_back)
        return {"from": last - dt.timedelta(self.trend_days - 1), "to": last}


@dataclass(slots=True)
class RepairPath:
    rank: int
    steps: dict[str, str | None]
    ids: dict[str, int | None]
    records: int
    faults: int
    denominator: int
    frequent: bool
    # These three are filled by `PathReport.add_details`.
    contents: list[tuple[str | None, int]] = field(default_factory=list)
    recent: int = 0
    earlier: int = 0
    expected: float | None = None

    @property
    def frequency(self) -> float:
        return self.faults / self.denominator

    @property
    def rate(self) -> float:
        return self.faults / self.records

    @property
    def trend(self) -> int:
        return trend_direction(self.recent, self.earlier)


class PathReport:
    def __init__(self, depot: Depot, selection: Selection, factors: Factors) -> None:
        self.depot, self.selection, self.factors = depot, selection, factors
        self.attributes = factors.attributes
        self.counts = counts = count_records(depot, selection, self.attributes)
        self.ranked = rank_paths(
            counts.codes,
            counts.is_fault,
            counts.weights,
            factors.basis,
            Fraction(factors.threshold),
            self.attributes.index("team") if "team" in self.attributes else None,
        )

    @property
    def rule_count(self) -> int:
        return len(self.ranked.faults)

    @property
    def frequent_count(self) -> int:
        return int(self.ranked.frequent.sum())

    @property
    def frequent_share(self) -> float | None:
        covered = int(self.ranked.faults[self.ranked.frequent].sum())
        return covered / self.counts.faults if self.counts.faults else None

    @property
    def faults_only(self) -> bool:
        return 0 < self.counts.faults == self.counts.records

    @cached_property
    def period(self) -> Period | None:
        """From the first to the last day that has any of the depot's records, within the range."""
        dates = {key: self.selection[key] for key in ("from", "to") if key in self.selection}
        days = record_days(self.depot, dates)
        first, last = days.first(), days.last()
        return Period(first, last) if first and last else None

    def paths(self, *, frequent_only: bool = True, limit: int | None = None) -> list[RepairPath]:
        ranked, counts = self.ranked, self.counts
        rows = np.flatnonzero(ranked.frequent | (not frequent_only))[:limit]
        columns = list(enumerate(self.attributes))
        return [
            RepairPath(
                rank,
                {name: counts.names[i][codes[i]] for i, name in columns},
                {name: counts.ids[i][codes[i]] for i, name in columns},
                *figures,
            )
            for rank, (codes, *figures) in enumerate(
                zip(*(column[rows].tolist() for column in ranked), strict=True), start=1
            )
        ]

    def add_details(self, paths: Sequence[RepairPath], most_contents: int | None = 3) -> None:
        """Fill in contents and trends, which cost a query, for just the paths that are shown."""
        if not paths or self.period is None:
            return
        fields = in_index_order([*self.attributes, "content"])
        scopes = [path.ids for path in paths] if len(paths) <= _MOST_SEPARATE_QUERIES else [{}]
        table = until_changed(
            self.depot,
            ("details", sorted(self.selection.items()), fields, scopes),
            lambda: np.concatenate([self._faults_by_content(fields, scope) for scope in scopes]),
        )
        steps = [fields.index(name) for name in self.attributes]
        rows_of = defaultdict(list)
        for key, row in zip(
            map(tuple, table[:, steps].tolist()),
            table[:, [fields.index("content"), -3, -2, -1]].tolist(),
            strict=True,
        ):
            rows_of[key].append(row)

        kept = []
        for path in paths:
            rows = rows_of[tuple(pk or 0 for pk in path.ids.values())]
            path.recent = sum(row[2] for row in rows)
            path.earlier = sum(row[3] for row in rows) - path.recent
            rows.sort(key=lambda row: (-row[1], row[0]))
            kept.append([row for row in rows if row[0]][:most_contents] if most_contents else rows)
        names = names_of("content", (row[0] for rows in kept for row in rows))
        for path, rows in zip(paths, kept, strict=True):
            contents = [(names.get(row[0]), row[1]) for row in rows]
            path.contents = sorted(contents, key=lambda c: (-c[1], c[0] is None, c[0]))

    def _faults_by_content(self, fields: list[str], scope: Selection) -> Ints:
        assert self.period
        since = [Q(date__gte=self.period.trend_window(back)["from"]) for back in (0, 1)]
        faults = select(self.depot, {**self.selection, **scope, "fault": True}, by_path=True)
        return grouped(
            faults,
            fields,
            n=Count("*"),
            recent=Count("date", filter=since[0]),
            both=Count("date", filter=since[1]),
        )

    def as_json(self, window: slice = slice(None)) -> dict[str, Any]:
        paths = self.paths(limit=window.stop)[window]
        self.add_details(paths, most_contents=None)
        return {
            "records": self.counts.records,
            "faults": self.counts.faults,
            "paths": [
                {
                    "steps": path.steps,
                    "records": path.records,
                    "faults": path.faults,
                    "frequency": path.frequency,
                    "contents": [{"content": name, "faults": n} for name, n in path.contents],
                }
                for path in paths
            ],
        }
