"""The few readings and repairs of each locomotive that decide where it stands."""

import datetime as dt
from collections import defaultdict
from functools import cached_property

from depots.mileage import Odometer, nearest_readings, query_with, readings_within
from maintenance.planning.fleet.models import CompletedRepair
from maintenance.scheduling import due

REPAIRS = CompletedRepair._meta.db_table
LATEST_OF_EACH_LEVEL = f"""
    SELECT locomotive_id, level_id, date, km FROM (
        SELECT locomotive, level_id AS level, MAX(date) AS latest FROM wanted CROSS JOIN {REPAIRS}
        WHERE locomotive_id = locomotive AND date <= until GROUP BY locomotive, level_id
    ) AS chosen CROSS JOIN {REPAIRS}
    WHERE locomotive_id = locomotive AND level_id = level AND date = latest"""
RECENT_WITH_KM = f"""
    SELECT locomotive_id, date, km FROM wanted CROSS JOIN {REPAIRS}
    WHERE locomotive_id = locomotive AND date BETWEEN since AND until AND km IS NOT NULL"""


class History:
    """As of `today`, in lifetime km. Locomotives are given by their ids."""

    def __init__(self, keys: list[int], meters: dict[int, Odometer], today: dt.date) -> None:
        self.meters, self.today = meters, today
        self.points = {
            key: [point for point in meters[key].points() if point[0] <= today] for key in keys
        }
        self._add(nearest_readings(dict.fromkeys(keys, today)))
        # A repair's km count as a reading, and a late one moves the window for the daily km.
        starts = self._window_starts()
        spans = [(key, starts.get(key, dt.date.min), today) for key in keys]
        for key, day, km in query_with("locomotive, since, until", spans, RECENT_WITH_KM):
            self.points[key].append((day, meters[key].lifetime(day, km)))
        self._add(nearest_readings(self._window_starts(), later=True))

    def _add(self, readings: dict[int, tuple[dt.date, int]]) -> None:
        for key, (day, km) in readings.items():
            self.points[key].append((day, self.meters[key].lifetime(day, km)))

    def _window_starts(self) -> dict[int, dt.date]:
        return {
            key: due.add_days(max(points)[0], -due.DAILY_KM_WINDOW_DAYS)
            for key, points in self.points.items()
            if points
        }

    def mileage(self, key: int) -> due.Mileage | None:
        return due.mileage_of(self.points[key], (), self.today)

    def latest_repairs(self, key: int, ranks: dict[int, int]) -> list[due.Repair]:
        """The latest of each level that has a rank in `ranks`."""
        return [
            due.Repair(ranks[level], day, km)
            for level, day, km in self._latest_repairs[key]
            if level in ranks
        ]

    @cached_property
    def _latest_repairs(self) -> dict[int, list[tuple[int, dt.date, int | None]]]:
        wanted = [(key, self.today) for key in self.points]
        rows = list(query_with("locomotive, until", wanted, LATEST_OF_EACH_LEVEL))
        known = self._km_on({(key, day) for key, _, day, km in rows if km is None})
        found = defaultdict(list)
        for key, level, day, km in rows:
            km = known.get((key, day)) if km is None else self.meters[key].lifetime(day, km)
            found[key].append((level, day, km))
        return found

    def _km_on(self, days: set[tuple[int, dt.date]]) -> dict[tuple[int, dt.date], int]:
        """From another repair of that day, else from its reading, else from a change of meter."""
        spans = [(key, day, day) for key, day in days]
        read = [(key, *each) for key, own in readings_within(spans).items() for each in own.items()]
        repaired = query_with("locomotive, since, until", spans, RECENT_WITH_KM)
        known = {(key, day): km for key, _ in days for day, km in self.meters[key].points()}
        for key, day, km in [*read, *sorted(repaired, reverse=True)]:
            known[key, day] = self.meters[key].lifetime(day, km)
        return known
