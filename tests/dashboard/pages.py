from depots.models import Role


def pages(depot, user):
    return [
        (f"dashboard:{name}", [], Role.STAFF, "GET") for name in ("home", "morning", "briefing")
    ]
