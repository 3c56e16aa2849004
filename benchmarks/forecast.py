"""Score the forecast beside decayed counts, on public and simulated logs.

    python -m benchmarks.forecast [FOLDER] [--days 30]

FOLDER holds cincinnati.csv.gz, excavators.csv and toronto-2018.xlsx. A score is Poisson deviance
over that of all-time counts, so lower is better.
"""

import argparse
import time
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import forecast_logs
from benchmarks.forecast_logs import Case
from maintenance.mining.forecasting.backtest import deviance, origins, replay

HALF_LIVES = (15, 30, 60, 90, 180, 365, 730, np.inf)
PULLS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)  # in faults


def starting_point_score(case: Case, days: int = 30) -> float:
    """Faults decayed by age and pulled toward the mean, tuned on the six windows before each."""
    log = case.log
    scores: list[list[float]] = []
    usual = HALF_LIVES.index(180) * len(PULLS) + PULLS.index(0.1)
    own = all_time = 0.0
    for eve in origins(log, case.end, days, case.windows + 6):
        faults = log.between(log.start, eve)
        known, span = faults > 0, eve - log.start + 1
        unit, ages = log.unit[: faults.sum()], eve - log.day[: faults.sum()]
        actual = log.between(eve + 1, eve + days)[known]
        row = []
        for half_life in HALF_LIVES:
            decayed = np.bincount(unit, 0.5 ** (ages / half_life), log.units)[known]
            exposure = (0.5 ** (np.arange(span) / half_life)).sum()
            for pull in PULLS:
                rate = (decayed + pull) / (exposure * (1 + pull / decayed.mean()))
                row.append(deviance(actual, rate * days))
        if eve >= case.end - case.windows * days:
            own += row[np.sum(scores[-6:], axis=0).argmin() if scores else usual]
            all_time += deviance(actual, faults[known] / span * days)
        scores.append(row)
    return own / all_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--days", type=int, default=30)
    options = parser.parse_args()
    cases = map(forecast_logs.simulated, forecast_logs.KINDS)
    if folder := options.folder:
        cases = chain(forecast_logs.headline(folder), forecast_logs.other_cuts(folder), cases)

    print(
        "| Log | Forecast | Decayed counts | Intervals held | Held, 10 or more expected "
        "| Top tenth caught | By MTBF | Replay, s |\n|---|" + "--:|" * 7
    )
    for case in cases:
        started = time.process_time()
        record = replay(case.log, case.end, options.days, case.windows)
        seconds = time.process_time() - started
        if not record.windows:
            continue
        busy = (
            f"{record.busy_coverage:.1%} of {record.total('busy')}" if record.total("busy") else ""
        )
        print(
            f"| {case.name} | {record.score:.3f} | {starting_point_score(case, options.days):.3f} "
            f"| {record.coverage:.1%} | {busy} | {record.top_tenth['forecast']:.1%} "
            f"| {record.top_tenth['mtbf']:.1%} | {seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
