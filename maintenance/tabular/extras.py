"""What a sheet shows beyond its cells' bare values: merges, number formats and hidden rows."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from .sheets import Block, Sheet
from .table import NO_VALUE

Range = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0

_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(.)', re.DOTALL)


@dataclass
class Extras:
    merges: list[Range] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    # For a column and a number format, the rows that have it, in order. NO_VALUE counts as one.
    formats: dict[tuple[int, str], "array[int]"] = field(
        default_factory=lambda: defaultdict(lambda: array("i"))
    )

    def applied(self, sheet: Sheet, blocks: Iterator[Block], left: int = 0) -> Iterator[Block]:
        """The rows as their user sees them. They start at line 1, and at the column `left`."""
        sheet.hidden_lines = [row + 1 for row in self.hidden_rows]
        starting = defaultdict(list)
        # Not across columns: a team merged over the subgroup's column is not a subgroup.
        for (top, column), (bottom, _right) in self.merges:
            if bottom > top and column >= left:
                starting[top + 1].append((column - left, bottom + 1))
        running: dict[int, tuple[int, str]] = {}
        for lines, rows in blocks:
            self._format(rows, lines[0] - 1, left)
            for line, row in zip(lines, rows, strict=True) if starting else ():
                running = {at: merge for at, merge in running.items() if merge[0] >= line}
                # A record whose every cell is merged over two rows is one record.
                if running and any(cell for at, cell in enumerate(row) if at not in running):
                    for at, (_last, text) in running.items():
                        row[at] = text
                        sheet.repeats[at].append(line)
                for at, last in starting.get(line, ()):
                    if at < len(row):
                        running[at] = last, row[at]
            yield lines, rows

    def _format(self, rows: list[list[str]], top: int, left: int) -> None:
        for (column, code), numbers in self.formats.items():
            at = column - left
            for number in numbers[
                bisect_left(numbers, top) : bisect_left(numbers, top + len(rows))
            ]:
                if 0 <= at < len(row := rows[number - top]):
                    row[at] = NO_VALUE if code == NO_VALUE else shown(row[at], code)


@cache
def _template(code: str) -> list[str | None]:
    """A format's characters, with None for each 0 and "" for each #. Empty for an amount's."""
    parts: list[str | None] = []
    for match in _PART.finditer(code):
        literal, symbol = match[1] or match[2], match[3]
        if symbol == ";":
            break
        if symbol and symbol in ".,%?/@Eeymdhs":
            return []
        if literal or symbol:
            parts.append(literal or {"0": None, "#": ""}.get(symbol, symbol))
    digits = [at for at, part in enumerate(parts) if not part]
    prefix = "".join(filter(None, parts[: digits[0]])) if digits else ""
    is_named = re.search(r"[^\W_]", re.sub("(?i)rmb|usd|cny|eur|us(?=[$])", "", prefix))
    return parts if parts.count(None) > 1 or is_named else []


def is_identifier_format(code: str) -> bool:
    """Such as 0000 or "DF4B-"0000, under which the number 123 is not what its user knows."""
    return bool(_template(code))


def shown(number: str, code: str) -> str:
    if not number.isdecimal():
        return number
    digits, parts, text = list(number), _template(code), []
    first = next(at for at, part in enumerate(parts) if not part)
    for at, part in reversed(list(enumerate(parts))):
        text.append(part or (digits.pop() if digits else "0" if part is None else ""))
        if at == first:
            text.append("".join(digits))
    return "".join(reversed(text)).strip()
