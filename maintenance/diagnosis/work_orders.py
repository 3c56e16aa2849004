"""From a finding to a work order that is already filled in."""

from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.wording import rule_text
from maintenance.imports.ledger.fields import FIELDS
from maintenance.mining.rules import Rule
from maintenance.tabular import guess_columns

DESCRIPTION_LENGTH = 300  # Chinese takes nine bytes a character in a URL


def header_of(field: str, headers: Iterable[str]) -> str | None:
    """The header that an import of records would take for this field."""
    return guess_columns(headers, {field: FIELDS[field].headers}).get(field)


def order_url(model: SavedModel, rule: Rule, locomotive: str, cells: Mapping[str, str]) -> str:
    named = {**cells, model.report["target"]: rule.label}
    component = named.get(header_of("component", named) or "") or str(model.component or "")
    description = _("%(label)s, found by the model “%(model)s”: %(rule)s") % {
        "label": rule.label,
        "model": model.name,
        "rule": rule_text(rule),
    }
    query = {
        "locomotive": locomotive or cells.get(header_of("locomotive", cells) or "", ""),
        "component": component,
        "description": Truncator(description).chars(DESCRIPTION_LENGTH),
    }
    return f"{reverse('planning:order_new', args=[model.depot_id])}?{urlencode(query)}"
