"""The forecast's track record on a depot's own past, and what it comes to in words."""

import datetime as dt

from django.utils.translation import gettext as _

from maintenance.forecasts.units import Units
from maintenance.mining.forecasting.backtest import (
    FEWEST_FAULTS,
    FEWEST_WINDOWS,
    TrackRecord,
    Verdict,
    replay,
)

WINDOWS = 12
QUICK_FAULTS = 30_000


def track_record(
    units: Units, days: int, as_of: dt.date | None = None, windows: int = WINDOWS
) -> TrackRecord:
    """Back-to-back windows that end at `as_of`, which is the latest record's date by default."""
    end = (as_of or units.latest_day()).toordinal()
    key = _key(units, days, as_of, windows)
    return units.snapshot.results.remember(key, lambda: replay(units.log, end, days, windows))


def is_quick(units: Units, days: int, as_of: dt.date | None) -> bool:
    """Whether `track_record` will answer without a noticeable wait."""
    return (
        len(units.log.day) < QUICK_FAULTS
        or _key(units, days, as_of, WINDOWS) in units.snapshot.results
    )


def _key(units: Units, days: int, as_of: dt.date | None, windows: int) -> tuple[object, ...]:
    return ("track record", units.attributes, days, as_of or units.latest_day(), windows)


def verdict_text(record: TrackRecord, days: int) -> str:
    if record.verdict == Verdict.THIN:
        return _(
            "The history is too thin to judge the forecast. That takes about %(days)d days of "
            "records, with %(faults)d faults after the first %(first)d days."
        ) % {"days": (FEWEST_WINDOWS + 1) * days, "faults": FEWEST_FAULTS, "first": days}
    sentence = {
        Verdict.BETTER: _(
            "The forecast did better than all-time counts: its error was %(score)s of theirs."
        ),
        Verdict.NO_BETTER: _(
            "The forecast did no better than all-time counts, beyond chance: its error was "
            "%(score)s of theirs. Either is as good a guide here."
        ),
        Verdict.WORSE: _(
            "The forecast did worse than all-time counts: its error was %(score)s of theirs. "
            "Go by the all-time counts."
        ),
    }[record.verdict]
    return sentence % {"score": "—" if record.score is None else f"{record.score:.0%}"}
