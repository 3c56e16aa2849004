"""When a step can have happened."""

import datetime as dt
from collections.abc import Iterator

from django.utils import timezone
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.names import NAME_LENGTH
from depots.toolkit.dates import EARLIEST_DATE
from maintenance.planning.orders.models import Action, Step, WorkOrder

# Times are typed to the minute, from a clock that may be a little ahead.
MINUTE = dt.timedelta(minutes=1)
_AFTER = {
    Action.CLOSE: (Action.RAISE, Action.BRING_IN, Action.ASSIGN_SUBGROUP, Action.REJECT),
    Action.ACCEPT: (Action.CLOSE,),
    Action.REJECT: (Action.CLOSE,),
}


def shown(access: Access, moment: dt.datetime | None) -> str:
    return f"{moment.astimezone(access.depot.zone):%Y-%m-%d %H:%M}" if moment else "—"


def require_past(access: Access) -> None:
    if access.moment() > timezone.now() + MINUTE:
        raise Refusal(_("%s is in the future.") % shown(access, access.moment()))
    if access.moment().year < EARLIEST_DATE.year:
        raise Refusal(_("%s is too long ago. Check the year.") % access.moment().date())
    if len(access.done_by) > NAME_LENGTH:
        raise Refusal(_("A name has at most %d characters.") % NAME_LENGTH)


def require_in_sequence(access: Access, order: WorkOrder, step: Step) -> None:
    """For a new step, which is unsaved, or one whose time is corrected."""
    trail = [step if each.pk == step.pk else each for each in order.steps.filter(taken_back=False)]
    for earlier, later in _dependent(order, trail if step.pk else [*trail, step]):
        if (step is earlier or step is later) and later.at <= earlier.at - MINUTE:
            message = _(
                "“%(later)s” at %(at)s would come before “%(earlier)s” at %(before)s. "
                "Correct whichever time is wrong."
            )
            values = {"later": later.get_action_display(), "at": shown(access, later.at)}
            values |= {"earlier": earlier.get_action_display(), "before": shown(access, earlier.at)}
            raise Refusal(message % values)


def _dependent(order: WorkOrder, trail: list[Step]) -> Iterator[tuple[Step, Step]]:
    # A scheduled repair may be entered after it began, and its lines start at any time.
    free = (Action.RAISE, Action.ASSIGN_SUBGROUP) if order.is_scheduled else ()
    for at, later in enumerate(trail):
        needed = _AFTER.get(Action(later.action), (Action.RAISE,))
        for earlier in trail[:at]:
            if earlier.action in needed and earlier.action not in free:
                yield earlier, later
