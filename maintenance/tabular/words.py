"""Names, and words from a fixed list."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.names import NAME_LENGTH, clean_name, name_key

from .headers import header_key
from .table import BadCell, Column, Parsed, parse_distinct, quoted

FAULT_WORDS = {
    **dict.fromkeys(["有故障", "是", "故障", "yes", "true", "1", "fault"], True),
    **dict.fromkeys(["无故障", "否", "正常", "no", "false", "0", "no fault"], False),
}
_SHORTENED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
_FORMULA_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"})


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
        if name in _FORMULA_ERRORS:
            raise BadCell(_("%(text)s is a formula's error.") % {"text": quoted(name)})
        if identifier and "+" in name and _SHORTENED.fullmatch(name):
            raise BadCell(
                _("%(text)s has lost digits. Format the column as text and enter it again.")
                % {"text": quoted(name)}
            )
        code = index.setdefault(name_key(name), len(names))
        if code == len(names):
            names.append(name)
        return code

    parsed = parse_distinct(column.header, column.distinct(), parse, np.int32, -1)
    return Names(**vars(parsed), names=names, keys=list(index))


def parse_words(
    column: Column, words: Mapping[str, Any], *, required: bool = False, default: Any = None
) -> Parsed:
    """Each row's meaning in `words`, or `default` where it is empty. Any other word is bad."""
    meanings = {_word_key(word): meaning for word, meaning in words.items()}

    def parse(text: str) -> Any:
        if (key := _word_key(text)) in meanings:
            return meanings[key]
        if clean_name(text):
            raise BadCell(
                _("%(text)s is not one of: %(words)s.")
                % {"text": quoted(text), "words": ", ".join(words)}
            )
        if required:
            raise BadCell(_("the cell is empty."))
        return default

    return parse_distinct(column.header, column.distinct(), parse, object, default)


def parse_faults(column: Column, fault_values: Iterable[str] = ()) -> Parsed:
    """Values are booleans. With `fault_values`, every other non-empty word means no fault."""
    faults = set(map(_word_key, fault_values))
    words = FAULT_WORDS
    if faults:
        texts = filter(clean_name, column.distinct()[0])
        words = {text: _word_key(text) in faults for text in texts}
    parsed = parse_words(column, words, required=True, default=False)
    parsed.values = parsed.values.astype(bool)
    return parsed


def _word_key(word: str) -> str:
    # Signs and points tell numbers apart: -1 is not 1, but 1.0 is.
    key = name_key(word)
    return key.removesuffix(".0") if re.fullmatch(r"[-+.\d]+", key) else header_key(key)
