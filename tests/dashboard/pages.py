from depots.models import Depot, Membership, Role
from tests.dashboard.scenes import day, open_alerts
from tests.factories import make_record


def pages(depot, user):
    for offset in (-90, -60, -41, -25, -12, -5, -1):
        make_record(depot, date=day(depot, offset), locomotive="<i>L</i>", component="<i>Pump</i>")
    open_alerts(depot)
    Membership.objects.create(user=user, depot=Depot.objects.create(name="<i>East</i>"))
    return [
        ("dashboard:home", [], Role.STAFF, "GET"),
        ("dashboard:alerts", [], Role.STAFF, "GET"),
        ("dashboard:acknowledge", [], Role.DISPATCHER, "POST"),
        ("dashboard:check_alerts", [], Role.STAFF, "POST"),
        ("dashboard:reliability", [], Role.STAFF, "GET"),
        ("dashboard:lives", [], Role.STAFF, "GET"),
        ("dashboard:compare", [], Role.STAFF, "GET"),
    ]
