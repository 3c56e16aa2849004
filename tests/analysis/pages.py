from depots.access import access_to
from depots.models import Role
from maintenance.analysis.profiles import Factors, save_profile


def pages(depot, user):
    first = save_profile(access_to(depot.pk, user), Factors(), "<i>x</i>")
    save_profile(access_to(depot.pk, user), Factors())
    return [
        *((f"analysis:{name}", [], Role.STAFF, "GET") for name in ("paths", "rules", "tree")),
        *(
            (f"analysis:{name}", [], Role.ADMIN, "GET")
            for name in ("tuning", "preview", "plain_preview")
        ),
        ("analysis:activate", [first.version], Role.ADMIN, "POST"),
    ]
