"""Which words of the fault column mean a fault."""

import re

import numpy as np
from django.utils.translation import gettext as _

from depots.names import clean_name
from maintenance.imports.source import Source
from maintenance.tabular import Parsed, word_key
from maintenance.tabular.table import BadCell, parse_distinct, quoted, require_value

# A tick or a cross is not among them: it may mean “found” as well as “passed”.
USUAL_MARKS = {
    **dict.fromkeys(["有故障", "是", "有", "故障", "yes", "true", "1", "fault"], "yes"),
    **dict.fromkeys(["无故障", "否", "无", "正常", "no", "false", "0", "nofault"], "no"),
}
MOST_LISTED = 50


def split_words(text: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split("[,，、]", text))))


def parse_faults(source: Source) -> Parsed:
    """With `fault_values`, every other word means no fault. Else each word needs its own mark."""
    column, choices = source.column("fault"), source.choices
    texts, codes = column.distinct()
    keys = [word_key(text) if clean_name(text) or text in ("/", "-") else "" for text in texts]
    faults = set(map(word_key, choices["fault_values"]))
    marks = USUAL_MARKS | (choices["words"] or {})
    if faults:
        marks = {k: "no" for k, text in zip(keys, texts, strict=True) if clean_name(text)}
        marks |= dict.fromkeys(faults, "yes")
    if blank := choices["blank_fault"]:
        marks |= {key: blank for key in ("", "/", "-") if key not in faults}

    def parse(cell: tuple[str, str]) -> bool:
        text, key = cell
        require_value(text)
        if not marks.get(key):
            raise BadCell(
                _("%s is not marked as a fault or as no fault.") % quoted(text)
                if key
                else _("the cell is empty.")
            )
        return marks[key] == "yes"

    words: dict[str, dict] = {}
    for text, key, count in zip(texts, keys, np.bincount(codes).tolist(), strict=True):
        word = {
            "key": key,
            "text": text[:60] if key else "",
            "mark": marks.get(key, ""),
            "count": 0,
        }
        words.setdefault(key, word)["count"] += count
    source.words = {
        "label": _("Which words in “%s” mean a fault") % column.header,
        "marks": {"yes": _("Fault"), "no": _("No fault")},
        "words": sorted(words.values(), key=lambda word: -word["count"])[:MOST_LISTED],
    }
    cells = list(zip(texts, keys, strict=True))
    parsed = parse_distinct(column.header, (cells, codes), parse, bool, False)
    if faults and not parsed.values.any():
        source.notes.append(_("No row has any of the fault values, so no row counts as a fault."))
    return source.checked(parsed)
