"""Whether a locomotive can run another so many km before a repair must be done."""

import math
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from maintenance.scheduling.due import Due, Limit, Mileage, Status, add_days


class Verdict(StrEnum):
    """Worst first."""

    NO = "no"
    UNKNOWN = "unknown"
    TOLERANCE = "tolerance"  # yes, but past a nominal distance
    YES = "yes"


class Finding(NamedTuple):
    due: Due
    verdict: Verdict
    limit: Limit | None = None


class Trip(NamedTuple):
    verdict: Verdict
    findings: list[Finding]  # the levels that keep the answer from a plain yes, worst first
    last_day: date
    unread_km: int  # presumably run since the latest reading, and counted against the limits
    spare_km: int | None  # the most it could run, tolerance included


def check_trip(
    dues: Sequence[Due],
    mileage: Mileage | None,
    today: date,
    km: int,
    days: int | None = None,
    usual_daily_km: float = 0,
) -> Trip:
    """A trip that starts today. Without `days`, it is run at its own daily km, or the usual."""
    if days is None:
        pace = (mileage and mileage.daily_km) or usual_daily_km
        days = math.ceil(km / pace) if pace else 1
    last_day = add_days(today, max(days, 1) - 1)
    start_km = round(mileage.km_on(today)) if mileage else 0
    findings = [_check_level(due, start_km + km, last_day) for due in dues]
    findings.sort(key=lambda finding: list(Verdict).index(finding.verdict))
    spare = min((due.max_km - start_km for due in dues if due.max_km is not None), default=None)
    return Trip(
        findings[0].verdict if findings else Verdict.UNKNOWN,
        [finding for finding in findings if finding.verdict != Verdict.YES],
        last_day,
        start_km - mileage.km if mileage else 0,
        None if spare is None else max(spare, 0),
    )


def _check_level(due: Due, end_km: int, last_day: date) -> Finding:
    if due.max_km is not None and end_km > due.max_km:
        return Finding(due, Verdict.NO, Limit.DISTANCE)
    if due.due_date and last_day > due.due_date:
        return Finding(due, Verdict.NO, Limit.TIME)
    if due.status == Status.UNKNOWN:
        return Finding(due, Verdict.UNKNOWN)
    if due.due_km is not None and end_km > due.due_km:
        return Finding(due, Verdict.TOLERANCE, Limit.DISTANCE)
    return Finding(due, Verdict.YES)
