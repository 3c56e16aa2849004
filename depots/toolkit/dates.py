"""What every date that a user gives must hold to."""

import datetime as dt

from django.utils.translation import gettext as _

from depots.errors import Refusal

EARLIEST_DATE = dt.date(1950, 1, 1)
LATEST_DATE = dt.date(2200, 1, 1)


def require_in_order(first: dt.date | None, last: dt.date | None) -> None:
    """Either end of the range may be open."""
    if first and last and first > last:
        raise Refusal(_("The last date comes before the first."))


def within_reason(day: dt.date) -> dt.date:
    if not EARLIEST_DATE <= day <= LATEST_DATE:
        raise ValueError(f"{day} is not from {EARLIEST_DATE} to {LATEST_DATE}")
    return day
