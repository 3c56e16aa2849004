"""Writing the audit log: who did what, and what that changed."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Model
from django.utils import translation
from django.utils.functional import lazy
from django.utils.translation import gettext as _

from depots.models import AuditEntry, Depot, User

logger = logging.getLogger("roundhouse.audit")

Facts = Mapping[Any, Any]  # values by their labels; texts of ours are lazy in both


class Detailed(NamedTuple):
    """A subject, with lines on what happened to it. They are stored in every language."""

    subject: object
    lines: list[Any]


def audit(depot: Depot | None, user: User | None, action: str, subject: object = "") -> None:
    """Note an action for the audit page. Mark `action` with `gettext_noop`."""
    subject, lines = subject if isinstance(subject, Detailed) else (subject, [])
    changes = {code: _worded(lines, code) for code, _name in settings.LANGUAGES} if lines else None
    AuditEntry.objects.create(
        depot=depot, user=user, action=action, subject=str(subject), changes=changes
    )
    told = f"{subject} ({changes['en']})" if changes else str(subject)
    # What is rolled back, as a preview is, never happened.
    transaction.on_commit(
        partial(
            logger.info, "%s: %r by %r in %r", action, told, str(user or "-"), str(depot or "-")
        )
    )


def changed(subject: object, before: Facts | None, after: Facts | None) -> Detailed:
    """Each fact that differs, as old → new. With one side None, the other's facts as they are."""
    if before is None or after is None:
        given = (before or after or {}).items()
        lines = [_line(label, value) for label, value in given if value not in (None, "")]
    else:
        lines = [
            _line(label, before.get(label), after.get(label))
            for label in {**before, **after}
            if before.get(label) != after.get(label)
        ]
    return Detailed(subject, lines)


def facts_of(row: Model, names: Iterable[str] | None = None) -> dict[Any, Any]:
    """These fields of `row` as people read them; by default, all that a form could edit."""
    fields: list[Any] = [
        field
        for field in row._meta.concrete_fields
        if (field.name in names if names else field.editable and field.name not in ("id", "depot"))
    ]
    return {field.verbose_name: value_of(row, field) for field in fields}


def value_of(row: Model, field: Any) -> Any:
    value = getattr(row, field.name)
    return dict(field.flatchoices).get(value, value)


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return "–" if value in (None, "") else str(value)


def _line_now(label: Any, *values: Any) -> str:
    return f"{label}: {' → '.join(map(shown, values))}"


_line = lazy(_line_now, str)


def _worded(lines: list[Any], language: str) -> str:
    with translation.override(language):
        return "\n".join(map(str, lines))
