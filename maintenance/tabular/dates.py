"""Dates as depots write them. A time or a zone after the date never changes the day."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.parser import parserinfo
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.names import clean_name

from .table import BadCell, Column, Parsed, factorize, parse_distinct, quoted

DATE_ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR = 1901  # Excel shows an empty date as a day in 1899 or 1900
SERIAL_EPOCH = date(1899, 12, 30)

_TIME = re.compile(
    r"(?:[\s,]+|(?<=\d)T|(?<=[日号]))(?:at )?(?:[上下]午\s*)?\d{1,2}(?::\d\d|[时時点點])"
    r"[\d:.,分秒]*\s*(?:[ap]\.?m\.?|[上下]午)?\s*(?:Z|UTC|GMT|[A-Z]{1,2}[SD]?T)?\s*(?:[+-][\d:]+)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(
    r"\(?(?:星期|周|週)[一二三四五六日天]\)?|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,]?", re.I
)
_NUMERIC = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号號.]?", re.ASCII)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T?\d{6}|\.0)?", re.ASCII)
_SERIAL = re.compile(r"([1-7]\d{4})(?:[.,]\d+)?", re.ASCII)
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})", r"(?P<y>\d{4}|\d\d)"
_NAMED = [
    re.compile(r"[-/., ]*".join(parts[:2]) + r"[-/., ]+" + parts[2], re.IGNORECASE | re.ASCII)
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]
_MONTH_NAMES = parserinfo()

# A text's date under each order that it could be in, or under "" if its form fixes the order.
Readings = dict[str, date | None]


class DateOrderNeeded(Refusal):
    """The column does not show whether the day or the month comes first."""


@dataclass
class Dates(Parsed):
    order: str = ""  # "" if no cell depends on the order


def parse_dates(
    column: Column,
    *,
    order: str = "",
    earliest: date = date.min,
    latest: date | None = None,
    required: bool = True,
) -> Dates:
    """Values are datetime64[D], NaT where empty; `values.tolist()` gives dates and None.

    A date after `latest` is bad. Without `order`, the whole column decides it.
    """
    cells, codes = column.distinct()
    texts, text_codes = factorize(map(_date_part, cells))
    readings = {text: _readings(text) for text in texts}
    order = order or _decide_order(column.header, readings)

    def parse(text: str) -> date | None:
        if not text:
            if required:
                raise BadCell(_("the date is missing."))
            return None
        if not readings[text]:
            raise BadCell(_("%(text)s is not a date such as 2026-09-01.") % {"text": quoted(text)})
        day = readings[text].get("") or readings[text].get(order)
        if day is None or day < earliest:
            raise BadCell(_("%(text)s is not a possible date.") % {"text": quoted(text)})
        if latest and day > latest:
            raise BadCell(_("%(text)s is in the future.") % {"text": quoted(text)})
        return day

    parsed = parse_distinct(column.header, (texts, text_codes[codes]), parse, "M8[D]", None)
    order_matters = any(reading and "" not in reading for reading in readings.values())
    return Dates(**vars(parsed), order=order if order_matters else "")


def _date_part(cell: str) -> str:
    text = clean_name(cell if cell.isascii() else unicodedata.normalize("NFKC", cell))
    if len(text) > 60:
        return text
    return _TIME.sub("", text) if len(text) > 10 else text


def _readings(text: str) -> Readings:
    text = _WEEKDAY.sub("", text).strip()
    if match := _NUMERIC.fullmatch(text):
        first, mark, second, third = match.groups()
        if len(first) > 2 or mark == "年":
            return {"": _date(first, second, third)}
        return {
            "dmy": _date(third, second, first),
            "mdy": _date(third, first, second),
            "ymd": _date(first, second, third),
        }
    if match := _COMPACT.fullmatch(text):
        return {"": _date(*match.groups())}
    if match := _SERIAL.fullmatch(text):
        return {"": SERIAL_EPOCH + timedelta(int(match[1]))}
    for pattern in _NAMED:
        if (match := pattern.fullmatch(text)) and (month := _MONTH_NAMES.month(match["m"])):
            return {"": _date(match["y"], str(month), match["d"])}
    return {}


def _date(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= 69 else 2000  # as strptime does
    if number >= EARLIEST_YEAR and len(day) <= 2:
        with suppress(ValueError):
            return date(number, int(month), int(day))
    return None


def _decide_order(header: str, readings: dict[str, Readings]) -> str:
    # A text that is impossible in every order is a bad cell, and is no evidence.
    open_texts = {
        text: reading
        for text, reading in readings.items()
        if "" not in reading and any(reading.values())
    }
    fitting = [order for order in DATE_ORDERS if all(r[order] for r in open_texts.values())]
    if not fitting:
        misfits = (next(t for t, r in open_texts.items() if not r[o]) for o in DATE_ORDERS[:2])
        raise DateOrderNeeded(
            _(
                "Column “%(column)s” mixes day-first and month-first dates, such as %(texts)s. "
                "Correct them, or choose the date order."
            )
            % {"column": header, "texts": ", ".join(map(quoted, dict.fromkeys(misfits)))}
        )
    for text, reading in open_texts.items():
        days = sorted({str(reading[order]) for order in fitting})
        if len(days) > 1:
            raise DateOrderNeeded(
                _(
                    "In column “%(column)s”, %(text)s is ambiguous: it could be %(one)s or "
                    "%(other)s. Choose the date order."
                )
                % {"column": header, "text": quoted(text), "one": days[0], "other": days[1]}
            )
    return fitting[0]
