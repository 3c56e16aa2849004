"""An admin's simulated upkeep: a merged spelling, and a user who was removed."""

from django.contrib.auth.hashers import make_password
from django.utils.translation import gettext as _

from depots.access import Access
from depots.catalogue import merge_names, save_name
from depots.models import Role, Team, User
from depots.people import grant_role, revoke_role


def load_demo(admin: Access, team: Team | None) -> None:
    assert team
    save_name(admin, spelling := Team(depot=admin.depot, name=_("%s crew") % team))
    merge_names(admin, spelling, team)
    user = User(username="relief", name=_("Relief fitter"), password=make_password(None))
    revoke_role(admin, grant_role(admin, user, Role.STAFF, team=team, is_inspector=False))
