"""Finding audit entries by the words that the page shows, in any of its languages."""

import datetime as dt
import re
import unicodedata
from contextlib import suppress
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Extract
from django.db.models.lookups import Exact
from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from depots.models import AuditEntry, User

MOST_WORDS, LONGEST_WORD = 30, 200
NO_USER = gettext_noop("Command line")

_PERIOD = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)日?)?)?[-年月]?")
_DAY_OF_YEAR = re.compile(r"(\d\d?)[-月](\d\d?)日?")
_TIME = re.compile(r"(\d\d?):(\d\d)")


def search(entries: QuerySet[AuditEntry], text: str, zone: ZoneInfo) -> QuerySet[AuditEntry]:
    """Those in which each word occurs, in one column or another."""
    words = [word[:LONGEST_WORD] for word in text.replace("\0", "").split()[:MOST_WORDS]]
    if not words:
        return entries
    stored = entries.order_by().values_list("action", flat=True).distinct()
    actions = {action: _in_every_language(action) for action in stored}
    for word in words:
        people = User.objects.filter(Q(name__icontains=word) | Q(username__icontains=word))
        found = Q(subject__icontains=word) | Q(user__in=people) | _at(word, zone)
        found |= Q(action__in=[key for key, shown in actions.items() if word.casefold() in shown])
        for language, _name in settings.LANGUAGES:
            found |= Q(changes__isnull=False, **{f"changes__{language}__icontains": word})
        if word.casefold() in _in_every_language(NO_USER):
            found |= Q(user=None)
        entries = entries.filter(found)
    return entries


def _in_every_language(text: str) -> str:
    wordings = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            wordings.append(gettext(text))
    return " ".join(wordings).casefold()


def _at(word: str, zone: ZoneInfo) -> Q:
    """A year, a month, a day with or without its year, or a time of day."""
    word = unicodedata.normalize("NFKC", word)
    if match := _PERIOD.fullmatch(word):
        year, month, day = (int(part or 0) for part in match.groups())
        with suppress(ValueError, OverflowError):
            start = dt.datetime(year, month or 1, day or 1, tzinfo=zone)
            later = start + dt.timedelta(1 if day else 31 if month else 366)
            end = later if day else later.replace(day=1)
            return Q(at__gte=start.astimezone(dt.UTC), at__lt=end.astimezone(dt.UTC))
    elif match := _DAY_OF_YEAR.fullmatch(word):
        return _parts_are(("month", "day"), match.groups(), zone)
    elif match := _TIME.fullmatch(word):
        return _parts_are(("hour", "minute"), match.groups(), zone)
    return Q()


def _parts_are(parts: tuple[str, ...], values: tuple[str, ...], zone: ZoneInfo) -> Q:
    pairs = zip(parts, values, strict=True)
    return Q(*(Exact(Extract("at", part, tzinfo=zone), int(value)) for part, value in pairs))
