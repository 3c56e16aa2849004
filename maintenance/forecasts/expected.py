"""Expected faults for a depot. Pages, commands, the plan and the alerts all ask here."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from depots.models import Depot
from depots.toolkit.cache import cache
from maintenance.forecasts.units import GROUPINGS, Key, Units, attributes_of, units_of
from maintenance.mining.forecasting.backtest import FEWEST_FAULTS, FEWEST_WINDOWS
from maintenance.mining.forecasting.forecast import Forecast, Forecaster, Settings

DEFAULT_DAYS = 30
HORIZONS = (7, 30, 90)
MOST_DAYS = 366
# Learning takes a dozen forecasts, and its result barely moves with one more record.
SETTINGS_LAST_DAYS = 7
SETTINGS_LAST_GROWTH = 0.01


@dataclass(frozen=True)
class DepotForecast:
    units: Units
    as_of: dt.date
    days: int
    forecast: Forecast
    settings: Settings

    @property
    def first(self) -> dt.date:
        return self.as_of + dt.timedelta(days=1)

    @property
    def last(self) -> dt.date:
        return self.as_of + dt.timedelta(days=self.days)

    @property
    def is_thin(self) -> bool:
        """Whether there was too little history to learn settings from."""
        return self.settings.windows < FEWEST_WINDOWS or self.forecast.faults.sum() < FEWEST_FAULTS

    @property
    def is_behind(self) -> bool:
        """Whether much of what it looks ahead to is already past."""
        return (self.units.depot.today() - self.as_of).days >= min(HORIZONS)

    def by_key(self) -> dict[Key, float]:
        keys = self.units.keys(self.forecast.units)
        return dict(zip(keys, self.forecast.expected.tolist(), strict=True))


def forecast_of(
    depot: Depot, attributes: Sequence[str], days: int = DEFAULT_DAYS, as_of: dt.date | None = None
) -> DepotForecast:
    """Faults per unit in the `days` after `as_of`, which is the latest record's date by default.

    No attributes make the whole depot one unit. No record after `as_of` has any effect.
    """
    units = units_of(depot, attributes)
    day = as_of or units.latest_day()
    day_is_over = day < depot.today()

    def compute() -> tuple[Forecast, Settings]:
        forecaster = Forecaster(units.log)
        if day < units.latest_day():
            settings = forecaster.learn(day.toordinal(), days)
        else:
            settings = _kept_settings(units, forecaster, day, days)
        return forecaster.forecast(
            day.toordinal(), days, settings, day_is_over=day_is_over
        ), settings

    key = ("forecast", units.attributes, days, day, day_is_over)
    return DepotForecast(units, day, days, *units.snapshot.results.remember(key, compute))


def _kept_settings(units: Units, forecaster: Forecaster, day: dt.date, days: int) -> Settings:
    faults = len(units.log.day)

    def update(kept: tuple[dt.date, int, Settings] | None) -> tuple[dt.date, int, Settings]:
        if kept:
            learnt_on, learnt_from, _settings = kept
            recent = 0 <= (day - learnt_on).days < SETTINGS_LAST_DAYS
            if recent and abs(faults - learnt_from) <= SETTINGS_LAST_GROWTH * learnt_from:
                return kept
        return day, faults, forecaster.learn(day.toordinal(), days)

    return cache.keep((units.depot.pk, "forecast settings", units.attributes, days), update)[2]


def expected_by_path(
    depot: Depot, attributes: Sequence[str], days: int = DEFAULT_DAYS, as_of: dt.date | None = None
) -> dict[Key, float]:
    """Keyed by the ids of `attributes`, in their order, with None for unassigned."""
    return forecast_of(depot, attributes, days, as_of).by_key()


def expected_by_locomotive(
    depot: Depot, days: int = DEFAULT_DAYS, as_of: dt.date | None = None
) -> dict[int, float]:
    """Keyed by id. A locomotive that has had no fault is left out."""
    expected = forecast_of(depot, ["locomotive"], days, as_of).by_key()
    return {pk: faults for (pk,), faults in expected.items() if pk}


class TeamLoad(NamedTuple):
    expected: float
    low: float
    high: float
    hours_per_fault: float | None  # None while no fault in the depot has labour hours

    @property
    def hours(self) -> float | None:
        return None if self.hours_per_fault is None else self.expected * self.hours_per_fault


def team_loads(
    depot: Depot, days: int = DEFAULT_DAYS, as_of: dt.date | None = None
) -> dict[int | None, TeamLoad]:
    """Expected faults and labour hours by team id; None holds the faults with no team."""
    result = forecast_of(depot, ["team"], days, as_of)
    forecast, hours = result.forecast, result.units.hours_per_fault(result.as_of)
    low, high = forecast.interval()
    return {
        team: TeamLoad(
            float(forecast.expected[row]),
            float(low[row]),
            float(high[row]),
            None if hours is None else float(hours[forecast.units[row]]),
        )
        for row, (team,) in enumerate(result.units.keys(forecast.units))
    }


def prepare(depot: Depot) -> None:
    """Do the slow first work of the usual forecasts, so that no page has to wait for it."""
    for attributes in ((), *(attributes_of(depot, by) for by in GROUPINGS)):
        forecast_of(depot, attributes)
