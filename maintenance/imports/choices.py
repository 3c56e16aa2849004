"""What a user says about a file: how to read it, and what to do with its doubtful rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE
from maintenance.tabular import DATE_ORDERS, ENCODINGS


@dataclass
class Choices:
    """Anything left out is worked out from the file, or asked for. All of it is plain JSON."""

    mapping: dict[str, str] = field(default_factory=dict)  # field: header, or "" for none
    options: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, option: str) -> Any:
        return self.options.get(option) or ""


class Option(NamedTuple):
    """One choice, as the command takes it and as the check page offers it."""

    argument: dict[str, Any]  # for argparse, with "flag" where that is not the option's name
    field: Callable[[], forms.Field] | None = None
    of_one_file: bool = False  # so it does not carry over to that file's corrected bad rows


def one_of(label: Any, answers: dict[str, Any], help_text: str, **more: Any) -> Option:
    choices = {"": _("Automatic"), **answers}
    return Option(
        {"choices": list(answers), "help": help_text, **more.pop("argument", {})},
        partial(forms.ChoiceField, label=label, choices=choices, required=False),
        **more,
    )


def whole_number(label: Any, least: int, most: int, help_text: str, **more: Any) -> Option:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ValueError(text)
        return int(text)

    field = partial(
        forms.IntegerField, label=label, min_value=least, max_value=most, required=False
    )
    return Option({"type": number, "help": help_text}, field, **more)


def several(label: Any, **argument: Any) -> Option:
    """The page offers the values that the file has."""
    boxes = forms.CheckboxSelectMultiple
    field = partial(forms.MultipleChoiceField, label=label, required=False, widget=boxes)
    return Option({"action": "append", **argument}, field, of_one_file=True)


def encoding_name(text: str) -> str:
    aliases = {"utf8": "utf_8", "utf16": "utf_16", "windows1252": "cp1252", "cp950": "big5"}
    aliases |= dict.fromkeys(["gbk", "gb2312", "cp936"], "gb18030") | {"utf8sig": "utf_8"}
    return aliases.get(re.sub("[-_]", "", text.lower()), text.lower())


FILE_OPTIONS = {
    "encoding": one_of(
        _("Encoding"),
        ENCODINGS,
        "of a text file",
        argument={"type": encoding_name},
        of_one_file=True,
    ),
    "sheets": several(_("Sheets"), flag="--sheet", metavar="NAME", help="read only this sheet"),
    "header_line": whole_number(
        _("Line of the header"), 1, 1000, "the line that has the headers", of_one_file=True
    ),
}
DATE_OPTIONS = {
    "date_order": one_of(_("Date order"), DATE_ORDERS, "for dates like 01/09/2026"),
    "swapped_dates": one_of(
        _("Excel swapped days and months"),
        {"yes": _("Yes"), "no": _("No")},
        "whether Excel swapped the day and the month of the dates that it could read",
        of_one_file=True,
    ),
    "year": whole_number(_("Year"), EARLIEST_DATE.year, LATEST_DATE.year, "of dates like 9月1日"),
}
READING_OPTIONS = {
    **FILE_OPTIONS,
    **DATE_OPTIONS,
    "fill_down": several(
        _("Fill gaps from the cell above"),
        metavar="COLUMN",
        help="fill this column's gaps from the cell above, as its merged cells did",
    ),
}


class Verdict(TextChoices):
    """What to do with a row that seems to correct a stored one."""

    KEEP = "keep", _("Keep what is stored, and leave out the row")
    UPDATE = "update", _("Replace what is stored with the row")
    ADD = "add", _("Add the row as well")


@dataclass
class Decisions:
    skip_bad_rows: bool = False
    changes: str = ""
    by_key: dict[int, str] = field(default_factory=dict)  # exceptions to `changes`
    fill_in: bool = False
    # What a preview showed, as a fingerprint. Nothing else is applied unseen.
    previewed: str | None = None

    def verdict(self, key: int) -> str:
        return self.by_key.get(key, self.changes)
