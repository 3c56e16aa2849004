from depots.models import Role


def pages(depot, user):
    return [
        ("dashboard:home", [], Role.DRIVER, "GET"),
        *((f"dashboard:{name}", [], Role.STAFF, "GET") for name in ("morning", "briefing")),
    ]
