"""What calamine does not tell about a zipped workbook, read from its XML."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.parsers import expat
from zipfile import ZipFile

from . import limits
from .extras import Extras, is_identifier_format
from .table import NO_VALUE

MOST_ELEMENTS = 200_000  # Excel allows 64,000 cell styles

# A filled cell, and one beyond column Z.
_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>/]*>')
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
_HIDDEN_ROW = re.compile(rb'row r="(\d+)"[^<>]* hidden="(?:1|true)"')
# Where the result is an empty text, the cell's type says so.
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^<>]*t="str")[^<>]*><f(?:[^<>]*/>|[^<>]*>[^<]*</f>)'
    rb"(?:<v ?/>|<v></v>)?</c>"
)
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


def inspect_xlsx(archive: ZipFile) -> Callable[[str], Extras]:
    if "xl/workbook.xml" not in archive.namelist():
        return lambda name: Extras()  # .xlsb, or no workbook at all
    formats = _identifier_styles(archive) if "xl/styles.xml" in archive.namelist() else {}
    paths = dict(_sheet_paths(archive))

    def extras_of(name: str) -> Extras:
        extras = _scan(archive, paths[name]) if name in paths else Extras()

        def start(tag: str, cell: dict[str, str]) -> None:
            is_formatted = tag == "c" and cell.get("s") in formats and cell.get("t", "n") == "n"
            if is_formatted and (match := _REFERENCE.fullmatch(cell.get("r", ""))):
                column = _column_number(match[1]) - 1
                extras.formats[column, formats[cell["s"]]].append(int(match[2]) - 1)

        if formats and name in paths:
            _walk(archive, paths[name], start)
        return extras

    return extras_of


def inspect_ods(archive: ZipFile) -> Callable[[str], Extras]:
    sheets: dict[str, Extras] = defaultdict(Extras)
    sheet, row, next_row, column, next_column, widest, filled = Extras(), 0, 0, 0, 0, 0, 0
    number = ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column, next_column, widest, filled, number
        if tag == "table":
            sheet, next_row, widest, filled = sheets[attributes.get("table:name", "")], 0, 0, 0
        elif tag == "table-row":
            row, next_column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
            if attributes.get("table:visibility", "visible") != "visible":
                sheet.hidden_rows.append(row)
        elif tag in ("table-cell", "covered-table-cell"):
            column = next_column
            next_column += int(attributes.get("table:number-columns-repeated", 1))
            if height := int(attributes.get("table:number-rows-spanned", 0)):
                sheet.merges.append(((row, column), (row + height - 1, column)))
            is_number = attributes.get("office:value-type") == "float"
            number = attributes.get("office:value", "") if is_number else ""
            if "office:value-type" in attributes:
                widest, filled = max(widest, next_column), filled + 1
                limits.check_sheet_area(next_row, widest, filled)

    def shown(text: str) -> None:
        match = number.isdecimal() and re.fullmatch(rf'([^"]*?)(0*{number})', text[:60])
        if match and text != number and is_identifier_format(code := _code(*match.groups())):
            for at in range(column, next_column):
                sheet.formats[at, code].extend(range(row, next_row))

    _walk(archive, "content.xml", start, shown)
    return sheets.__getitem__


def _code(prefix: str, digits: str) -> str:
    return f'"{prefix}"' + "0" * (len(digits) if digits.startswith("0") else 1)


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


def _elements(archive: ZipFile, name: str, *tags: str) -> list[tuple[str, dict[str, str]]]:
    found: list[tuple[str, dict[str, str]]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag in tags:
            found.append((tag, attributes))
            if len(found) > MOST_ELEMENTS:
                raise ValueError(name)

    _walk(archive, name, start)
    return found


def _scan(archive: ZipFile, path: str) -> Extras:
    """By pattern, which is ten times quicker than parsing."""
    extras, rows, columns, filled, rest = Extras(), 0, 26, 0, b""
    with archive.open(path) as member:
        while chunk := member.read(limits.MEGABYTE):
            text, _end, rest = (rest[-limits.MEGABYTE :] + chunk).rpartition(b"row>")
            filled += text.count(b"c>")
            last = max(text.rfind(b"row r=", 0, text.rfind(b"c>")), 0)
            rows = max([rows, *(int(row) for _letters, row in _CELL.findall(text, last))])
            wide = set(_WIDE_CELL.findall(text))
            columns = max([columns, *(_column_number(letters.decode()) for letters in wide)])
            if b" hidden=" in text:
                extras.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(text)]
            for letters, row in _BARE_FORMULA.findall(text) if b"<f" in text else ():
                extras.formats[_column_number(letters.decode()) - 1, NO_VALUE].append(int(row) - 1)
    if columns > 26:
        limits.check_sheet_area(rows, columns, filled)
    return extras


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _identifier_styles(archive: ZipFile) -> dict[str, str]:
    """The cell styles with a number format such as 0000, each with that format."""
    formats: dict[str, str] = {}
    styles: list[str] = []
    for tag, attributes in _elements(archive, "xl/styles.xml", "numFmt", "cellXfs", "xf"):
        if tag == "numFmt" and is_identifier_format(attributes["formatCode"][:255]):
            formats[attributes["numFmtId"]] = attributes["formatCode"][:255]
        elif tag == "cellXfs":
            styles.clear()  # those before it are named styles, which cells do not refer to
        elif tag == "xf":
            styles.append(attributes.get("numFmtId", ""))
    return {str(at): formats[style] for at, style in enumerate(styles) if style in formats}


def _sheet_paths(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link["Id"]: link["Target"] for _tag, link in links}
    for _tag, sheet in _elements(archive, "xl/workbook.xml", "sheet"):
        if target := targets.get(sheet.get("r:id", "")):
            yield sheet["name"], posixpath.join("xl", target).lstrip("/")
