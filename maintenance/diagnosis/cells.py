"""A file's column as numbers or categories, read alike for training and for new cases."""

import re

import numpy as np

from depots.names import CONTENT_LENGTH, clean_name, name_key
from maintenance import tabular
from maintenance.mining.decision_table import EMPTY, Column
from maintenance.tabular.numbers import MISSING

_DETECTION_LIMIT = re.compile(r"^\s*[<>≤≥＜＞]=?")
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:\.0+|,00?)")


def read_numbers(column: tabular.Column) -> tabular.Parsed:
    """A laboratory's “<0.5” or “>500” counts as the limit itself."""
    if any(sign in pack for pack in column.packs for sign in "<>≤≥＜＞"):
        bare = tabular.Column.of(column.header, [_DETECTION_LIMIT.sub("", cell) for cell in column])
        bare.decimal_mark = column.decimal_mark
        column = bare
    return tabular.parse_numbers(column)


def category_key(name: str) -> str:
    """What the spellings of one category share. Excel writes the code 1 as 1, 1.0 or 1,00."""
    key = name_key(name) or name
    return match[1] if (match := _WHOLE_NUMBER.fullmatch(key)) else key


def read_categories(column: tabular.Column, known: tuple[str, ...] | None = None) -> Column:
    """Categories in sorted order. Those that match one of `known` take its spelling."""
    texts, codes = column.distinct()
    # A dash usually stands for nothing, but beside “+” it is a test's result.
    dash_counts = "-" in known if known is not None else "+" in texts
    spellings = {category_key(name): name for name in known or ()}
    keys = []
    for text in texts:
        name = text if dash_counts and text == "-" else clean_name(text)[:CONTENT_LENGTH]
        keys.append("" if name.lower() in MISSING else category_key(name))
        spellings.setdefault(keys[-1], name)
    ordered = sorted(set(keys) - {""}, key=lambda key: (len(key) if key.isdigit() else 99, key))
    places = {"": EMPTY} | {key: place for place, key in enumerate(ordered, start=1)}
    values = np.array([places[key] for key in keys], dtype=np.int32)[codes]
    return Column(column.header, values, tuple(spellings[key] for key in ordered))
