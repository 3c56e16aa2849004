import datetime as dt

from depots.access import Access
from maintenance.alerts.models import Alert
from maintenance.alerts.services import check_alerts
from maintenance.imports.services import import_columns


def day(depot, offset):
    return depot.today() + dt.timedelta(offset)


def load(depot, rows):
    """Rows of (days from today, locomotive, component, fault), on the team "Diesel"."""
    offsets, locomotives, components, faults = map(list, zip(*rows, strict=True))
    columns = {
        "date": [day(depot, int(offset)) for offset in offsets],
        "locomotive": locomotives,
        "component": components,
        "team": ["Diesel"] * len(rows),
        "fault": faults,
    }
    import_columns(Access.of_command(depot), "Test", columns)
    depot.refresh_from_db()


def open_alerts(depot, kind=None):
    depot.refresh_from_db()
    assert check_alerts(depot)
    alerts = Alert.objects.open().filter(depot=depot)
    return list(alerts.filter(kind=kind) if kind else alerts)
