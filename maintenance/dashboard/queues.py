"""The steps in the shop that wait for the person who is looking."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import Access
from maintenance.planning.orders import queues as order_queues
from maintenance.planning.orders.models import State
from maintenance.planning.orders.services.release import ready_for_release

MOST_SHOWN = 3


class Queue(NamedTuple):
    title: str
    total: int
    url: str
    first: list[tuple[str, str, str]]  # the address, locomotive and subject of the most pressing


def queues_of(access: Access) -> list[Queue]:
    """Those with something in them, the ones that keep locomotives from running first."""
    team = access.foreman_of_id

    def queue(title: str, view: str = "", **filters: Any) -> Queue:
        waiting, url = order_queues.queue(access, view, **filters)
        found = list(waiting[: MOST_SHOWN + 1])
        count = waiting.count() if len(found) > MOST_SHOWN else len(found)
        first = [(o.get_absolute_url(), o.locomotive.name, o.subject) for o in found[:MOST_SHOWN]]
        return Queue(title, count, url, first)

    queues = []
    if access.is_dispatcher:
        queues += [
            _ready_to_release(access),
            queue(_("Assign a team"), "no_team"),
            queue(_("Bring the locomotive in"), "to_bring_in"),
            queue(_("Look again: past its review date"), "to_review"),
        ]
    if team:
        queues.append(queue(_("Assign a subgroup"), "no_subgroup", team=team))
    for own in dict.fromkeys(filter(None, (team, access.team_id))):
        queues.append(queue(_("Your team is working on"), "in_work", team=own))
    if access.is_inspector:
        queues.append(queue(_("Inspect and accept"), "to_accept"))
    if not access.is_dispatcher:
        if not access.team_id:
            queues.append(queue(_("In work, to be closed"), state=State.WORKING))
        queues.append(queue(_("You raised or worked on"), "mine"))
    return [each for each in queues if each.total]


def _ready_to_release(access: Access) -> Queue:
    depot = access.depot
    stays = ready_for_release(depot).order_by("came_in_at")
    names = list(stays.values_list("locomotive__name", flat=True))
    board = reverse("planning:board", args=[depot.pk])
    first = [(board, name, _("All work accepted")) for name in names[:MOST_SHOWN]]
    url = f"{reverse('planning:stays', args=[depot.pk])}?ready=on"
    return Queue(_("Ready for release"), len(names), url, first)
