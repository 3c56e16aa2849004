"""A few months of finished orders, built around the records and repairs that the depot has.

They are stored directly, since the records are there already.
"""

import datetime as dt
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.utils import timezone

from depots.access import Access
from depots.models import Depot, Role, User
from maintenance.demo.orders.words import Words
from maintenance.planning.fleet.models import CompletedRepair, Rule
from maintenance.planning.orders.figures import start_of
from maintenance.planning.orders.models import (
    Action,
    OrderKind,
    Stage,
    State,
    Stay,
    Step,
    Task,
    WorkOrder,
)
from maintenance.planning.orders.services.changing import next_number
from maintenance.records.models import Form, Record, WorkClass
from maintenance.records.services import add_records

DAYS = 120
MOST_DEFECTS = 600
SENT_BACK = 0.08
HOUR = dt.timedelta(hours=1)


@dataclass
class Story:
    order: WorkOrder
    records: list[Record]
    steps: list[Step]
    came_in_at: dt.datetime


def add_finished_orders(
    depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
) -> None:
    teller = _Teller(depot, users, words, chance)
    stories = sorted([*teller.defects(), *teller.repairs()], key=lambda s: s.order.raised_at)
    for number, story in enumerate(stories, next_number(depot)):
        story.order.number = number
    WorkOrder.objects.bulk_create(story.order for story in stories)
    Step.objects.bulk_create(step for story in stories for step in story.steps)
    Task.objects.bulk_create(
        Task(
            order=story.order,
            component_id=record.component_id,
            team_id=record.team_id,
            subgroup_id=record.subgroup_id,
            stage=Stage.CLOSED,
            record=record,
            closed_at=story.steps[-2].at,
            closing=story.steps[-2],
            closed_by=users["staff"],
        )
        for story in stories
        for record in story.records
    )
    Stay.objects.bulk_create(_stays(stories, users["dispatcher"]))


