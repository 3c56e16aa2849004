"""Learn settings from a log's own past, and forecast with them."""

from dataclasses import dataclass, field

import numpy as np

from maintenance.mining.forecasting.blend import best_weights
from maintenance.mining.forecasting.clues import apply_factors, learn_factors, read_clues
from maintenance.mining.forecasting.history import FaultLog, Floats, History, Ints
from maintenance.mining.forecasting.intervals import (
    Spread,
    at_most,
    calibrate,
    excess_variance,
    interval,
)
from maintenance.mining.forecasting.rivals import FIRST_WEIGHTS, Rivals, rival_forecasts

PAST_WINDOWS = 12
PAST_WINDOWS_WITH_CLUES = 24  # their many classes each need evidence
FEWEST_UNITS_FOR_CLUES = 20
FADE = 0.85  # what a past window counts for, against the one after it
FIRST = np.array(list(FIRST_WEIGHTS.values()))


@dataclass(frozen=True)
class Settings:
    """What the past windows taught. They change slowly, so they may be kept for a while."""

    weights: Floats = field(default_factory=FIRST.copy)
    factors: list[Floats] = field(default_factory=list)
    spread: Spread = field(default_factory=Spread)
    windows: int = 0


@dataclass(frozen=True)
class Forecast:
    """One entry for each unit that has had a fault."""

    units: Ints
    faults: Ints  # so far
    expected: Floats
    variance: Floats

    def interval(self, rows: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        return interval(self.expected[rows], self.variance[rows])

    def chance_of_any(self) -> Floats:
        return 1 - at_most(np.zeros(len(self.units)), self.expected, self.variance)


@dataclass(frozen=True)
class Outlook:
    """All that one day's history says about the next days, before any settings are applied."""

    units: Ints
    faults: Ints
    rivals: Rivals
    clues: Ints
    clumping: float

    @classmethod
    def of(cls, history: History, days: int) -> "Outlook":
        rivals = rival_forecasts(history, days)
        clues = read_clues(history, days, rivals.expected @ FIRST)
        return cls(history.units, history.totals, rivals, clues, history.clumping)

    def moments(self, settings: Settings) -> tuple[Floats, Floats]:
        """Expected faults, and their variance beyond a Poisson count's before calibration."""
        blend = self.rivals.expected @ settings.weights
        factor = apply_factors(settings.factors, self.clues)
        discord = np.maximum(self.rivals.expected**2 @ settings.weights - blend**2, 0)
        expected = np.maximum(blend * factor, 1e-6)
        doubt = (0.5 * self.rivals.doubt + discord) * factor**2
        return expected, excess_variance(expected, doubt, self.clumping)

    def forecast(self, settings: Settings) -> Forecast:
        expected, excess = self.moments(settings)
        variance = settings.spread.variance(expected, excess)
        return Forecast(self.units, self.faults, expected, variance)


class Forecaster:
    """Forecasts for one log. Each reads no record after its own `as_of` day."""

    def __init__(self, log: FaultLog) -> None:
        self.log = log
        # A replay meets the same past windows again and again.
        self._outlooks: dict[tuple[int, int], Outlook] = {}

    def forecast(
        self, as_of: int, days: int, settings: Settings | None = None, *, day_is_over: bool = True
    ) -> Forecast:
        """Faults from the day after `as_of`, for `days` days."""
        if not self._has_faults(as_of):
            return Forecast(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))
        if day_is_over:
            outlook = self._outlook(as_of, days)
        else:
            outlook = Outlook.of(History.at(self.log, as_of, day_is_over=False), days)
        return outlook.forecast(settings or self.learn(as_of, days))

    def learn(self, as_of: int, days: int) -> Settings:
        """Forecast windows that ended by `as_of`, and see what would have done best."""
        # A young log has no room for full windows, so it practises on shorter ones.
        days = min(days, max((as_of - self.log.start + 1) // 4, 7))
        fleet = np.count_nonzero(self.log.between(self.log.start, as_of))
        use_clues = self.log.visits is not None and fleet >= FEWEST_UNITS_FOR_CLUES
        most = PAST_WINDOWS_WITH_CLUES if use_clues else PAST_WINDOWS
        origins = range(as_of - days, self.log.start + days - 2, -min(days, 30))[:most]
        past = [(day, self._outlook(day, days)) for day in origins if self._has_faults(day)]
        if not past:
            return Settings()
        outlooks = [outlook for _, outlook in past]
        sizes = [len(outlook.units) for outlook in outlooks]
        window = np.repeat(np.arange(len(past)), sizes)
        importance = np.asarray(FADE**window, float)
        actual = np.concatenate(
            [self.log.between(day + 1, day + days)[outlook.units] for day, outlook in past]
        )
        rivals = np.concatenate([outlook.rivals.expected for outlook in outlooks])
        clues = np.hstack([outlook.clues for outlook in outlooks])[: None if use_clues else 0]
        unit = np.concatenate([outlook.units for outlook in outlooks])
        factors: list[Floats] = []
        # Weights and factors each assume the other, so a second round settles them.
        for _ in range(2 if use_clues else 1):
            adjusted = rivals * apply_factors(factors, clues)[:, None]
            weights = best_weights(adjusted, actual, importance, FIRST)
            # Clues tell which units get the faults, so each window's total is taken as given.
            blend = rivals @ weights
            blend *= ((np.bincount(window, actual) + 1) / (np.bincount(window, blend) + 1))[window]
            factors = learn_factors(clues, unit, window, blend, actual.astype(float))
        draft = Settings(weights, factors)
        expected, excess = np.hstack([outlook.moments(draft) for outlook in outlooks])
        spread = calibrate(expected, excess, actual, np.sqrt(importance))
        return Settings(weights, factors, spread, len(past))

    def _has_faults(self, as_of: int) -> bool:
        return len(self.log.day) > 0 and self.log.day[0] <= as_of

    def _outlook(self, as_of: int, days: int) -> Outlook:
        if (as_of, days) not in self._outlooks:
            self._outlooks[as_of, days] = Outlook.of(History.at(self.log, as_of), days)
        return self._outlooks[as_of, days]
