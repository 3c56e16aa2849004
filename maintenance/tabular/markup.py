"""Rows from a web page or an XML spreadsheet, which many programs export under the name .xls."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from . import limits
from .decoding import Text
from .extras import Extras
from .sheets import BLOCK_ROWS, Block, Sheet

ROW_TAGS, CELL_TAGS = ("tr", "row"), ("td", "th", "cell")
TITLE_TAGS = ("h1", "h2", "h3", "h4", "p", "caption", "center")
UNSHOWN_TAGS = ("style", "script", "comment")


def is_markup(text: Text) -> bool:
    return text.start.lstrip().startswith("<") and bool(
        re.search(r"(?i)<(html|table|\?xml|!doctype|meta)", text.start)
    )


def markup_sheets(text: Text) -> list[Sheet]:
    """One sheet for each table."""
    from lxml import etree

    parser = etree.HTMLParser(target=(page := _Page()), huge_tree=True)
    for lines in text.blocks():
        parser.feed("".join(lines))
    parser.close()
    return [grid.sheet(text) for grid in page.grids if grid.rows]


@dataclass
class _Grid:
    name: str
    rows: list[str] = field(default_factory=list)  # each packed, as a `Column` is
    row: list[str] = field(default_factory=list)
    covered: dict[int, int] = field(default_factory=dict)  # column: the last row of its merge
    extras: Extras = field(default_factory=Extras)

    def add_cell(self, text: str, attributes: Mapping[str, str]) -> None:
        def number(name: str, default: int) -> int:
            given = attributes.get(name, "").strip()[:9]
            return int(given) if given.isdecimal() else default

        here, column = len(self.rows), max(number("ss:index", 0) - 1, len(self.row))
        while self.covered.get(column, -1) >= here:
            column += 1
        width = max(number("colspan", number("ss:mergeacross", 0) + 1), 1)
        limits.check_shape(here, column + width)
        if (height := number("rowspan", number("ss:mergedown", 0) + 1)) > 1:
            self.extras.merges.append(((here, column), (here + height - 1, column)))
            self.covered |= dict.fromkeys(range(column, column + width), here + height - 1)
        self.row += [*[""] * (column - len(self.row)), text, *[""] * (width - 1)]

    def end_row(self) -> None:
        self.rows.append("\0".join(self.row))
        self.row = []

    def sheet(self, text: Text) -> Sheet:
        width = 1 + max(row.count("\0") for row in self.rows)
        limits.check_shape(len(self.rows), width)
        sheet = Sheet(self.name, iter(()), is_text=True)
        cause = next(iter(text.flaws.values()), "")
        sheet.flaws = {n: cause for n, row in enumerate(self.rows, 1) if cause and "\ufffd" in row}

        def blocks() -> Iterator[Block]:
            for start in range(0, len(self.rows), BLOCK_ROWS):
                rows = [row.split("\0") for row in self.rows[start : start + BLOCK_ROWS]]
                padded = [row + [""] * (width - len(row)) for row in rows]
                yield range(start + 1, start + 1 + len(rows)), padded

        sheet.blocks = self.extras.applied(sheet, blocks())
        return sheet


class _Page:
    """The parser's target. A table inside a cell is a table of its own."""

    def __init__(self) -> None:
        self.grids: list[_Grid] = []
        self.open: list[_Grid] = []
        self.titles: list[str] = []
        self.texts: list[str] = []
        self.attributes: Mapping[str, str] = {}
        self.name, self.unshown = "", False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in CELL_TAGS:
            self.texts, self.attributes = [], attributes
        elif tag == "table":
            name = self.name or str(len(self.grids) + 1)
            self.open.append(_Grid(name, self.titles))
            self.grids.append(self.open[-1])
            self.titles, self.texts, self.name = [], [], ""
        elif tag == "worksheet":
            self.name = attributes.get("ss:name", "")
        elif tag in ("br", "p", "div"):
            self.texts.append(" ")
        self.unshown |= tag in UNSHOWN_TAGS

    def data(self, text: str) -> None:
        if not self.unshown:
            self.texts.append(text)

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in UNSHOWN_TAGS:
            self.unshown = False
        elif tag in CELL_TAGS and self.open:
            self.open[-1].add_cell(self._take_text(), self.attributes)
        elif tag in ROW_TAGS and self.open:
            self.open[-1].end_row()
        elif tag == "table" and self.open:
            self.open.pop()
        elif tag == "caption" and self.open:
            self.open[-1].rows.append(self._take_text())
        elif tag in TITLE_TAGS and not self.open and (title := self._take_text()):
            self.titles.append(title)

    def close(self) -> None:
        pass

    def _take_text(self) -> str:
        text, self.texts = " ".join("".join(self.texts).split()), []
        return text.replace("\0", "")
