"""Open orders in every state, taken there through the services."""

import datetime as dt
import random
from collections.abc import Mapping
from itertools import cycle
from typing import Any

from django.db.models import Max
from django.utils import timezone

from depots.access import access_to
from depots.models import Component, Depot, Locomotive, Subgroup, Team, User
from maintenance.demo.orders.words import Words
from maintenance.planning.fleet.status import DueItem, due_items
from maintenance.planning.orders import services
from maintenance.planning.orders.figures import start_of
from maintenance.planning.orders.models import Action, OrderKind, Stage, State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.planning.orders.services.changing import next_number
from maintenance.records.models import Record
from maintenance.records.suggestions import likely_crew, usual_contents
from maintenance.scheduling.due import Status

REPAIRS = 5
RECENT_FAULTS = 300
HOUR = dt.timedelta(hours=1)


def add_open_orders(
    depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
) -> None:
    day = _Day(depot, users, words, chance)
    if day.locomotives and day.components:
        day.scheduled_repairs()
        day.running_repairs()
        day.spread_over_time()


class _Day:
    def __init__(
        self, depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
    ) -> None:
        self.depot, self.words, self.chance = depot, words, chance
        self.admin, self.dispatcher, self.foreman, self.staff = (
            access_to(depot.pk, users[key]) for key in ("admin", "dispatcher", "foreman", "staff")
        )
        self.first_number = next_number(depot)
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
                services.defer(self.dispatcher, self._raised(locomotive), self.words.deferral)
            day = self._ahead(max(0, 2 * place - 4))
            repair = services.schedule_repair(self.dispatcher, locomotive, item.rule.level, day)
            if place < 3:
                repair = self._work_on(services.bring_in(self.dispatcher, repair), place == 1)
            if place == 2 and repair.state == State.WORKING:
                services.hold(self.dispatcher, repair, self.words.parts, self._ahead(1))

    def _work_on(self, repair: WorkOrder, to_the_end: bool) -> WorkOrder:
        lines = [task for task in repair.checklist() if task.team_id]
        lines = lines if to_the_end else lines[(len(lines) + 1) // 2 :]
        if waiting := {task.pk: None for task in lines if task.stage == Stage.ASSIGNED}:
            repair = services.assign_subgroups(self.dispatcher, repair, waiting)
        outcomes = {
            task.pk: self._repaired(task.component)
            if task.origin or self.chance.random() < 0.15
            else Outcome(False, hours=task.planned_hours)
            for task in lines
        }
        return services.close_tasks(self.staff, repair, outcomes) if outcomes else repair

    def running_repairs(self) -> None:
        words, dispatcher = self.words, self.dispatcher
        services.watch(dispatcher, self._raised(), words.watch, self._ahead(9))
        services.watch(dispatcher, self._raised(), words.watch, self._ahead(2))
        services.defer(dispatcher, self._raised(), words.deferral)
        services.cancel(dispatcher, self._raised(), words.duplicate)
        services.hold(dispatcher, self._working(blocking=True), words.parts, self._ahead(3))
        services.accept(self.admin, self._closed())
        services.reject(self.admin, self._closed(), words.rework)
        self._closed(blocking=True)
        self._working()
        self._working(kind=OrderKind.INSPECTION)
        self._assigned()
        # Something for the demo's foreman to do.
        self._assigned(component=self._component_of(self.foreman.foreman_of_id))
        self._raised()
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
        return services.raise_order(
            self.staff,
            locomotive or next(self.free),
            symptom if kind == OrderKind.DEFECT else self.words.inspection,
            component=component or self.chance.choice(self.components),
            kind=kind,
            blocking=blocking,
        )

    def _assigned(self, **facts: Any) -> WorkOrder:
        order = self._raised(**facts)
        team = Team.objects.get(pk=self._crew(order.component)["team"])
        return services.assign_team(self.dispatcher, order, team)

    def _working(self, **facts: Any) -> WorkOrder:
        order = self._assigned(**facts)
        subgroup = Subgroup.objects.filter(pk=self._crew(order.component)["subgroup"]).first()
        return services.assign_subgroup(self.dispatcher, order, subgroup)

    def _closed(self, **facts: Any) -> WorkOrder:
        order = self._working(**facts)
        return services.close(self.staff, order, self._repaired(order.component))

    def _repaired(self, component: Component | None) -> Outcome:
        usual = usual_contents(self.depot, component.pk, fault=True) if component else []
        content = self.chance.choice(usual[:3] or [self.words.repaired])
        return Outcome(True, content, self.chance.randint(2, 10) / 2)

    def spread_over_time(self) -> None:
        """Move the steps back over the past hours, keeping their order."""
        now = timezone.now()
        since_midnight = now - start_of(self.depot, self.depot.today())
        stays = Stay.objects.filter(depot=self.depot)
        recent = WorkOrder.objects.filter(depot=self.depot, number__gte=self.first_number)
        for locomotive in dict.fromkeys(order.locomotive for order in recent.order_by("number")):
            orders = list(recent.filter(locomotive=locomotive).prefetch_related("steps"))
            steps = sorted((s for order in orders for s in order.steps.all()), key=lambda s: s.pk)
            own = stays.filter(locomotive=locomotive)
            last_release = own.aggregate(at=Max("released_at"))["at"] or now - HOUR * 24
            age = min(HOUR * self.chance.uniform(1, 9), now - last_release)
            if any(order.started_on for order in orders):
                age = min(age, since_midnight)
            for place, step in enumerate(steps):
                step.at = now - age * (1 - place / len(steps))
                step.save()
            for order in orders:
                trail = list(order.steps.all())
                order.raised_at, order.state_since = trail[0].at, trail[-1].at
                order.finished_at = None if order.is_open else order.state_since
                order.save()
                closings = [step.at for step in trail if step.action == Action.CLOSE]
                order.tasks.filter(stage=Stage.CLOSED).update(closed_at=max(closings, default=now))
                starts = (Action.BRING_IN, Action.ASSIGN_SUBGROUP)
                began = [step.at for step in trail if order.blocking or step.action in starts]
                own.filter(order=order).update(came_in_at=min(began, default=now))
