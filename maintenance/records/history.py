"""A record's changes, field by field, for people to read."""

from typing import Any

from django.utils.translation import gettext as _

from maintenance.records.models import Record, RecordValues


def readable(values: RecordValues) -> dict[str, Any]:
    shown = values.values()
    shown["fault"] = _("Fault") if values.fault else _("No fault")
    shown["form"] = values.get_form_display()
    shown["work_class"] = values.get_work_class_display()
    shown["cost"] = None if values.cost is None else f"{values.cost:,.2f}"
    return {
        str(field.verbose_name): "—" if shown[field.name] in (None, "") else shown[field.name]
        for field in RecordValues._meta.fields
    }


def changes(record: Record) -> list[dict[str, Any]]:
    """Newest first, each with its version and the (field, before, after) that differ."""
    versions = list(record.versions.select_related("changed_by"))
    states = [readable(values) for values in [*versions, record]]
    return [
        {
            "version": version,
            "fields": [
                (name, old, after[name]) for name, old in before.items() if old != after[name]
            ],
        }
        for version, before, after in zip(versions, states, states[1:], strict=False)
    ][::-1]


def as_seen(record: Record, edition: int) -> RecordValues:
    """The record as it was at that edition."""
    since = list(record.versions.order_by("-pk")[: max(record.edition - edition, 0)])
    return since[-1] if since else record
