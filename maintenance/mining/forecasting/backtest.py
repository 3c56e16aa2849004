"""Replay the forecast on a log's own past, beside all-time counts and the MTBF rule."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from maintenance.mining.forecasting.forecast import Forecaster
from maintenance.mining.forecasting.history import FaultLog, Floats, Ints

FLOOR = 0.001  # least expected count, so that one surprise has a finite cost
BUSY = 10  # expected faults from which whole numbers no longer blur an interval's coverage
FEWEST_WINDOWS = 3
FEWEST_FAULTS = 50


class Verdict(StrEnum):
    THIN = "thin"
    BETTER = "better"
    NO_BETTER = "no_better"
    WORSE = "worse"


@dataclass(frozen=True)
class Window:
    """One replayed forecast, over the units that had a fault before it."""

    first: int
    last: int
    units: int
    faults: int
    expected: float
    all_time_expected: float
    deviance: float
    all_time_deviance: float
    held: int  # units whose interval held the outcome
    busy: int
    busy_held: int
    caught: float  # faults on the top tenth of units
    all_time_caught: float
    mtbf_caught: float

    @property
    def coverage(self) -> float:
        return self.held / self.units


@dataclass(frozen=True)
class TrackRecord:
    windows: list[Window]

    def total(self, name: str) -> float:
        return sum(getattr(window, name) for window in self.windows)

    def share(self, part: str, whole: str) -> float | None:
        return self.total(part) / self.total(whole) if self.total(whole) else None

    @property
    def score(self) -> float | None:
        """Deviance over that of all-time counts: below 1 is better."""
        return self.share("deviance", "all_time_deviance")

    @property
    def coverage(self) -> float | None:
        return self.share("held", "units")

    @property
    def busy_coverage(self) -> float | None:
        return self.share("busy_held", "busy")

    @property
    def top_tenth(self) -> dict[str, float | None]:
        """The share of faults that fell on the top tenth of units, by each way of ranking them."""
        return {
            "forecast": self.share("caught", "faults"),
            "all_time": self.share("all_time_caught", "faults"),
            "mtbf": self.share("mtbf_caught", "faults"),
        }

    @property
    def verdict(self) -> Verdict:
        """Better or worse only by 2% or more, and by more than the windows' own scatter."""
        from scipy.special import stdtrit

        count = len(self.windows)
        if count < FEWEST_WINDOWS or self.total("faults") < FEWEST_FAULTS:
            return Verdict.THIN
        gains = np.array([window.all_time_deviance - window.deviance for window in self.windows])
        chance = stdtrit(count - 1, 0.9) * gains.std(ddof=1) * np.sqrt(count)
        if abs(gains.sum()) <= max(chance, 0.02 * self.total("all_time_deviance")):
            return Verdict.NO_BETTER
        return Verdict.BETTER if gains.sum() > 0 else Verdict.WORSE


def deviance(actual: Ints, expected: Floats) -> float:
    expected = np.maximum(expected, FLOOR)
    return float(2 * (actual * np.log(np.maximum(actual, 1) / expected) - actual + expected).sum())


def caught_by_top_tenth(actual: Ints, rank: Floats) -> float:
    """Faults on the tenth of units that rank highest. Units tied at the edge share its places."""
    places = max(len(rank) // 10, 1)
    edge = np.partition(rank, -places)[-places]
    above = rank > edge
    return float(actual[above].sum() + actual[rank == edge].mean() * (places - above.sum()))


def origins(log: FaultLog, end: int, days: int, windows: int) -> list[int]:
    """The eves of back-to-back windows up to `end`, each with a window's history behind it."""
    eves = range(end - windows * days, end, days)
    return [eve for eve in eves if eve >= log.start + days - 1 and (log.day[:1] <= eve).any()]


def replay(log: FaultLog, end: int, days: int = 30, windows: int = 12) -> TrackRecord:
    forecaster = Forecaster(log)
    return TrackRecord([_score(forecaster, eve, days) for eve in origins(log, end, days, windows)])


def _score(forecaster: Forecaster, eve: int, days: int) -> Window:
    log = forecaster.log
    forecast = forecaster.forecast(eve, days)
    actual = log.between(eve + 1, eve + days)[forecast.units]
    all_time = forecast.faults / (eve - log.start + 1) * days
    low, high = forecast.interval()
    held, busy = (low <= actual) & (actual <= high), forecast.expected >= BUSY
    last = log.last_faults(eve)[forecast.units]
    next_by_mtbf = last + (last - log.start) / forecast.faults
    return Window(
        first=eve + 1,
        last=eve + days,
        units=len(actual),
        faults=int(actual.sum()),
        expected=float(forecast.expected.sum()),
        all_time_expected=float(all_time.sum()),
        deviance=deviance(actual, forecast.expected),
        all_time_deviance=deviance(actual, all_time),
        held=int(held.sum()),
        busy=int(busy.sum()),
        busy_held=int(held[busy].sum()),
        caught=caught_by_top_tenth(actual, forecast.expected),
        all_time_caught=caught_by_top_tenth(actual, all_time),
        mtbf_caught=caught_by_top_tenth(actual, -np.abs(next_by_mtbf - eve - days / 2)),
    )
