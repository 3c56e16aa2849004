from depots.models import FormerMember, Job, Role, Team, User
from depots.views.names import KINDS


def pages(depot, user):
    job = Job.objects.create(
        depot=depot, user=user, title="<i>x</i>", back_url="/", error="<i>x</i>"
    )
    team = Team.objects.obtain(depot, "<i>x</i>")
    other, old = (Team.objects.obtain(depot, f"<i>{name}</i>") for name in ("other", "old"))
    Team.objects.filter(pk=old.pk).update(merged_into=team, is_active=False)
    gone, _created = User.objects.get_or_create(username="gone", name="<i>x</i>")
    former, _created = FormerMember.objects.get_or_create(
        depot=depot, user=gone, role=Role.STAFF, is_inspector=False
    )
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
        ("depots:merge", ["team", other.pk], Role.ADMIN, "GET"),
        ("depots:free_name", ["team", old.pk], Role.ADMIN, "POST"),
        ("depots:bring_back", [former.pk], Role.ADMIN, "POST"),
    ]
