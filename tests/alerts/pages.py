from depots.models import Role
from tests.alerts.scenes import day, open_alerts
from tests.factories import make_record


def pages(depot, user):
    for offset in (-90, -60, -41, -25, -12, -5, -1):
        make_record(depot, date=day(depot, offset), locomotive="<i>L</i>", component="<i>Pump</i>")
    open_alerts(depot)
    return [
        ("alerts:list", [], Role.STAFF, "GET"),
        ("alerts:acknowledge", [], Role.DISPATCHER, "POST"),
        ("alerts:check", [], Role.STAFF, "POST"),
    ]
