from depots.models import Role


def pages(depot, user):
    return [("dashboard:home", [], Role.STAFF, "GET")]
