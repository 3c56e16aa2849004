from depots.models import Role


def pages(depot, user):
    return [("demo:oil_samples", [], Role.STAFF, "GET")]
