"""Decision tables from plain Python values."""

import csv

import numpy as np

from maintenance.mining.decision_table import Column, DecisionTable
from tests.reference import reference_file


def column(name, cells):
    """Texts make a category and anything else a number. None is an empty cell."""
    cells = list(cells)
    if not any(isinstance(cell, str) for cell in cells):
        return Column(name, np.array(cells, dtype=float))
    categories = sorted(set(cells) - {None})
    codes = {None: 0} | {category: code for code, category in enumerate(categories, start=1)}
    return Column(name, np.array([codes[cell] for cell in cells]), tuple(categories))


def table(labels, **columns):
    classes, codes = np.unique([str(label) for label in labels], return_inverse=True)
    made = tuple(column(name, cells) for name, cells in columns.items())
    return DecisionTable(made, codes, tuple(classes.tolist()))


def reference_table(name):
    header, *rows = csv.reader(reference_file(f"oracles/{name}.csv").read_text().splitlines())
    *columns, labels = zip(*rows, strict=True)
    return table(labels, **dict(zip(header, map(_typed, columns), strict=False)))


def _typed(cells):
    try:
        return [float(cell) for cell in cells]
    except ValueError:
        return cells
