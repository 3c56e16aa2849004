"""Whole columns of a query as arrays, several times quicker than fetching its rows."""

import datetime as dt
from typing import Any

import numpy as np
from django.db.models import Aggregate, QuerySet, TextField
from numpy.typing import NDArray

Columns = dict[str, NDArray[np.int32]]

UNIX_EPOCH = dt.date(1970, 1, 1).toordinal()


class Joined(Aggregate):
    """A whole column as one text: several times quicker to fetch and parse than its rows."""

    template = "STRING_AGG(CAST(%(expressions)s AS text), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **extra)


def read_columns(rows: QuerySet, **numbers: Any) -> Columns:
    """Each of `numbers`, none of which may be null, and `day`, the ordinal of the row's date."""
    texts = rows.order_by().aggregate(
        dates=Joined("date"), **{f"all_{name}": Joined(number) for name, number in numbers.items()}
    )
    columns = {
        name: np.fromstring(texts[f"all_{name}"] or "", np.int32, sep=",") for name in numbers
    }
    dates = np.frombuffer(f"{texts['dates']},".encode() if texts["dates"] else b"", "S11")
    columns["day"] = dates.astype("S10").astype("datetime64[D]").astype(np.int32) + UNIX_EPOCH
    return columns
