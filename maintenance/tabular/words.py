"""Names, and words from a fixed list."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.names import NAME_LENGTH, clean_name, key_of_clean, name_key

from .headers import header_key
from .table import DITTO_MARKS, BadCell, Column, Parsed, parse_distinct, quoted, require_value

_SHORTENED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")


@dataclass
class Names(Parsed):
    """`values` holds each row's index into `names` and `keys`, or -1 where it has no name."""

    names: list[str] = field(default_factory=list)  # the first spelling of each
    keys: list[str] = field(default_factory=list)

    def texts(self) -> list[str]:
        """Each row's name, "" where it has none."""
        return np.array([*self.names, ""], object)[self.values].tolist()


def parse_names(
    column: Column,
    *,
    required: bool = False,
    max_length: int = NAME_LENGTH,
    identifier: bool = False,
) -> Names:
    """Spellings that share a `name_key` are one name. An `identifier` must have all its digits."""
    index: dict[str, int] = {}
    names: list[str] = []

    def parse(text: str) -> int:
        name = clean_name(unicodedata.normalize("NFC", text))
        if not name:
            if required:
                raise BadCell(_("the cell is empty."))
            return -1
        if len(name) > max_length:
            raise BadCell(
                _("%(text)s is longer than %(limit)d characters.")
                % {"text": quoted(name), "limit": max_length}
            )
        if name[0] == "#" or name in DITTO_MARKS:
            require_value(name)
        if identifier and "+" in name and _SHORTENED.fullmatch(name):
            raise BadCell(
                _("%(text)s has lost digits. Format the column as text and enter it again.")
                % {"text": quoted(name)}
            )
        code = index.setdefault(key_of_clean(name), len(names))
        if code == len(names):
            names.append(name)
        return code

    parsed = parse_distinct(column.header, column.distinct(), parse, np.int32, -1)
    return Names(**vars(parsed), names=names, keys=list(index))


def parse_words(
    column: Column, words: Mapping[str, Any], *, required: bool = False, default: Any = None
) -> Parsed:
    """Each row's meaning in `words`, or `default` where it is empty. Any other word is bad."""
    meanings = {word_key(word): meaning for word, meaning in words.items()}

    def parse(text: str) -> Any:
        if (key := word_key(text)) in meanings:
            return meanings[key]
        if clean_name(text):
            require_value(text)
            raise BadCell(
                _("%(text)s is not one of: %(words)s.")
                % {"text": quoted(text), "words": ", ".join(words)}
            )
        if required:
            raise BadCell(_("the cell is empty."))
        return default

    return parse_distinct(column.header, column.distinct(), parse, object, default)


def word_key(word: str) -> str:
    # Signs and points tell numbers apart: -1 is not 1, but 1.0 is.
    key = name_key(word) or word.strip()
    return key.removesuffix(".0") if re.fullmatch(r"[-+.\d]+", key) else header_key(key) or key
