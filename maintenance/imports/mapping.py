"""Which column holds which field: as the user says, as last time, or as the headers suggest."""

from collections.abc import Mapping
from itertools import filterfalse
from typing import Any

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot
from maintenance.tabular import Synonyms, Table, guess_columns, header_key

from .choices import Choices
from .kinds import KINDS, Field, Kind
from .models import Batch

LAYOUTS_RECALLED = 50
RECALLED_OPTIONS = ("words", "all_faults", "extras")


def layouts(depot: Depot, kind: type[Kind]) -> list[dict[str, Any]]:
    batches = Batch.objects.filter(depot=depot.pk, kind=kind.name, undone_at=None)
    return list(batches.values_list("layout", flat=True)[:LAYOUTS_RECALLED])


def synonyms(fields: Mapping[str, Field], *mappings: Mapping[str, str]) -> Synonyms:
    """Each field's headers, with those that the user has named now or before."""
    return {
        name: [*field.headers, str(field.label), *(m[name] for m in mappings if m.get(name))]
        for name, field in fields.items()
    }


def complete(
    fields: Mapping[str, Field], known: Synonyms, table: Table, given: Mapping[str, str]
) -> dict[str, str]:
    """A header, or "", for every field."""
    if unknown := [name for name in given if name not in fields]:
        raise Refusal(
            _("There is no field “%(field)s”. The fields are: %(fields)s.")
            % {"field": unknown[0], "fields": ", ".join(fields)}
        )
    mapping = {name: text and table.column(text).header for name, text in given.items()}
    free = [header for header in table.headers if header not in mapping.values()]
    wanted = {name: words for name, words in known.items() if name not in mapping}
    for name, header in guess_columns(free, wanted).items():
        if (confirms := fields[name].confirms) is None or confirms(table.column(header)):
            mapping[name] = header
    return {name: mapping.get(name, "") for name in fields}


def recall(earlier: list[dict[str, Any]], table: Table, choices: Choices) -> Choices:
    """What was chosen for the last file with these very headers, to offer in a preview.

    Nothing about dates is recalled: the next file may come from a PC with other settings.
    """
    keys = set(map(header_key, table.headers))
    for layout in earlier:
        if set(map(header_key, layout["headers"])) == keys:
            options = {n: value for n, value in layout["options"].items() if n in RECALLED_OPTIONS}
            return Choices(layout["mapping"] | choices.mapping, options | choices.options)
    return choices


def answered_encoding(earlier: list[dict[str, Any]], data: bytes) -> str:
    """That of an earlier import, if this one has its headers in the same bytes."""
    start = data[: 2**12]
    for layout in earlier:
        encoding, telling = (
            layout["options"].get("encoding"),
            filterfalse(str.isascii, layout["headers"]),
        )
        headers = [header.encode(encoding, "replace") for header in telling] if encoding else []
        if headers and all(header in start for header in headers):
            return encoding
    return ""


def sheet_fit(kind: type[Kind], sheet: str, headers: list[str]) -> int:
    """Below 0 if the sheet is more likely another kind's, as in a workbook of all the tables."""

    def likelihood(other: type[Kind]) -> tuple[bool, bool, int]:
        found = guess_columns(headers, synonyms(other.fields))
        is_whole = all(name in found for name, field in other.fields.items() if field.required)
        is_named = any(word in header_key(sheet) for word in other.sheet_words)
        return (True, is_named, len(found)) if is_whole else (False, False, 0)

    own = likelihood(kind)
    return -1 if kind.fields and max(map(likelihood, KINDS.values())) > own else int(own[0])
