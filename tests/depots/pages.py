from depots.models import Job, Role, Team
from depots.views.names import KINDS


def pages(depot, user):
    job = Job.objects.create(
        depot=depot, user=user, title="<i>x</i>", back_url="/", error="<i>x</i>"
    )
    team = Team.objects.obtain(depot, "<i>x</i>")
    return [
        ("depots:job", [job.pk], Role.STAFF, "GET"),
        ("depots:settings", [], Role.ADMIN, "GET"),
        ("depots:audit", [], Role.ADMIN, "GET"),
        ("depots:members", [], Role.ADMIN, "GET"),
        ("depots:new_member", [], Role.ADMIN, "GET"),
        ("depots:member", [depot.memberships.get(user=user).pk], Role.ADMIN, "GET"),
        *(("depots:names", [kind], Role.ADMIN, "GET") for kind in KINDS),
        ("depots:new_name", ["locomotive"], Role.ADMIN, "GET"),
        ("depots:name", ["team", team.pk], Role.ADMIN, "GET"),
    ]
