"""Open orders in every state, taken there through the services."""

import datetime as dt
import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import cycle
from typing import Any

from django.utils import timezone

from depots.access import access_to
from depots.models import Component, Depot, Locomotive, Role, Subgroup, Team, User
from maintenance.demo.orders.words import Words
from maintenance.planning.fleet.status import DueItem, due_items
from maintenance.planning.orders import services
from maintenance.planning.orders.figures import in_shop, start_of
from maintenance.planning.orders.models import OrderKind, Stage, State, WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.records.models import Record
from maintenance.records.suggestions import likely_crew, usual_contents
from maintenance.scheduling.due import Status

REPAIRS = 5
RECENT_FAULTS = 300
STEPS_AHEAD = 25
HOUR = dt.timedelta(hours=1)


def add_open_orders(
    depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
) -> None:
    day = _Day(depot, users, words, chance)
    if day.locomotives and day.components:
        day.scheduled_repairs()
        day.running_repairs()
        day.paper_and_promises()


class _Day:
    def __init__(
        self, depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
    ) -> None:
        self.depot, self.words, self.chance = depot, words, chance
        self.people = {key: access_to(depot.pk, user, Role.DRIVER) for key, user in users.items()}
        self.end = timezone.now()
        self.moment = max(self.end - HOUR * 9, start_of(depot, depot.today()))
        self.due = self._next_due()
        self.locomotives = list(Locomotive.objects.active(depot))
        chance.shuffle(self.locomotives)
        self.free = cycle([each for each in self.locomotives if each not in self.due] or self.due)
        faults = Record.objects.filter(depot=depot, fault=True).exclude(component=None)
        recent = faults.exclude(team=None).select_related("component").order_by("-date", "pk")
        self.components = [record.component for record in recent[:RECENT_FAULTS]]

    def _next_due(self) -> dict[Locomotive, DueItem]:
        """Each one's highest level that is due soon. The overdue ones are left for the plan."""
        chosen: dict[Locomotive, DueItem] = {}
        items = [item for item in due_items(self.depot) if item.standing.meter_km is not None]
        overdue = {item.locomotive for item in items if item.due.status == Status.OVERDUE}
        for item in items:
            if item.due.status == Status.SOON and item.locomotive not in overdue:
                earlier = chosen.setdefault(item.locomotive, item)
                chosen[item.locomotive] = max(earlier, item, key=lambda each: each.rule.rank)
        return dict(list(chosen.items())[:REPAIRS])

    def _ahead(self, days: int) -> dt.date:
        return self.depot.today() + dt.timedelta(days)

    def scheduled_repairs(self) -> None:
        for place, (locomotive, item) in enumerate(self.due.items()):
            if place in (0, 3):
                self._take(
                    services.defer, "dispatcher", self._raised(locomotive), self.words.deferral
                )
            day = self._ahead(max(0, 2 * place - 4))
            repair = self._take(
                services.schedule_repair, "dispatcher", locomotive, item.rule.level, day
            )
            if place < 3:
                repair = self._work_on(
                    self._take(services.bring_in, "dispatcher", repair), place == 1
                )
            if place == 2 and repair.state == State.WORKING:
                self._take(services.hold, "dispatcher", repair, self.words.parts, self._ahead(1))

    def _work_on(self, repair: WorkOrder, to_the_end: bool) -> WorkOrder:
        lines = [task for task in repair.checklist() if task.team_id]
        lines = lines if to_the_end else lines[(len(lines) + 1) // 2 :]
        if waiting := {task.pk: None for task in lines if task.stage == Stage.ASSIGNED}:
            repair = self._take(services.assign_subgroups, "dispatcher", repair, waiting)
        outcomes = {
            task.pk: self._repaired(task.component)
            if task.origin or self.chance.random() < 0.15
            else Outcome(False, hours=task.planned_hours)
            for task in lines
        }
        return self._take(services.close_tasks, "staff", repair, outcomes) if outcomes else repair

    def running_repairs(self) -> None:
        words = self.words
        self._take(services.watch, "dispatcher", self._raised(), words.watch, self._ahead(9))
        self._take(services.watch, "dispatcher", self._raised(), words.watch, self._ahead(2))
        self._take(services.defer, "dispatcher", self._raised(), words.deferral)
        self._take(services.cancel, "dispatcher", self._raised(), words.duplicate)
        self._take(
            services.hold, "dispatcher", self._working(blocking=True), words.parts, self._ahead(3)
        )
        self._take(services.accept, "admin", self._closed())
        self._take(services.reject, "admin", self._closed(), words.rework)
        self._closed(blocking=True)
        self._working()
        self._working(kind=OrderKind.INSPECTION)
        self._assigned()
        # Something for the demo's foreman to do.
        self._assigned(component=self._component_of(self.people["foreman"].foreman_of_id))
        self._take(services.raise_order, "driver", next(self.free), words.symptoms[0])
        self._raised(blocking=True)

    def _component_of(self, team: int | None) -> Component | None:
        own = (c for c in dict.fromkeys(self.components) if self._crew(c)["team"] == team)
        return next(own, None)

    def _crew(self, component: Component | None) -> dict[str, Any]:
        return likely_crew(self.depot, component.pk) if component else {}

    def _raised(
        self,
        locomotive: Locomotive | None = None,
        component: Component | None = None,
        kind: OrderKind = OrderKind.DEFECT,
        blocking: bool = False,
    ) -> WorkOrder:
        symptom = self.chance.choice(self.words.symptoms)
        return self._take(
            services.raise_order,
            "staff",
            locomotive or next(self.free),
            symptom if kind == OrderKind.DEFECT else self.words.inspection,
            component=component or self.chance.choice(self.components),
            kind=kind,
            blocking=blocking,
        )

    def _assigned(self, **facts: Any) -> WorkOrder:
        order = self._raised(**facts)
        team = Team.objects.get(pk=self._crew(order.component)["team"])
        return self._take(services.assign_team, "dispatcher", order, team)

    def _working(self, **facts: Any) -> WorkOrder:
        order = self._assigned(**facts)
        subgroup = Subgroup.objects.filter(pk=self._crew(order.component)["subgroup"]).first()
        return self._take(services.assign_subgroup, "dispatcher", order, subgroup)

    def _closed(self, **facts: Any) -> WorkOrder:
        order = self._working(**facts)
        return self._take(services.close, "staff", order, self._repaired(order.component))

    def _repaired(self, component: Component | None) -> Outcome:
        usual = usual_contents(self.depot, component.pk, fault=True) if component else []
        content = self.chance.choice(usual[:3] or [self.words.repaired])
        return Outcome(True, content, self.chance.randint(2, 10) / 2)

    def _take(
        self, step: Callable[..., WorkOrder], who: str, *args: Any, **options: Any
    ) -> WorkOrder:
        """The day's steps follow each other through the past hours."""
        self.moment += (self.end - self.moment) / STEPS_AHEAD
        return step(self.people[who].entering(self.moment), *args, **options)

    def paper_and_promises(self) -> None:
        component = self.chance.choice(self.components)
        began = start_of(self.depot, self._ahead(-1)) + HOUR * 8
        ticket = services.PaperTicket(
            next(self.free),
            self.chance.choice(self.words.symptoms),
            Team.objects.get(pk=self._crew(component)["team"]),
            replace(self._repaired(component), component=component, hours=9),
            *(
                began,
                began + HOUR * 9,
                str(self.people["staff"].user),
                str(self.people["admin"].user),
            ),
        )
        services.enter_paper_ticket(self.people["dispatcher"], ticket)
        for bay, stay in enumerate(in_shop(self.depot).order_by("pk"), start=1):
            days = stay.order.rule.shop_days if stay.order.rule else 1
            promised = start_of(self.depot, self._ahead(days - 1)) + HOUR * (16 + bay % 3)
            promised += HOUR * 24 * (promised < stay.came_in_at)
            services.change_stay(
                self.people["dispatcher"], stay, bay=str(bay), promised_at=promised
            )
