"""The depot's own repair records as a table to learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot, Locomotive
from maintenance import tabular
from maintenance.diagnosis.columns import ColumnKind, Guess, Why, survey
from maintenance.imports import bulk
from maintenance.records.selection import DIMENSIONS, select

FIELDS = ("locomotive", "level", "component", "team", "subgroup", "content")
KEYS = ("locomotive", "model", *FIELDS[1:])


def records_table(depot: Depot) -> tabular.Table:
    """A column for each of KEYS and one for the fault state. A row's line is its record's id."""
    query = select(depot, {}).values_list("pk", *FIELDS, "fault")
    blocks = [np.array(block, dtype=float) for block in bulk.fetch_columns(query)]
    if not blocks:
        raise Refusal(_("The depot has no repair records yet."))
    # Through floats, so that an unassigned name becomes NaN and then the id 0.
    values = np.nan_to_num(np.concatenate(blocks, axis=1)).astype(np.int64)
    numbers, *linked, faults = values[:, values[0].argsort()]
    ids = dict(zip(FIELDS, linked, strict=True))

    def column(header: Any, keys: np.ndarray, names: dict[int, str | None]) -> tabular.Column:
        return tabular.Column.of(str(header), [names.get(key) or "" for key in keys.tolist()])

    columns = []
    for key in KEYS:
        owner, field = (Locomotive, "model__name") if key == "model" else (DIMENSIONS[key], "name")
        names = dict(owner.objects.filter(depot=depot).values_list("pk", field))
        header = DIMENSIONS[key]._meta.verbose_name
        columns.append(column(header, ids.get(key, ids["locomotive"]), names))
    columns.append(column(_("Fault state"), faults, {0: _("No fault"), 1: _("Fault")}))
    return tabular.Table(columns, numbers, [""], np.zeros(len(numbers), dtype=np.int32))


def survey_records(table: tabular.Table) -> Sequence[Guess]:
    """Names are categories even where they are digits, and the content gives the answer away."""
    guesses = survey(table)
    left_out = {"locomotive": Why.IDENTIFIER, "content": Why.AFTERWARDS}
    for key, guess in zip(KEYS, guesses, strict=False):
        if guess.why not in (Why.EMPTY, Why.CONSTANT):
            guess.why = left_out.get(key, "")
            guess.kind = ColumnKind.IGNORED if guess.why else ColumnKind.CATEGORY
    return guesses
