"""Which column holds which field: as the user says, as last time, or as the headers suggest."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot
from maintenance.tabular import Table, guess_columns, header_key

from .fields import FIELDS, SYNONYMS
from .models import Batch
from .rows import Choices

LAYOUTS_RECALLED = 50


def expected_headers(depot: Depot, choices: Choices) -> dict[str, list[str]]:
    """The synonyms, with the headers that the user has named now or before."""
    mappings = [choices.mapping, *(layout["mapping"] for layout in _layouts(depot))]
    return {
        name: [*words, *dict.fromkeys(m[name] for m in mappings if m.get(name))]
        for name, words in SYNONYMS.items()
    }


def complete(depot: Depot, table: Table, choices: Choices) -> Choices:
    """The choices with a header, or "", for every field."""
    if unknown := [name for name in choices.mapping if name not in FIELDS]:
        raise Refusal(
            _("There is no field “%(field)s”. The fields are: %(fields)s.")
            % {"field": unknown[0], "fields": ", ".join(FIELDS)}
        )
    given = {name: text and table.column(text).header for name, text in choices.mapping.items()}
    if choices.all_faults:
        if given.get("fault") or choices.fault_values:
            raise Refusal(_("Choose either a fault column or “every row is a fault”, not both."))
        given["fault"] = ""
    free = [header for header in table.headers if header not in given.values()]
    synonyms = {n: words for n, words in expected_headers(depot, choices).items() if n not in given}
    mapping = guess_columns(free, synonyms) | given
    return replace(choices, mapping={name: mapping.get(name, "") for name in FIELDS})


def recall(depot: Depot, table: Table, choices: Choices) -> Choices:
    """What was chosen for the last file with these very headers, to offer in a preview.

    The date order is not recalled: the next file may come from a PC with other settings.
    """
    keys = set(map(header_key, table.headers))
    for layout in _layouts(depot):
        if set(map(header_key, layout["headers"])) == keys:
            return replace(
                choices, **{key: layout[key] for key in ("mapping", "fault_values", "all_faults")}
            )
    return choices


def layout_of(table: Table, choices: Choices) -> dict[str, Any]:
    return {
        "headers": table.headers,
        "mapping": choices.mapping,
        "fault_values": choices.fault_values,
        "all_faults": choices.all_faults,
    }


def _layouts(depot: Depot) -> list[dict[str, Any]]:
    batches = Batch.objects.filter(depot=depot.pk, undone_at=None)
    return list(batches.values_list("layout", flat=True)[:LAYOUTS_RECALLED])
