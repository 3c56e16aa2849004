"""The first admin, and the depots of an installation."""

from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.audit import audit, changed, facts_of
from depots.errors import Refusal
from depots.models import Depot, Role, User
from depots.names import name_key

LINK_LIFETIME_SECONDS = 24 * 3600
SETTINGS = ("name", "time_zone")


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first admin", sep=".")


def needs_first_admin() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def first_admin_path() -> str:
    """Signed rather than stored, so any of the installation's servers accepts it."""
    return reverse("first_admin", args=[_signer().sign("admin")])


def link_is_valid(token: str) -> bool:
    try:
        _signer().unsign(token, max_age=LINK_LIFETIME_SECONDS)
    except signing.BadSignature:
        return False
    return needs_first_admin()


def create_first_admin(user: User, depot: Depot) -> None:
    with transaction.atomic():
        if not needs_first_admin():
            raise Refusal(_("This installation already has its admin."))
        user.is_superuser = True
        user.save()
        audit(None, user, gettext_noop("Created the first admin"), user.username)
        save_depot(Access(user, depot, Role.ADMIN))


def save_depot(access: Access) -> None:
    """Store the name and time zone of `access.depot`, which may be new."""
    access.require(Role.ADMIN)
    depot = access.depot
    with transaction.atomic():
        others = Depot.objects.exclude(pk=depot.pk).values_list("name", flat=True)
        if name_key(depot.name) in map(name_key, others):
            raise Refusal(_("Choose another name for the depot."))
        before = Depot.objects.filter(pk=depot.pk).first()
        # Saving every field would put back a revision that a write has replaced meanwhile.
        depot.save(update_fields=SETTINGS if depot.pk else None)
        old, new = facts_of(before, SETTINGS) if before else None, facts_of(depot, SETTINGS)
        access.audit(gettext_noop("Saved the depot's settings"), changed(depot, old, new))
