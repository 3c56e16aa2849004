"""Telling totals, subtotals and signature lines from data."""

import re

_CHINESE_TOTAL = r"(?:[合总總小共累]\s*[计計]|[汇匯][总總])"
_TOTAL = rf"(?:{_CHINESE_TOTAL}|共(?=\s*\d)|(?:grand |sub-?)?totals?|summe|sum)"
_SIGNATURE = (
    r"(?:[\u4e00-\u9fff ]{0,6}[人长長员員任章字名明注註核表批准期位]"
    r"|notes?|remarks?|signed|signature|[a-z]{4,10}ed by)\s*[:：]|```"
)
_AMOUNT = r"(?:[-/]|共?\s*[-+]?[\d.,][\d., ]{0,20}(?:[%条條项項件次台]|records?|rows?)?)?"

_OPENING = re.compile(f"{_TOTAL}|{_SIGNATURE}", re.IGNORECASE)
_SIGNATURE_CELL = re.compile(_SIGNATURE, re.IGNORECASE)
_TOTAL_CELL = re.compile(rf"{_TOTAL}[:：]? ?{_AMOUNT}", re.IGNORECASE)
_SUBTOTAL_CELL = re.compile(rf".{{0,20}}{_CHINESE_TOTAL}[:：]?")
_AMOUNT_CELL = re.compile(_AMOUNT, re.IGNORECASE)


def may_have_footer(texts: list[str], whole: str) -> bool:
    """A quick test of many rows, each joined into one text, and all joined into `whole`."""
    return any(mark in whole for mark in "计計总總") or any(map(_OPENING.match, texts))


def is_footer(row: list[str], width: int) -> bool:
    cells = list(filter(None, map(str.strip, row)))
    first, is_sparse = cells[0], 2 * len(cells) <= width
    if _SIGNATURE_CELL.match(first):
        return is_sparse
    if _TOTAL_CELL.fullmatch(first):
        # An English “total” may be a case's class, so its row needs a gap as well.
        if first.isascii():
            return len(cells) < width and _are_amounts(cells[1:])
        return is_sparse or _are_amounts(cells[1:])
    # 台车小计, or 小计 beside a team's merged cell
    at = 0 if _SUBTOTAL_CELL.fullmatch(first) or len(cells) == 1 else 1
    return (
        len(cells) < width
        and bool(_SUBTOTAL_CELL.fullmatch(cells[at]))
        and _are_amounts(cells[at + 1 :])
    )


def _are_amounts(cells: list[str]) -> bool:
    return all(_AMOUNT_CELL.fullmatch(cell) or _TOTAL_CELL.fullmatch(cell) for cell in cells)
