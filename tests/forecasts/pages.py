from depots.models import Role


def pages(depot, user):
    names = ("forecast", "watch_list", "track_record")
    return [(f"forecasts:{name}", [], Role.STAFF, "GET") for name in names]
