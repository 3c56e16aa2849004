"""Bytes to lines of text."""

import codecs
import io
import math
from collections.abc import Iterable, Iterator
from itertools import islice

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from depots.errors import Refusal

from .questions import Question
from .sheets import BLOCK_ROWS, Progress
from .table import quoted

ENCODINGS = {
    "utf_8": "UTF-8",
    "gb18030": "GBK / GB18030",
    "big5": "Big5",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
}
SAMPLE = 2**16  # the library takes twelve times its input in memory
# The library's own threshold. Given to it, it would also rule out UTF-8 text such as DF4B型.
MOST_CHAOS = 0.2
UNDECODED = "\udcff"  # no decoder gives a lone surrogate

codecs.register_error("undecoded", lambda error: (UNDECODED, error.end))


class Text:
    """A file's lines. Under an encoding that the user chose, a damaged line is only a flaw."""

    def __init__(self, data: bytes, chosen: str, progress: Progress) -> None:
        self.data, self.chosen, self.progress = data, chosen, progress
        self.encoding = chosen or _encoding_of(data)
        self.start = data[:SAMPLE].decode(self.encoding, "ignore").lstrip("\ufeff")
        self.flaws: dict[int, str] = {}

    def blocks(self) -> Iterator[list[str]]:
        stream, read = io.BytesIO(self.data), 0
        codec = "utf_8_sig" if self.encoding == "utf_8" else self.encoding
        text = io.TextIOWrapper(stream, codec, "undecoded" if self.chosen else "strict", newline="")
        try:
            while lines := list(islice(text, BLOCK_ROWS)):
                if self.chosen and UNDECODED in "".join(lines):
                    self._note_damage(lines, read + 1)
                read += len(lines)
                self.progress(stream.tell() / len(self.data))
                yield lines
        except UnicodeError:
            raise _which_encoding(self.data, ENCODINGS, failed=self.encoding) from None

    def _note_damage(self, lines: list[str], first: int) -> None:
        name = ENCODINGS[self.encoding]
        if first == 1 and UNDECODED in lines[0]:
            raise _which_encoding(self.data, ENCODINGS, failed=self.encoding)
        cause = _("The line has a damaged character, which is not valid %s.") % name
        for at, line in enumerate(lines):
            if UNDECODED in line:
                lines[at], self.flaws[first + at] = line.replace(UNDECODED, "\ufffd"), cause


def _encoding_of(data: bytes) -> str:
    start = data if len(data) <= SAMPLE else data[:SAMPLE].rpartition(b"\n")[0] or data[:SAMPLE]
    matches = from_bytes(
        start, cp_isolation=list(ENCODINGS), steps=1, chunk_size=len(start), threshold=math.inf
    )
    candidates = [m.encoding for m in matches if m.encoding == "utf_8" or m.chaos < MOST_CHAOS]
    if "utf_8" in candidates:
        return "utf_8"
    if len(candidates) == 1:
        return candidates[0]
    raise _which_encoding(data, candidates or ENCODINGS)


def _which_encoding(data: bytes, candidates: Iterable[str], failed: str = "ascii") -> Refusal:
    if b"\0" in data[:SAMPLE]:
        return Refusal(
            _("The file is not a workbook, or plain text. Save it as .xlsx or as CSV UTF-8.")
        )
    lines = enumerate(io.BytesIO(data), start=1)
    number, line = next(
        ((n, each) for n, each in lines if UNDECODED in each.decode(failed, "undecoded")), (1, b"")
    )
    plain = next((at for at, byte in enumerate(line) if byte > 127), 0)
    part = line[max(plain - 40, 0) :].strip()
    answers = {
        name: f"{label}: {quoted(part[:400].decode(name, 'replace'))}"
        for name, label in ENCODINGS.items()
        if name in candidates and name != "utf_16"
    }
    message = _("The file's encoding is unclear. Choose the one in which line %d reads right.")
    return Question(message % number, "encoding", answers)
