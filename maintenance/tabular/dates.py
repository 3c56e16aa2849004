"""Dates as depots write them. A time or a zone after the date never changes the day."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from dateutil.parser import parserinfo
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from numpy.typing import NDArray

from depots.errors import Refusal
from depots.names import clean_name

from .questions import Question
from .table import BadCell, Column, Parsed, factorize, parse_distinct, quoted, require_value

DATE_ORDERS = {
    "dmy": gettext_lazy("Day first (31/12/2026)"),
    "mdy": gettext_lazy("Month first (12/31/2026)"),
    "ymd": gettext_lazy("Year first (26/12/31)"),
}
MOSTLY = 0.8
MOST_DAYS = 300_000  # a century, in several spellings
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
_CHINESE_MONTHS = {word: at for at, word in enumerate([*"一二三四五六七八九十", "十一", "十二"], 1)}
# With no point between day and month, since Excel keeps 9.10 as the number 9.1.
_PARTIAL = re.compile(
    r"(?:\d\d? ?月 ?\d\d? ?[日号號]?|\d\d?[日号號]|\d\d?[-/]\d\d?"
    r"|\d\d?(?:st|nd|rd|th)?[- ][a-z]{3,9}|[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?)",
    re.IGNORECASE | re.ASCII,
)
_YEAR_ALONE = re.compile(r"(?<![\dA-Za-z])(?<![A-Za-z\d]-)((?:19[5-9]|20\d)\d)(?![\d号號台条條])")
_MONTH_ALONE = re.compile(r"(?<!\d)(\d\d?) ?月|(?<!\d)\d{4}[-./](\d\d?)(?!\d)")

# A text's date under each order that it could be in, or under "" if its form fixes the order.
Readings = dict[str, date | None]


class DateOrderNeeded(Question):
    """The column does not show whether the day or the month comes first."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "date_order", DATE_ORDERS)


@dataclass
class Dates(Parsed):
    order: str = ""  # "" if no cell depends on the order


class Period(NamedTuple):
    """What a title says of the dates under it."""

    year: int = 0
    month: int = 0


def stated_year(title: str) -> int:
    """0 unless the title names just one."""
    years = set(_YEAR_ALONE.findall(unicodedata.normalize("NFKC", title)))
    return int(years.pop()) if len(years) == 1 else 0


def stated_month(title: str) -> int:
    title = unicodedata.normalize("NFKC", title)
    months = {int(a or b) for a, b in _MONTH_ALONE.findall(title)}
    months |= {_MONTH_NAMES.month(word) or 0 for word in re.findall("[A-Za-z]{3,9}", title)}
    months |= {_CHINESE_MONTHS.get(word, 0) for word in re.findall("(十[一二]|.)月", title)}
    months &= set(range(1, 13))
    return months.pop() if len(months) == 1 else 0


def parse_dates(
    column: Column,
    *,
    order: str = "",
    swapped: str = "",
    periods: tuple[Sequence[Period], NDArray[np.int32]] | None = None,
    earliest: date = date.min,
    latest: date | None = None,
    required: bool = True,
) -> Dates:
    """Values are datetime64[D], NaT where empty; `values.tolist()` gives dates and None.

    A date after `latest` is bad. Without `order`, the whole column decides it. `swapped` answers
    the question of `_ask_if_swapped`. `periods` gives some, and each row's index into them.
    """
    cells, codes = column.distinct()
    texts, text_codes = factorize(map(_date_part, cells))
    codes = text_codes[codes]
    del cells
    if len(texts) > MOST_DAYS:
        raise Refusal(
            _("Column “%s” has too many different values to be one of dates.") % column.header
        )
    if periods and any(map(_is_partial, texts)):
        texts, codes = _completed(column.header, texts, codes, *periods)
    readings = {text: _readings(text) for text in texts}
    if swapped == "yes":
        readings = {text: _swapped(reading) for text, reading in readings.items()}
    elif not swapped:
        _ask_if_swapped(column.header, readings)
    order = order or _decide_order(column.header, readings)

    def parse(text: str) -> date | None:
        if not text:
            if required:
                raise BadCell(_("the date is missing."))
            return None
        if not readings[text]:
            require_value(text)
            raise BadCell(_("%(text)s is not a date such as 2026-09-01.") % {"text": quoted(text)})
        day = readings[text].get("") or readings[text].get(order)
        if day is None or day < earliest:
            raise BadCell(_("%(text)s is not a possible date.") % {"text": quoted(text)})
        if latest and day > latest:
            raise BadCell(_("%(text)s is in the future.") % {"text": quoted(text)})
        return day

    parsed = parse_distinct(column.header, (texts, codes), parse, "M8[D]", None)
    order_matters = any(reading and "" not in reading for reading in readings.values())
    return Dates(**vars(parsed), order=order if order_matters else "")


