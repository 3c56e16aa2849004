"""The options that the forecast commands share."""

import argparse
from collections.abc import Callable

from django.core.management.base import CommandParser

from depots.toolkit.commands import iso_date
from maintenance.forecasts.expected import DEFAULT_DAYS, MOST_DAYS
from maintenance.forecasts.units import GROUPINGS


def add_forecast_arguments(parser: CommandParser) -> None:
    parser.add_argument("--by", choices=GROUPINGS, default="path")
    parser.add_argument(
        "--as-of",
        type=iso_date,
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
