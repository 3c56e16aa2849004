"""The few readings and repairs of each locomotive that decide where it stands."""

import datetime as dt

from depots.mileage import Odometer, nearest_readings, query_with, readings_within
from maintenance.planning.fleet.models import CompletedRepair, Rule
from maintenance.scheduling import due

REPAIRS = CompletedRepair._meta.db_table
# One seek for each rule, however many repairs there have been. CROSS JOIN fixes SQLite's order.
LATEST_OF_EACH_LEVEL = f"""
    SELECT wanted.locomotive, limits.rank, repair.date, repair.km
    FROM wanted CROSS JOIN {Rule._meta.db_table} AS limits CROSS JOIN {REPAIRS} AS repair
    WHERE limits.model_id = wanted.model AND repair.id = (
        SELECT id FROM {REPAIRS}
        WHERE locomotive_id = wanted.locomotive AND level_id = limits.level_id AND date <= until
        ORDER BY date DESC LIMIT 1)"""
RECENT_WITH_KM = f"""
    SELECT locomotive_id, date, km FROM wanted CROSS JOIN {REPAIRS}
    WHERE locomotive_id = locomotive AND date BETWEEN since AND until AND km IS NOT NULL"""


class History:
    """As of `today`, in lifetime km. Locomotives are given by their ids."""

    def __init__(self, keys: list[int], meters: dict[int, Odometer], today: dt.date) -> None:
        self.meters, self.today = meters, today
        self.points: dict[int, list[tuple[dt.date, int]]] = {key: [] for key in keys}
        for key in meters.keys() & self.points.keys():
            self.points[key] += [point for point in meters[key].points() if point[0] <= today]
        self._add(nearest_readings(dict.fromkeys(keys, today)))
        # A repair's km count as a reading, and a late one moves the window for the daily km.
        starts = {key: due.window_start(max(own)[0]) for key, own in self.points.items() if own}
        spans = [(key, starts.get(key, dt.date.min), today) for key in keys]
        for key, day, km in query_with("locomotive, since, until", spans, RECENT_WITH_KM):
            self.points[key].append((day, meters[key].lifetime(day, km)))
            starts[key] = max(starts.get(key, dt.date.min), due.window_start(day))
        self._add(nearest_readings(starts, later=True))

    def _add(self, readings: dict[int, tuple[dt.date, int]]) -> None:
        for key, (day, km) in readings.items():
            self.points[key].append((day, self.meters[key].lifetime(day, km)))

    def mileage(self, key: int) -> due.Mileage | None:
        return due.mileage_of(self.points[key], (), self.today)

    def latest_repairs(self, models: dict[int, int]) -> dict[int, list[due.Repair]]:
        """The latest of each level that has a rule, for the locomotives with these model ids."""
        wanted = [(key, model, self.today) for key, model in models.items()]
        rows = list(query_with("locomotive, model, until", wanted, LATEST_OF_EACH_LEVEL))
        known = self._km_on({(key, day) for key, _, day, km in rows if km is None})
        found: dict[int, list[due.Repair]] = {key: [] for key in models}
        for key, rank, day, km in rows:
            km = known.get((key, day)) if km is None else self.meters[key].lifetime(day, km)
            found[key].append(due.Repair(rank, day, km))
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
