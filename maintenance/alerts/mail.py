"""Optional email: one message for a depot's new alerts, and each alert in one message only."""

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from depots.models import Depot, Role, User
from maintenance.alerts.models import Alert
from maintenance.alerts.wording import word

MOST_LISTED = 30
TIMEOUT_SECONDS = 20


def email_is_set_up() -> bool:
    # Django's own default is a mail server on this PC, which a depot never asked for.
    return settings.is_overridden("EMAIL_HOST")  # type: ignore[misc]


def recipients(depot: Depot) -> list[str]:
    people = User.objects.filter(
        memberships__depot=depot, memberships__role__gte=Role.DISPATCHER, is_active=True
    )
    return sorted(set(people.exclude(email="").values_list("email", flat=True)))


def email_new_alerts(depot: Depot) -> int:
    """Returns how many alerts were sent. If sending fails, they wait for the next call."""
    unsent = Alert.objects.new().filter(depot=depot, emailed_at=None)
    if not (email_is_set_up() and unsent.exists() and (addresses := recipients(depot))):
        return 0
    # Claimed under the lock and sent outside it: one server sends, and no save waits for mail.
    with depot.writing():
        now, alerts = timezone.now(), list(unsent)
        unsent.update(emailed_at=now)
    if alerts:
        try:
            _message(depot, alerts, addresses).send()
        except Exception:
            Alert.objects.filter(depot=depot, emailed_at=now).update(emailed_at=None)
            raise
    return len(alerts)


def _message(depot: Depot, alerts: list[Alert], addresses: list[str]) -> EmailMessage:
    with translation.override(settings.LANGUAGE_CODE):
        subject = ngettext(
            "%(depot)s: %(count)d new alert", "%(depot)s: %(count)d new alerts", len(alerts)
        ) % {"depot": " ".join(depot.name.split()), "count": len(alerts)}
        wordings = map(word, alerts[:MOST_LISTED])
        paragraphs = [f"{each.title}\n{each.evidence}" for each in wordings]
        if len(alerts) > MOST_LISTED:
            paragraphs.append(_("…and %d more.") % (len(alerts) - MOST_LISTED))
        paragraphs.append(_("Open Alerts in Roundhouse to see the evidence and acknowledge them."))
    return EmailMessage(
        subject,
        "\n\n".join(paragraphs),
        to=addresses,
        connection=get_connection(timeout=TIMEOUT_SECONDS),
    )