class _Teller:
    def __init__(
        self, depot: Depot, users: Mapping[str, User], words: Words, chance: random.Random
    ) -> None:
        self.depot, self.users, self.words, self.chance = depot, users, words, chance
        self.span = depot.today() - dt.timedelta(DAYS), depot.today() - dt.timedelta(1)

    def defects(self) -> list[Story]:
        faults = Record.objects.filter(
            depot=self.depot, date__range=self.span, fault=True, level=None, team__isnull=False
        ).exclude(form=Form.SCHEDULED)
        records = list(faults.select_related("team", "subgroup", "content").order_by("pk"))
        chosen = self.chance.sample(records, min(len(records), MOST_DEFECTS))
        return [self._defect(record) for record in chosen]

    def _defect(self, record: Record) -> Story:
        closed = self._afternoon(record.date)
        started = closed - HOUR * min(record.hours or 2, 6)
        raised = started - HOUR * self.chance.uniform(0.5, 3)
        order = WorkOrder(
            kind=OrderKind.DEFECT,
            started=True,
            locomotive_id=record.locomotive_id,
            component_id=record.component_id,
            description=self.chance.choice(self.words.symptoms),
            blocking=self.chance.random() < 0.3,
        )
        opening = [
            (Action.RAISE, "staff", raised, ""),
            (Action.ASSIGN_TEAM, "dispatcher", raised + (started - raised) / 2, record.team),
            (Action.ASSIGN_SUBGROUP, "dispatcher", started, record.subgroup or record.team),
        ]
        steps = self._finish(order, opening, closed)
        return Story(order, [record], steps, raised if order.blocking else started)

    def repairs(self) -> list[Story]:
        rules = Rule.objects.filter(depot=self.depot).prefetch_related(
            "checklist__component", "checklist__team", "checklist__subgroup__team"
        )
        by_key = {(rule.model_id, rule.level_id): rule for rule in rules if rule.checklist.all()}
        done = CompletedRepair.objects.filter(
            locomotive__depot=self.depot, date__range=self.span
        ).select_related("locomotive", "level")
        repairs = [
            (repair, rule)
            for repair in done.order_by("pk")
            if (rule := by_key.get((repair.locomotive.model_id or 0, repair.level_id)))
        ]
        records = self._records_of(repairs)
        return [
            self._repair(repair, rule, records[repair.locomotive_id, repair.level_id, repair.date])
            for repair, rule in repairs
        ]

    def _records_of(
        self, repairs: list[tuple[CompletedRepair, Rule]]
    ) -> dict[tuple[int, int | None, dt.date], list[Record]]:
        """A repair's own records if it has some. Otherwise its checklist found no fault."""
        found = defaultdict(list)
        known = Record.objects.filter(depot=self.depot, date__range=self.span).exclude(level=None)
        for record in known:
            found[record.locomotive_id, record.level_id, record.date].append(record)
        rows = [
            {
                **{name: getattr(repair, name) for name in ("date", "locomotive", "level")},
                **{
                    name: getattr(item, name) for name in ("component", "team", "subgroup", "hours")
                },
                "fault": False,
                "form": Form.SCHEDULED,
            }
            for repair, rule in repairs
            if (repair.locomotive_id, repair.level_id, repair.date) not in found
            for item in rule.checklist.all()
        ]
        for record in add_records(Access(self.users["staff"], self.depot, Role.STAFF), rows):
            found[record.locomotive_id, record.level_id, record.date].append(record)
        return found

    def _repair(self, repair: CompletedRepair, rule: Rule, records: list[Record]) -> Story:
        started_on = repair.date - dt.timedelta(rule.shop_days - 1)
        planned = started_on - dt.timedelta(self.chance.choices([0, 1, 3], [85, 10, 5])[0])
        came_in = start_of(self.depot, started_on) + HOUR * self.chance.uniform(7, 8.5)
        order = WorkOrder(
            kind=OrderKind.SCHEDULED,
            work_class=WorkClass.SCHEDULED,
            locomotive_id=repair.locomotive_id,
            level=repair.level,
            rule=rule,
            planned_date=planned,
            first_planned_date=planned,
            started_on=started_on,
            completed_repair=repair,
        )
        opening = [
            (Action.RAISE, "dispatcher", self._afternoon(planned - dt.timedelta(7)), ""),
            (Action.BRING_IN, "dispatcher", came_in, ""),
        ]
        steps = self._finish(order, opening, self._afternoon(repair.date))
        return Story(order, records, steps, came_in)

    def _afternoon(self, day: dt.date) -> dt.datetime:
        return start_of(self.depot, day) + HOUR * self.chance.uniform(13, 17)

    def _finish(
        self,
        order: WorkOrder,
        opening: Sequence[tuple[Action, str, dt.datetime, object]],
        closed: dt.datetime,
    ) -> list[Step]:
        steps = [*opening, (Action.CLOSE, "staff", closed, "")]
        if self.chance.random() < SENT_BACK:
            order.rejections = 1
            steps.append((Action.REJECT, "admin", closed + HOUR / 2, self.words.rework))
            steps.append((Action.CLOSE, "staff", closed + HOUR * 2.5, ""))
        accepted = steps[-1][2] + HOUR * self.chance.uniform(0.2, 1.5)
        steps.append((Action.ACCEPT, "admin", accepted, ""))
        order.depot, order.state, order.edition = self.depot, State.ACCEPTED, len(steps)
        order.raised_at, order.state_since, order.finished_at = steps[0][2], accepted, accepted
        return [
            Step(
                order=order,
                action=action,
                user=self.users[who],
                at=at,
                entered_at=at,
                note=str(note),
            )
            for action, who, at, note in steps
        ]


def _stays(stories: list[Story], dispatcher: User) -> list[Stay]:
    """Orders that overlap on one locomotive share a stay."""
    stays = []
    stories = sorted(stories, key=lambda story: (story.order.locomotive_id, story.came_in_at))
    for locomotive, own in groupby(stories, key=lambda story: story.order.locomotive_id):
        free_at = None
        for story in own:
            if free_at is None or story.came_in_at > free_at:
                free_at = story.came_in_at
                stay = Stay(locomotive_id=locomotive, order=story.order, came_in_at=free_at)
                stay.depot_id, stay.released_by = story.order.depot_id, dispatcher
                stays.append(stay)
            free_at = min(max(free_at, story.order.state_since + HOUR / 3), timezone.now())
            stays[-1].released_at = free_at
    return stays
