from depots.models import Role


def pages(depot, user):
    names = ("forecast", "watch_list", "track_record")
    return [(f"analysis:{name}", [], Role.STAFF, "GET") for name in names]
