"""False alerts and power of the rising-path detector, checked daily on simulated depots.

python -m benchmarks.forecast_alerts
"""

import numpy as np

from benchmarks.forecast_logs import draw
from maintenance.mining.forecasting.history import FaultLog
from maintenance.mining.rising import rising

HISTORY = 210  # days before the first check
PATHS = 1000


def false_alerts_a_month(monthly: np.ndarray, months: int, clump: int = 1) -> float:
    """Alerts raised on steady paths with these monthly faults, which come `clump` at a time."""
    days = HISTORY + 30 * months
    log = draw(monthly[:, None] / 30 / clump * np.ones(days), np.random.default_rng(1))
    log = FaultLog(log.unit.repeat(clump), log.day.repeat(clump), log.units, 0)
    raised, open_alerts = 0, set()
    for day in range(HISTORY, days):
        now = {rise.unit for rise in rising(log, day, open_alerts)}
        raised += len(now - open_alerts)
        open_alerts = now
    return raised / months


def caught_share(runs: int, monthly: float = 30, factor: float = 3) -> float:
    """How often a path whose rate is multiplied is caught within two weeks, among 1,000."""
    rng, caught = np.random.default_rng(2), 0
    # Paths are tested one by one, so each simulated depot serves for twenty runs.
    for _ in range(runs // 20):
        rates = np.full((PATHS, HISTORY + 14), monthly / 30)
        rates[:20, HISTORY:] *= factor
        log = draw(rates, rng)
        found = {rise.unit for day in range(HISTORY, HISTORY + 14) for rise in rising(log, day)}
        caught += len(found & set(range(20)))
    return caught / runs


def main() -> None:
    busy, mixed = np.full(PATHS, 30.0), np.geomspace(0.1, 60, PATHS)
    print("| 1,000 steady paths, simulated for 60 months | False alerts a month |\n|---|--:|")
    for name, monthly, clump in (
        ("30 faults a month each", busy, 1),
        ("3 faults a month each", busy / 10, 1),
        ("0.1 to 60 faults a month", mixed, 1),
        ("0.1 to 60 faults a month, always in pairs", mixed, 2),
    ):
        print(f"| {name} | {false_alerts_a_month(monthly, 60, clump):.2f} |")
    print("\n| One path among 1,000, in 1,000 runs | Caught within two weeks |\n|---|--:|")
    for rate, factor in ((30, 3), (30, 2), (10, 3), (10, 5)):
        print(f"| {rate} faults a month, times {factor} | {caught_share(1000, rate, factor):.1%} |")


if __name__ == "__main__":
    main()
