import hashlib
import secrets

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.models import Role, User
from maintenance.api.models import Token


def digest(text: str) -> str:
    # A token is 256 random bits, so it needs neither a salt nor a slow hash.
    return hashlib.sha256(text.encode()).hexdigest()


def issue_token(access: Access, name: str, *, may_write: bool) -> str:
    """Returns the secret, which is stored nowhere."""
    secret = f"rh_{secrets.token_urlsafe(32)}"
    with access.writing(Role.STAFF):
        Token.objects.create(
            depot=access.depot,
            user=access.person,
            name=name,
            may_write=may_write,
            digest=digest(secret),
        )
        access.audit(gettext_noop("Created an API token"), name)
    return secret


def revocable_tokens(access: Access) -> QuerySet[Token]:
    tokens = Token.objects.filter(depot=access.depot, revoked_at=None)
    return tokens if access.is_admin else tokens.filter(user=access.user)


def revoke_token(access: Access, token: Token) -> None:
    with access.writing(Role.STAFF):
        revocable_tokens(access).filter(pk=token.pk).update(revoked_at=timezone.now())
        access.audit(gettext_noop("Revoked an API token"), token)


def revoke_tokens_of(access: Access, user: User) -> None:
    for token in revocable_tokens(access).filter(user=user):
        revoke_token(access, token)


def find_token(secret: str) -> Token | None:
    tokens = Token.objects.filter(revoked_at=None, user__is_active=True).select_related("user")
    return tokens.filter(digest=digest(secret)).first()
