"""What the shop board shows: who is in, and whose move it is."""

import datetime as dt
import hashlib
from collections import defaultdict
from dataclasses import dataclass, field

from django.utils import timezone

from depots.access import Access
from depots.models import Depot, Team
from maintenance.planning.orders import figures, flow, queues
from maintenance.planning.orders.models import Stage, State, Stay, Task, WorkOrder
from maintenance.planning.orders.services.release import KEEPS_IN_SHOP

MOST_SHOWN = 12


@dataclass
class Card:
    """An order, or one team's part of it."""

    order: WorkOrder
    tasks: list[Task] = field(default_factory=list)

    @property
    def closed(self) -> int:
        return sum(task.is_closed for task in self.tasks)

    @property
    def waiting(self) -> Task | None:
        """The unclosed line that has come least far."""
        unclosed = [task for task in self.tasks if not task.is_closed]
        return min(unclosed, key=lambda task: Stage.values.index(task.stage), default=None)

    @property
    def teams(self) -> list[Team]:
        """Those that still have work on it."""
        return list(dict.fromkeys(t.team for t in self.tasks if t.team and not t.is_closed))

    @property
    def subgroups(self) -> list[str]:
        names = (task.subgroup.name for task in self.tasks if task.subgroup and not task.is_closed)
        return list(dict.fromkeys(names))

    @property
    def hours_left(self) -> float:
        return sum(task.planned_hours or 0 for task in self.tasks if not task.is_closed)

    def involves(self, team: Team) -> bool:
        return any(task.team_id == team.pk for task in self.tasks)


@dataclass
class Lane:
    """The most pressing cards of a queue, and the list that has them all."""

    cards: list[Card]
    url: str
    team: Team | None = None

    @property
    def shown(self) -> list[Card]:
        return self.cards[:MOST_SHOWN]

    @property
    def more(self) -> int:
        return len(self.cards) - len(self.shown)


@dataclass
class Board:
    stays: list[tuple[Stay, list[Card]]]
    unassigned: Lane
    teams: list[Lane]
    idle_teams: list[Team]
    acceptance: Lane
    coming: Lane
    running: Lane


def stamp(depot: Depot) -> str:
    """Changes when the board would. The waiting times on it age in steps of five minutes."""
    orders = WorkOrder.objects.open().filter(depot=depot).order_by("pk")
    state = (
        list(orders.values_list("pk", "edition")),
        list(figures.in_shop(depot).order_by("pk").values_list("pk")),
        timezone.now().timestamp() // 300,
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def board_of(access: Access, only: Team | None = None) -> Board:
    depot = access.depot
    last_day = depot.today() + dt.timedelta(queues.DAYS_AHEAD)
    orders = figures.open_orders(depot).exclude(state=State.PLANNED, planned_date__gt=last_day)
    # Whatever keeps a locomotive from running comes first, then what has waited longest.
    cards = {order.pk: Card(order) for order in orders.order_by("-blocking", "state_since")}
    tasks = Task.objects.filter(order__in=orders, replaced_by=None)
    for task in tasks.prefetch_related("team", "subgroup"):
        if task.order_id in cards:
            cards[task.order_id].tasks.append(task)

    def lane(view: str = "", *, state: str = "", team: Team | None = only) -> Lane:
        waiting, url = queues.queue(access, view, state=state, team=team.pk if team else None)
        ids = waiting.values_list("pk", flat=True)
        return Lane([Card(cards[pk].order) for pk in ids if pk in cards], url)

    def lane_of(team: Team | None) -> Lane:
        """Each card has only that team's lines."""
        found = lane("unclosed" if team else "no_team", team=team)
        for card in found.cards:
            card.tasks = [task for task in cards[card.order.pk].tasks if task.team == team]
        found.team = team
        return found

    coming, running = lane("coming"), lane("running")
    coming.cards.sort(key=lambda card: card.order.planned_date or last_day)
    running.cards.sort(key=lambda card: card.order.review_date or dt.date.max)
    at_work = [card for card in cards.values() if card.order.state in flow.WORKABLE]
    busy = {team for card in at_work for team in card.teams}
    teams = [only] if only else list(Team.objects.of(depot))
    return Board(
        stays=_stays(depot, cards, only),
        unassigned=Lane([], "") if only else lane_of(None),
        teams=[lane_of(team) for team in teams if team in busy or only],
        idle_teams=[team for team in teams if team.is_active and team not in busy and not only],
        acceptance=lane(state=State.CLOSED),
        coming=coming,
        running=running,
    )


def _stays(
    depot: Depot, cards: dict[int, Card], only: Team | None
) -> list[tuple[Stay, list[Card]]]:
    blockers = defaultdict(list)
    orders = figures.open_orders(depot).filter(KEEPS_IN_SHOP).exclude(state=State.CARRIED)
    for pk, locomotive in orders.values_list("pk", "locomotive"):
        if pk in cards:
            blockers[locomotive].append(cards[pk])
    stays = figures.in_shop(depot).select_related("locomotive").order_by("came_in_at")
    return [
        (stay, blockers[stay.locomotive_id])
        for stay in stays
        if not only or any(card.involves(only) for card in blockers[stay.locomotive_id])
    ]
