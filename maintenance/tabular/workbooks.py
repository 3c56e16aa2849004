"""Rows from .xlsx, .xls and .ods workbooks, as the text that a user would have typed."""

import io
import pickle
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from xml.parsers import expat

from django.utils.translation import gettext as _

from depots.errors import Refusal

from . import limits
from .extras import Extras
from .sheets import BLOCK_ROWS, Block, Progress, Sheet
from .workbook_xls import inspect_xls
from .workbook_xml import inspect_ods, inspect_xlsx

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
SCRIPT = Path(__file__).with_name("workbook_process.py")


@contextmanager
def open_workbook(data: bytes) -> Iterator["Workbook"]:
    # -P, or this folder's numbers.py would hide the standard library's.
    command = [sys.executable, "-P", str(SCRIPT), str(limits.WORKBOOK_MEMORY), str(BLOCK_ROWS)]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    try:
        yield Workbook(data, process)
    finally:
        process.kill()
        with suppress(OSError):
            process.communicate()


class Workbook:
    def __init__(self, data: bytes, process: Any) -> None:
        self._process, self._is_ods = process, False
        self._extras_of: Callable[[str], Extras]
        if data.startswith(ZIP_SIGNATURE):
            with _refusing_damage():
                archive = zipfile.ZipFile(io.BytesIO(data))
                limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
                self._is_ods = "content.xml" in archive.namelist()
                self._extras_of = (inspect_ods if self._is_ods else inspect_xlsx)(archive)
        else:
            self._extras_of = inspect_xls(data)
        visible = self._answer(data)
        self.names = list(visible)
        self.hidden = {name for name in visible if not visible[name]}

    def sheet(self, name: str, progress: Progress) -> Sheet:
        """Read it to its end before asking for another."""
        with _refusing_damage():
            extras = self._extras_of(name)
        start, end, merges = self._answer((name, not self._is_ods))
        extras.merges += merges or []
        sheet = Sheet(name, iter(()))

        def blocks() -> Iterator[Block]:
            line = 1
            while rows := self._answer():
                width = end[1] - start[1] + 1
                limits.check_shape(end[0] - start[0], width)
                for at in [at for at, row in enumerate(rows) if row is None]:
                    rows[at] = ["#NUM!"] * width
                    sheet.flaws[line + at] = _("A number is too large for its cell's time format.")
                yield range(line, line + len(rows)), rows
                line += len(rows)
                progress(line / (end[0] + 2))

        # The rows start at the sheet's first, but at its first used column.
        sheet.blocks = extras.applied(sheet, blocks(), left=start[1] if start else 0)
        return sheet

    def _answer(self, request: Any = None) -> Any:
        try:
            if request is not None:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            answer = "memory"
        if answer == "password":
            raise Refusal(_("The workbook has a password. Save a copy without one."))
        if answer == "memory":
            raise Refusal(
                _("The workbook is too large to read, or is damaged. Split it, or save it as CSV.")
            )
        if answer == "damage":
            raise _damage()
        return answer


def _damage() -> Refusal:
    return Refusal(
        _("The file is damaged, or is not a workbook. Open it in Excel and save it as .xlsx.")
    )


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        KeyError,
        OSError,
        OverflowError,
        RuntimeError,
        ValueError,
    ):
        raise _damage() from None
