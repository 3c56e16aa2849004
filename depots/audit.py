import logging

from depots.models import AuditEntry, Depot, User

logger = logging.getLogger("roundhouse.audit")


def audit(depot: Depot | None, user: User | None, action: str, subject: object = "") -> None:
    """Note an action for the audit page. Mark `action` with `gettext_noop`."""
    AuditEntry.objects.create(depot=depot, user=user, action=action, subject=str(subject))
    logger.info("%s: %r by %r in %r", action, str(subject), str(user or "-"), str(depot or "-"))
