"""A forecast as a list. It sorts on arrays and builds only the rows that are shown."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from django_tables2.data import TableData

from maintenance.forecasts.expected import DepotForecast
from maintenance.mining.grouping import Floats, Ints
from maintenance.records.selection import DIMENSIONS


class ForecastRows(TableData):
    def __init__(self, result: DepotForecast, narrowed_to: Mapping[str, int] | None = None) -> None:
        super().__init__(result)
        self.result = result
        forecast, units = result.forecast, result.units
        day = result.as_of.toordinal()
        self.recent_from = result.as_of - dt.timedelta(days=result.days - 1)
        self.numbers: dict[str, Floats | Ints] = {
            "expected": forecast.expected,
            "recent": units.log.between(day - result.days + 1, day)[forecast.units],
            "faults": forecast.faults,
        }
        if (hours := units.hours_per_fault(result.as_of)) is not None:
            self.numbers["hours"] = forecast.expected * hours[forecast.units]
        self.rows = np.argsort(-forecast.expected, kind="stable")
        for attribute, pk in (narrowed_to or {}).items():
            self.rows = self.rows[self._ids(attribute) == pk]
        # The range bars share one scale, which the largest forecast sets.
        self.widest = float(forecast.interval(self.rows[:20])[1].max(initial=1))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self[:])

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        result, rows = self.result, self.rows[part]
        units, numbers = result.units, result.forecast.units[rows]
        low, high = result.forecast.interval(rows)
        columns = {name: values[rows].tolist() for name, values in self.numbers.items()} | {
            "low": low.tolist(),
            "high": high.tolist(),
            "names": units.names(numbers),
            "ids": [dict(zip(units.attributes, key, strict=True)) for key in units.keys(numbers)],
            "contents": units.usual_contents(numbers, result.as_of),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def order_by(self, aliases: Any) -> None:
        for alias in reversed(aliases):
            name = alias.bare
            keys = self.numbers[name][self.rows] if name in self.numbers else self._name_order(name)
            self.rows = self.rows[np.argsort(-keys if alias.is_descending else keys, kind="stable")]

    def _ids(self, attribute: str) -> Ints:
        units = self.result.units
        return units.ids[self.result.forecast.units[self.rows], units.attributes.index(attribute)]

    def _name_order(self, attribute: str) -> Ints:
        in_order = DIMENSIONS[attribute].objects.of(self.result.units.depot).values_list("pk")
        places = {pk: place for place, (pk,) in enumerate(in_order)}
        return np.array([places.get(pk, len(places)) for pk in self._ids(attribute).tolist()], int)
