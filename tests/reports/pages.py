from depots.models import Depot, Membership, Role


def pages(depot, user):
    Membership.objects.create(user=user, depot=Depot.objects.create(name="<i>East</i>"))
    return [
        (f"reports:{name}", [], Role.STAFF, "GET") for name in ("reliability", "lives", "compare")
    ]
