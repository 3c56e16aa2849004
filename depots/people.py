"""Writes to users and their roles."""

from axes.utils import reset as lift_lockout
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.audit import audit
from depots.errors import Refusal
from depots.models import Depot, Membership, Role, Team, User


def grant_role(
    access: Access,
    user: User,
    role: int,
    foreman_of: Team | None = None,
    *,
    team: Team | None = None,
    is_inspector: bool = True,
) -> Membership:
    """Give `user`, who may be unsaved, a role in the depot, or change the one that they have."""
    with access.writing(Role.ADMIN):
        if user == access.user and role != Role.ADMIN and not user.is_superuser:
            raise Refusal(_("You cannot give up your own admin role. Ask another admin."))
        user.save()
        duties = {
            "role": role,
            "foreman_of": foreman_of,
            "team": team,
            "is_inspector": is_inspector,
        }
        member, _created = Membership.objects.update_or_create(
            depot=access.depot, user=user, defaults=duties
        )
        access.audit(gettext_noop("Set a role"), f"{user.username}: {Role(role).label}")
    return member


def revoke_role(access: Access, member: Membership) -> None:
    """The user stays, since records and orders name them, but no longer sees this depot."""
    if member.user == access.user:
        raise Refusal(_("You cannot give up your own admin role. Ask another admin."))
    with access.writing(Role.ADMIN, member):
        member.delete()
        access.audit(gettext_noop("Removed a user from the depot"), member.user.username)


def may_manage_account(actor: User, user: User) -> bool:
    """Whoever can set a password gains all of that user's depots, so must be admin of them all."""
    if actor.is_superuser or actor == user:
        return True
    administered = actor.memberships.filter(role=Role.ADMIN).values("depot")
    return not user.is_superuser and not user.memberships.exclude(depot__in=administered).exists()


def set_member_password(access: Access, member: Membership, password: str) -> None:
    if access.user and not may_manage_account(access.user, member.user):
        raise Refusal(_("This user also works in another depot. Ask the installation's admin."))
    with access.writing(Role.ADMIN, member):
        set_password(access.user, member.user, password, access.depot)


def set_password(actor: User | None, user: User, password: str, depot: Depot | None = None) -> None:
    """Also signs the user out everywhere, and lifts a lock-out. An account is no one depot's."""
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        lift_lockout(username=user.username)
        audit(depot, actor, gettext_noop("Set a new password"), user.username)
