"""Records as a sheet that imports again unchanged."""

from collections.abc import Iterator
from typing import Any

from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from depots.toolkit.spreadsheets import Sheet
from maintenance.records.models import VALUE_FIELDS, Form, Record, WorkClass


def records_sheet(records: QuerySet[Record], *, dates_as_text: bool = False) -> Sheet:
    """`dates_as_text` spares a CSV file the parsing of a million dates only to print them."""
    fields: list[Any] = [Record._meta.get_field(name) for name in VALUE_FIELDS]
    columns: list[Any] = [f"{f.name}__name" if f.is_relation else f.name for f in fields]
    if dates_as_text:
        columns[VALUE_FIELDS.index("date")] = Cast("date", CharField())
    fault, form, work_class = map(VALUE_FIELDS.index, ("fault", "form", "work_class"))
    states = {True: _("Fault"), False: _("No fault")}
    words = {"": "", **{key: str(label) for key, label in Form.choices + WorkClass.choices}}

    def rows() -> Iterator[list[Any]]:
        for values in records.values_list(*columns).iterator(chunk_size=5000):
            row = list(values)
            row[fault], row[form] = states[row[fault]], words[row[form]]
            row[work_class] = words[row[work_class]]
            yield row

    return Sheet(_("Records"), [str(field.verbose_name) for field in fields], rows())
