"""A depot's ranked repair paths, with their usual contents and trends."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from depots.models import Depot
from maintenance.analysis.profiles import Factors
from maintenance.mining.paths import rank_paths, trend_direction
from maintenance.records.counts import count_records, in_index_order, names_of, rows_starting, tally
from maintenance.records.selection import Selection, record_days

TREND_DAYS = 90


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

    @cached_property
    def first_day(self) -> dt.date | None:
        """Of the selected records themselves, which may be later than the period's."""
        return record_days(self.depot, self.selection).first()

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
        """Fill in contents and trends, for just the paths that are shown."""
        if not paths or self.period is None:
            return
        steps = in_index_order(self.attributes)
        fields = steps if "content" in steps else [*steps, "content"]
        since = [self.period.trend_window(back)["from"] for back in (0, 1)]
        table = tally(self.depot, {**self.selection, "fault": True}, fields, since)
        kept = []
        for path in paths:
            rows = rows_starting(table, [path.ids[name] or 0 for name in steps])
            content, (faults, recent, both) = rows[:, fields.index("content")], rows[:, -3:].T
            path.recent, path.earlier = int(recent.sum()), int(both.sum() - recent.sum())
            order = np.argsort(-faults, kind="stable")
            if most_contents:
                order = order[content[order] > 0][:most_contents]
            kept.append(list(zip(content[order].tolist(), faults[order].tolist(), strict=True)))
        names = names_of("content", (pk for pairs in kept for pk, _faults in pairs))
        for path, pairs in zip(paths, kept, strict=True):
            contents = [(names.get(pk), count) for pk, count in pairs]
            path.contents = sorted(contents, key=lambda c: (-c[1], c[0] is None, c[0]))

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