def _is_partial(text: str) -> bool:
    return len(text) < 16 and bool(_PARTIAL.fullmatch(_WEEKDAY.sub("", text).strip()))


def _completed(
    header: str,
    texts: list[str],
    codes: NDArray[np.int32],
    periods: Sequence[Period],
    period_codes: NDArray[np.int32],
) -> tuple[list[str], NDArray[np.int32]]:
    """Dates such as 9月1日, with the year of their own sheet's title."""
    pairs, places = np.unique(codes * np.int64(len(periods)) + period_codes, return_inverse=True)
    completed = []
    for code, period in (divmod(pair, len(periods)) for pair in pairs.tolist()):
        text, (year, month) = texts[code], periods[period]
        if _is_partial(text):
            if not year:
                message = _("In column “%(column)s”, %(text)s has no year. Give the year.")
                raise Question(message % {"column": header, "text": quoted(text)}, "year")
            text = _with_year(_WEEKDAY.sub("", text).strip(), year, month)
        completed.append(text)
    return completed, places.astype(np.int32)


def _with_year(text: str, year: int, month: int) -> str:
    if text[-1] in "日号號" and "月" not in text:
        return f"{year}年{month}月{text}" if month else text

    def in_year(year: int) -> str:
        return (
            f"{year}年{text}"
            if "月" in text
            else f"{text}{'/' if text[0].isdigit() else ' '}{year}"
        )

    # January's sheet may begin with the last days of December.
    months = {day.month for day in _readings(in_year(year)).values() if day}
    turn = {(1, 12): -1, (12, 1): 1}.get((month, months.pop()), 0) if len(months) == 1 else 0
    return in_year(year + turn)


def _swapped(reading: Readings) -> Readings:
    day = reading.get("")
    return {"": date(day.year, day.day, day.month)} if day and day.day <= 12 else reading


def _ask_if_swapped(header: str, readings: dict[str, Readings]) -> None:
    """Excel turns what it can read into dates, in its own order, and leaves the rest as text."""
    fixed = [day for reading in readings.values() if (day := reading.get(""))]
    typed = {text: r for text, r in readings.items() if r.get("dmy") or r.get("mdy")}
    left = [text for text, reading in typed.items() if not (reading["dmy"] and reading["mdy"])]
    doubtful = next((day for day in fixed if day.month != day.day <= 12), None)
    mostly_early = sum(day.day <= 12 for day in fixed) >= MOSTLY * len(fixed)
    if doubtful and mostly_early and left and len(left) >= MOSTLY * len(typed):
        values = {"column": header, "text": quoted(left[0]), "day": doubtful}
        values["other"] = date(doubtful.year, doubtful.day, doubtful.month)
        message = _(
            "Column “%(column)s” has text such as %(text)s beside dates such as %(day)s. "
            "Excel may have swapped the day and the month of those dates."
        )
        answers = {
            "yes": _("They are swapped: %(day)s stands for %(other)s.") % values,
            "no": _("They are right as they are."),
        }
        raise Question(message % values, "swapped_dates", answers)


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
        misfits = (next(t for t, r in open_texts.items() if not r[o]) for o in ("dmy", "mdy"))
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
