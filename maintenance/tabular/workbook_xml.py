"""What calamine does not tell about a zipped workbook, read from its XML."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat
from zipfile import ZipFile

from . import limits

Range = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0

# A filled cell beyond column Z, and a row past 999.
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
_LOW_ROW = re.compile(rb'row r="(\d{4,})"[^<>/]*>')
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


@dataclass
class Extras:
    merges: list[Range] = field(default_factory=list)
    # By row: each column whose number is shown with leading zeros, and to how many digits.
    padding: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))


def inspect_xlsx(archive: ZipFile) -> dict[str, Extras]:
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            _check_area(archive, name)
    widths = _padded_styles(archive) if "xl/styles.xml" in archive.namelist() else {}
    if not widths:
        return {}
    return {sheet: _padded_cells(archive, path, widths) for sheet, path in _sheet_paths(archive)}


def inspect_ods(archive: ZipFile) -> dict[str, Extras]:
    sheets: dict[str, Extras] = defaultdict(Extras)
    sheet, row, next_row, column, next_column, widest, in_number = Extras(), 0, 0, 0, 0, 0, False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column, next_column, widest, in_number
        if tag == "table":
            sheet, next_row, widest = sheets[attributes.get("table:name", "")], 0, 0
        elif tag == "table-row":
            row, next_column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag in ("table-cell", "covered-table-cell"):
            column = next_column
            next_column += int(attributes.get("table:number-columns-repeated", 1))
            if height := int(attributes.get("table:number-rows-spanned", 0)):
                sheet.merges.append(((row, column), (row + height - 1, column)))
            in_number = attributes.get("office:value-type") == "float"
            if "office:value-type" in attributes:
                widest = max(widest, next_column)
                limits.check_sheet_area(next_row, widest)

    def shown(text: str) -> None:
        if in_number and re.fullmatch(r"0\d{1,30}", text):
            for repeated in range(row, next_row):
                sheet.padding[repeated] += [(at, len(text)) for at in range(column, next_column)]

    _walk(archive, "content.xml", start, shown)
    return sheets


def _walk(
    archive: ZipFile,
    name: str,
    start: Callable[[str, dict[str, str]], object],
    text: Callable[[str], None] | None = None,
) -> None:
    """Call `start` with each element's name, less its prefix, and its attributes."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = text
    with archive.open(name) as member:
        parser.ParseFile(member)


def _elements(archive: ZipFile, name: str) -> list[tuple[str, dict[str, str]]]:
    found = []
    _walk(archive, name, lambda tag, attributes: found.append((tag, attributes)))
    return found


def _check_area(archive: ZipFile, name: str) -> None:
    """calamine reserves the whole rectangle, so one stray far cell could exhaust the memory."""
    rows, columns, tail = 999, 26, b""
    with archive.open(name) as member:
        while chunk := member.read(limits.MEGABYTE):
            text, tail = tail + chunk, chunk[-500:]
            rows = max([rows, *map(int, _LOW_ROW.findall(text))])
            wide = set(_WIDE_CELL.findall(text))
            columns = max([columns, *(_column_number(letters.decode()) for letters in wide)])
    limits.check_shape(rows, 1)
    limits.check_shape(0, columns)
    if columns > 26:
        limits.check_sheet_area(rows, columns)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The cell styles with a number format such as 0000, each with its number of digits."""
    formats: dict[str, int] = {}
    styles: list[str] = []
    for tag, attributes in _elements(archive, "xl/styles.xml"):
        if tag == "numFmt" and re.fullmatch("0{2,30}", attributes["formatCode"]):
            formats[attributes["numFmtId"]] = len(attributes["formatCode"])
        elif tag == "cellXfs":
            styles.clear()  # those before it are named styles, which cells do not refer to
        elif tag == "xf":
            styles.append(attributes.get("numFmtId", ""))
    return {str(at): formats[style] for at, style in enumerate(styles) if style in formats}


def _sheet_paths(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels")
    targets = {link["Id"]: link["Target"] for tag, link in links if tag == "Relationship"}
    for tag, sheet in _elements(archive, "xl/workbook.xml"):
        if tag == "sheet" and (target := targets.get(sheet.get("r:id", ""))):
            yield sheet["name"], posixpath.join("xl", target).lstrip("/")


def _padded_cells(archive: ZipFile, path: str, widths: dict[str, int]) -> Extras:
    extras = Extras()

    def start(tag: str, cell: dict[str, str]) -> None:
        is_padded = tag == "c" and cell.get("s") in widths and cell.get("t", "n") == "n"
        if is_padded and (match := _REFERENCE.fullmatch(cell.get("r", ""))):
            column = _column_number(match[1]) - 1
            extras.padding[int(match[2]) - 1].append((column, widths[cell["s"]]))

    _walk(archive, path, start)
    return extras
