"""Numbers with either decimal mark, thousands separators and units."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from depots.errors import Refusal
from depots.names import clean_name

from .headers import header_key
from .table import SEPARATOR, BadCell, Column, Parsed, parse_distinct, quoted, require_value

MISSING = frozenset({"", "?", "nan", "null", "#n/a"})  # besides the placeholders for names
_OTHER_MARK = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = {mark: re.compile(rf"[0-9eE+\-{mark}\0]*") for mark in _OTHER_MARK}
_UNIT = re.compile(r"(.*\d)\s*(\D+)")


class DecimalMarkNeeded(Refusal):
    """Nothing in the file shows whether 1,234 is about one or about a thousand."""


def parse_numbers(
    column: Column,
    *,
    required: bool = False,
    decimal_mark: str = "",
    units: Mapping[str, float] | None = None,
) -> Parsed:
    """Values are finite float64, NaN where empty or bad.

    `units` gives the factor for each unit that may follow a number, such as {"万公里": 10_000}.
    Without `decimal_mark`, the column decides it, and failing that the rest of the file.
    """
    values = _parse_plain(column, decimal_mark or column.decimal_mark)
    if values is not None and not (required and np.isnan(values).any()):
        return Parsed(column.header, values, np.zeros(len(values), bool), lambda row: "")

    factors = {header_key(unit): factor for unit, factor in (units or {}).items()}
    texts, codes = column.distinct()
    cells = [(text, *_split_unit(text, factors)) for text in texts]
    mark = decimal_mark or _decide_mark(column, [digits for _text, digits, _factor in cells])
    plain = str.maketrans({mark: "."} | dict.fromkeys(_OTHER_MARK[mark] + " '’"))

    def parse(cell: tuple[str, str, float]) -> float:
        text, digits, factor = cell
        if digits.lower() in MISSING:
            if required:
                raise BadCell(_("the number is missing."))
            return math.nan
        if _FORMS[mark].fullmatch(digits):
            value = float(digits.translate(plain)) * factor
            if math.isfinite(value):
                return value
        require_value(text)
        raise BadCell(_("%(text)s is not a number.") % {"text": quoted(text)})

    return parse_distinct(column.header, (cells, codes), parse, np.float64, math.nan)


def _parse_plain(column: Column, mark: str) -> NDArray[np.float64] | None:
    """The quick way for a column of bare numbers and gaps, which large tables mostly have."""
    if not mark:
        return None
    parts = [np.empty(0)]
    with suppress(ValueError):
        for pack in column.packs:
            if not _PLAIN[mark].fullmatch(pack):
                return None
            cells = pack.replace(mark, ".").split(SEPARATOR)
            parts.append(np.array([c or "nan" for c in cells] if "" in cells else cells, float))
        values = np.concatenate(parts)
        return None if np.isinf(values).any() else values
    return None


def _split_unit(text: str, factors: Mapping[str, float]) -> tuple[str, float]:
    text = clean_name(text if text.isascii() else unicodedata.normalize("NFKC", text))
    text = text.replace("−", "-")
    if factors and (match := _UNIT.fullmatch(text[:100])) and header_key(match[2]) in factors:
        return match[1], factors[header_key(match[2])]
    return text, 1.0


def _decide_mark(column: Column, texts: list[str]) -> str:
    votes = dict.fromkeys(_FORMS, 0)
    doubtful = ""
    for text in texts:
        if "." in text or "," in text:
            marks = [mark for mark, form in _FORMS.items() if form.fullmatch(text)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks:
                doubtful = doubtful or text
    if doubtful and not column.from_text_file and any("." in text for text in texts):
        return "."  # a workbook's number cells always come with a point
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    if doubtful and not column.decimal_mark:
        raise DecimalMarkNeeded(
            _(
                "In column “%(column)s”, %(text)s is ambiguous: the mark could be a decimal mark "
                "or a thousands separator. Save the file as .xlsx, or without thousands separators."
            )
            % {"column": column.header, "text": quoted(doubtful)}
        )
    return column.decimal_mark or "."
