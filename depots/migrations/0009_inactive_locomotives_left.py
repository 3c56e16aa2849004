import datetime as dt
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.db.models import Max
from django.utils import timezone


def mark_as_left(apps: Any, schema_editor: Any) -> None:
    locomotives, readings, changes = (
        apps.get_model("depots", name).objects for name in ("Locomotive", "Reading", "StateChange")
    )
    records = apps.get_model("records", "Record")._base_manager.filter(voided_at=None)
    for locomotive in locomotives.filter(is_active=False, merged_into=None):
        days = [
            rows.filter(locomotive=locomotive).aggregate(last=Max("date"))["last"]
            for rows in (records.filter(depot=locomotive.depot_id), readings)
        ]
        last = max(filter(None, days), default=None)
        today = timezone.localdate(timezone=ZoneInfo(locomotive.depot.time_zone))
        day = last + dt.timedelta(1) if last else today
        changes.get_or_create(locomotive=locomotive, date=day, defaults={"state": "left"})


class Migration(migrations.Migration):
    dependencies = [("depots", "0008_users_removed_before"), ("records", "0001_initial")]

    operations = [migrations.RunPython(mark_as_left, migrations.RunPython.noop)]
