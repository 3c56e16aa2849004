"""Rows from CSV and TSV files."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, filterfalse, islice

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from depots.errors import Refusal

from . import limits
from .sheets import BLOCK_ROWS, Block, Progress, Sheet
from .table import place

ENCODINGS = {
    "utf_8": "UTF-8",
    "gb18030": "GBK / GB18030",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
}
DELIMITERS = ",\t;"
SAMPLE = 2**16
TELLING_LINES = 1000
_LINE_BREAK = re.compile(r"\r\n?|\n")


def detect_encoding(data: bytes) -> str:
    # Lines of plain ASCII read alike in all but UTF-16, and would only drown the evidence.
    telling = islice(filterfalse(bytes.isascii, io.BytesIO(data)), TELLING_LINES)
    matches = from_bytes(
        data if b"\0" in data[:SAMPLE] else b"".join(telling),
        cp_isolation=list(ENCODINGS),
        steps=1,
        chunk_size=SAMPLE,
        threshold=math.inf,  # codes and symbols look like noise to it
        preemptive_behaviour=False,
    )
    match = matches.best()
    if match is None:
        raise Refusal(
            _(
                "The file is not a workbook, or text in a known encoding. "
                "Save it as .xlsx or as CSV UTF-8."
            )
        )
    # Accents in UTF-8 are also valid GBK, but other text is hardly ever valid UTF-8 by chance.
    return "utf_8" if any(other.encoding == "utf_8" for other in matches) else match.encoding


def text_sheet(data: bytes, encoding: str, progress: Progress) -> Sheet:
    stream = io.BytesIO(data)
    text = io.TextIOWrapper(stream, "utf_8_sig" if encoding == "utf_8" else encoding, newline="")
    sample = data[:SAMPLE].decode(encoding, "ignore").lstrip("\ufeff")
    if sample.lstrip().startswith("<") and re.search(r"(?i)<(html|table|\?xml)", sample):
        raise Refusal(_("The file is a web page or XML. Open it in Excel and save it as .xlsx."))
    declared = re.match(r'"?sep=([^\r\n"])"?[\r\n]', sample)
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda mark: _fit(sample, mark))
    line_ends = max(data.count(b"\n"), data.count(b"\r"))
    if encoding != "utf_16" and b'"' not in data:
        limits.check_shape(line_ends - 1, 1)

    def blocks() -> Iterator[Block]:
        # Strict, since a quote left open would otherwise swallow the rows after it.
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        while True:
            first, rows = reader.line_num + 1, list[list[str]]()
            try:
                rows.extend(islice(reader, BLOCK_ROWS))
            except csv.Error as error:
                where = place("", _starting_lines(first, rows)[-1])
                if "field limit" in str(error):
                    raise limits.long_cell(where) from None
                raise Refusal(
                    _("%(place)s: a quote is not closed, or text follows its closing quote.")
                    % {"place": where}
                ) from None
            except UnicodeError:
                raise Refusal(
                    _("The file is not valid %(encoding)s. Choose another encoding.")
                    % {"encoding": ENCODINGS.get(encoding, encoding)}
                ) from None
            if not rows:
                return
            if declared and first == 1:
                rows[0] = []
            if reader.line_num - first + 1 == len(rows):
                yield range(first, first + len(rows)), rows
            else:
                yield _starting_lines(first, rows)[:-1], rows
            progress(stream.tell() / len(data))

    return Sheet("", blocks(), decimal_mark=_decimal_mark(sample, delimiter))


def _starting_lines(first: int, rows: list[list[str]]) -> list[int]:
    """The line on which each row starts, and the line after the last."""
    heights = (1 + len(_LINE_BREAK.findall(" ".join(row))) for row in rows)
    return list(accumulate(heights, initial=first))


def _sample_rows(sample: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(sample, newline="")
    return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 200))


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows the delimiter splits to one width. Titles defeat csv.Sniffer."""
    widths = Counter(len(row) for row in _sample_rows(sample, delimiter) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _decimal_mark(sample: str, delimiter: str) -> str:
    cells = [cell.strip() for row in _sample_rows(sample, delimiter) for cell in row]
    shown = {
        mark
        for mark in ".,"
        if any(re.fullmatch(rf"-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))", c) for c in cells)
    }
    if len(shown) == 1:
        return shown.pop()
    # Excel writes semicolons where the comma is the decimal mark, but other programs do too.
    return "" if delimiter == ";" else "."
