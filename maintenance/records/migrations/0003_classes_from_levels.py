from typing import Any

from django.db import migrations

CLASSES = {
    "碎修": "running",
    "临修": "unplanned",
    "臨修": "unplanned",
    "机破": "failure",
    "機破": "failure",
}


def move_levels(apps: Any, schema_editor: Any) -> None:
    """These words stood in a ledger's column for the repair level, but are classes of work."""
    levels = apps.get_model("depots", "Level")
    relations = [each for each in levels._meta.get_fields(include_hidden=True) if each.one_to_many]
    for level in levels.objects.filter(key__in=CLASSES, merged_into=None):
        for name in ("Record", "RecordVersion"):
            rows = apps.get_model("records", name)._base_manager.filter(level=level)
            rows.update(level=None, work_class=CLASSES[level.key])
        # A rule, an order or an old spelling may still need the level itself.
        uses = (
            each.related_model._base_manager.filter(**{each.field.name: level})
            for each in relations
        )
        if not any(rows.exists() for rows in uses):
            level.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0002_ledger_fields"),
        ("planning", "0002_plan_teams"),
        ("dashboard", "0001_initial"),
    ]

    operations = [migrations.RunPython(move_levels)]
