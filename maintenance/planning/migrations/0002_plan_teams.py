"""The plan's teams move out of JSON into rows, which renames and merges reach."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def copy_teams(apps: Any, schema_editor: Any) -> None:
    def model(name: str) -> Any:
        return apps.get_model("planning", name)

    teams = list(apps.get_model("depots", "Team").objects.all())
    by_id = {str(team.pk): team.merged_into_id or team.pk for team in teams}
    by_name = {(team.depot_id, team.name): by_id[str(team.pk)] for team in teams}
    for owners, field, rows, owner in (
        ("Plan", "fault_hours", "FaultHours", "plan_id"),
        ("PlannedRepair", "hours", "RepairHours", "repair_id"),
    ):
        model(rows).objects.bulk_create(
            model(rows)(team_id=by_id[team], hours=amount, **{owner: pk})
            for pk, hours in model(owners).objects.order_by("pk").values_list("pk", field)
            for team, amount in hours.items()
            if team in by_id
        )
    shortfalls = model("Shortfall").objects.values_list("pk", "plan__depot", "team_names")
    model("ShortTeam").objects.bulk_create(
        model("ShortTeam")(shortfall_id=pk, team_id=team)
        for pk, depot, names in shortfalls
        for name in names
        if (team := by_name.get((depot, name)))
    )


def team_rows(name: str, owner: str, to: str, related_name: str, *more: Any) -> Any:
    def key(to: str, related_name: str) -> Any:
        return models.ForeignKey(to, django.db.models.deletion.CASCADE, related_name=related_name)

    pk = models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )
    return migrations.CreateModel(
        name=name,
        fields=[
            ("id", pk),
            ("team", key("depots.team", "+")),
            (owner, key(to, related_name)),
            *more,
        ],
        options={"ordering": ["pk"], "abstract": False},
    )


class Migration(migrations.Migration):
    dependencies = [("planning", "0001_initial")]

    operations = [
        migrations.RenameField("shortfall", "teams", "team_names"),
        team_rows(
            "FaultHours", "plan", "planning.plan", "expected_hours", ("hours", models.FloatField())
        ),
        team_rows(
            "RepairHours",
            "repair",
            "planning.plannedrepair",
            "team_hours",
            ("hours", models.FloatField()),
        ),
        team_rows("ShortTeam", "shortfall", "planning.shortfall", "teams"),
        migrations.RunPython(copy_teams, migrations.RunPython.noop),
        migrations.RemoveField("plan", "fault_hours"),
        migrations.RemoveField("plannedrepair", "hours"),
        migrations.RemoveField("shortfall", "team_names"),
    ]
