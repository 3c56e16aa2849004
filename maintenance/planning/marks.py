"""Short texts that change when a depot's data do. They are quick to read at any size."""

from django.db.models import Max

from depots.models import AuditEntry, Depot, Reading
from maintenance.planning.orders.models import Step


def fleet_mark(depot: Depot) -> str:
    """Changes with the date, names, mileage, rules and orders, but not with a new record.

    Each such write adds a reading, an order's step or an audit entry. On PostgreSQL two depots'
    writes can commit out of order and hide one, so whatever rests on a mark must also expire.
    """
    newest = (
        rows.aggregate(pk=Max("pk"))["pk"]
        for rows in (AuditEntry.objects.filter(depot=depot), Reading.objects, Step.objects)
    )
    return ":".join(map(str, (depot.today(), depot.rewrite_revision, *newest)))


def data_mark(depot: Depot) -> str:
    """Changes with the records too."""
    return f"{fleet_mark(depot)}:{depot.revision}"
