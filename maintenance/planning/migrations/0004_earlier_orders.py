from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Q, Subquery


def fill_in(apps: Any, schema_editor: Any) -> None:
    orders, tasks, steps = (
        apps.get_model("planning", n).objects for n in ("WorkOrder", "Task", "Step")
    )
    steps.update(entered_at=F("at"))
    orders.filter(kind="scheduled").update(work_class="scheduled")
    begun = tasks.filter(Q(stage__in=["working", "closed"]) | Q(record__isnull=False))
    unscheduled = orders.exclude(kind="scheduled").exclude(state__in=["watched", "deferred"])
    unscheduled.filter(pk__in=begun.values("order")).update(started=True)
    # A step was noted a moment after its lines were closed.
    closings = steps.filter(order=OuterRef("order"), action="close", at__gte=OuterRef("closed_at"))
    tasks.exclude(closed_at=None).update(closing=Subquery(closings.order_by("at").values("pk")[:1]))


class Migration(migrations.Migration):
    dependencies = [("planning", "0003_real_times")]

    operations = [migrations.RunPython(fill_in)]
