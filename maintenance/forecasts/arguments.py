"""The options that the forecast commands share."""

import argparse
import datetime as dt
from collections.abc import Callable

from django.core.management.base import CommandParser

from depots.toolkit.commands import iso_date
from depots.toolkit.dates import EARLIEST_DATE
from maintenance.forecasts.expected import DEFAULT_DAYS, MOST_DAYS
from maintenance.forecasts.units import GROUPINGS

LATEST_DATE = dt.date(2200, 1, 1)


def add_forecast_arguments(parser: CommandParser) -> None:
    parser.add_argument("--by", choices=GROUPINGS, default="path")
    parser.add_argument(
        "--as-of",
        type=_as_of,
        help="read no record after this date (default: the date of the latest record)",
    )
    parser.add_argument(
        "--days", type=count_up_to(MOST_DAYS), default=DEFAULT_DAYS, help="days to look ahead"
    )


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most}")
        return int(text)

    return count


def _as_of(text: str) -> dt.date:
    day = iso_date(text)
    if not EARLIEST_DATE <= day <= LATEST_DATE:
        raise argparse.ArgumentTypeError(f"{text!r} is not from {EARLIEST_DATE} to {LATEST_DATE}")
    return day
