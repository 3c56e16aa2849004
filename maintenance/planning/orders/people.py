from depots.models import Depot
from maintenance.planning.orders.models import Step

RECENT_STEPS = 2000


def people_of(depot: Depot) -> list[str]:
    """Names to offer for "done by": the depot's users, and whoever else was named lately."""
    users = depot.memberships.values_list("user__name", "user__username")
    newest = Step.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    lately = Step.objects.filter(pk__gt=newest - RECENT_STEPS).exclude(done_by="")
    named = {
        name for name, owner in lately.values_list("done_by", "order__depot") if owner == depot.pk
    }
    return sorted(named | {name or username for name, username in users})
