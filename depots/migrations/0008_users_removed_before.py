"""Release 0.1.0 kept nothing of a removed user but the audit log, which has their last role."""

from typing import Any

from django.db import migrations

ROLES = {"Depot staff": 1, "职工": 1, "Dispatcher": 2, "调度员": 2, "Admin": 3, "管理员": 3}


def list_removed_users(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("depots", name).objects.using(schema_editor.connection.alias)

    entries = rows("AuditEntry").exclude(depot=None).order_by("pk")
    for removal in entries.filter(action="Removed a user from the depot"):
        user = rows("User").filter(username=removal.subject).first()
        who = {"depot_id": removal.depot_id, "user": user}
        if user is None or rows("Membership").filter(**who).exists():
            continue
        roles = entries.filter(depot=removal.depot_id, action="Set a role")
        role = 1
        for subject in roles.values_list("subject", flat=True):
            username, _colon, label = subject.rpartition(": ")
            if username == user.username:
                role = ROLES.get(label, 1)
        rows("FormerMember").update_or_create(
            **who, defaults={"role": role, "is_inspector": True, "removed_at": removal.at}
        )


class Migration(migrations.Migration):
    dependencies = [("depots", "0007_former_members_and_audit_changes")]

    operations = [migrations.RunPython(list_removed_users, migrations.RunPython.noop)]
