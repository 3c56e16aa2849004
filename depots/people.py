"""Writes to users and their roles."""

from collections.abc import Callable

from axes.utils import reset as lift_lockout
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.audit import audit, changed, facts_of
from depots.errors import Refusal
from depots.models import Depot, FormerMember, Membership, Role, Team, User
from depots.toolkit.registry import Registry

DUTIES = ("role", "team", "foreman_of", "is_inspector")
# Each ends a user's other ways into the depot, such as API tokens.
KEY_REVOKERS = Registry[Callable[[Access, User], None]]()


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
        before = Membership.objects.filter(depot=access.depot, user=user).first()
        member, _created = Membership.objects.update_or_create(
            depot=access.depot, user=user, defaults=duties
        )
        was_removed = FormerMember.objects.filter(depot=access.depot, user=user).delete()[0]
        if before is None:
            # Release 0.1.0 left them standing when it removed someone.
            _revoke_keys(access, user)
        action = gettext_noop("Brought back a user") if was_removed else gettext_noop("Set a role")
        old, new = facts_of(before, DUTIES) if before else None, facts_of(member, DUTIES)
        access.audit(action, changed(_both_names(user), old, new))
    return member


def revoke_role(access: Access, member: Membership) -> None:
    """The user stays, since records and orders name them, but no longer sees this depot."""
    user = member.user
    if user == access.user:
        raise Refusal(_("You cannot give up your own admin role. Ask another admin."))
    with access.writing(Role.ADMIN, member):
        stored = Membership.objects.filter(pk=member.pk).first()
        if stored is None:
            return
        duties = {name: getattr(stored, name) for name in DUTIES}
        FormerMember.objects.update_or_create(depot=access.depot, user=user, defaults=duties)
        stored.delete()
        _revoke_keys(access, user)
        access.audit(
            gettext_noop("Removed a user from the depot"),
            changed(_both_names(user), facts_of(stored, DUTIES), None),
        )


def bring_back(access: Access, former: FormerMember) -> Membership:
    """With the role, teams and permission that they had, but none of their API tokens."""
    with access.writing(Role.ADMIN, former):
        stored = FormerMember.objects.filter(pk=former.pk).first()
        if stored is None:
            raise Refusal(_("“%s” is back already.") % former)
        return grant_role(access, stored.user, **{name: getattr(stored, name) for name in DUTIES})


def _revoke_keys(access: Access, user: User) -> None:
    if not user.is_superuser:  # whose access rests on no role here
        for revoke in KEY_REVOKERS.values():
            revoke(access, user)


def _both_names(user: User) -> str:
    return f"{user.name} ({user.username})" if user.name else user.username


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
        audit(depot, actor, gettext_noop("Set a new password"), _both_names(user))
