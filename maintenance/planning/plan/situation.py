"""Reads a depot as it stands today, and puts it as a problem for the solver."""

import datetime as dt
import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from django.db.models import Sum
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot
from maintenance.planning.fleet.models import ChecklistItem, Rule
from maintenance.planning.fleet.status import DueItem, standings
from maintenance.planning.orders.figures import hours_left, open_orders
from maintenance.planning.orders.models import State, WorkOrder
from maintenance.planning.plan.capacity import shop_of
from maintenance.planning.plan.models import Plan, PlannedRepair
from maintenance.scheduling.due import Status
from maintenance.scheduling.plan.problem import Fixed, Level, Locomotive, Problem, Work

LONGEST_HOLD = 120  # working days; a wait for parts beyond every plan


class Situation:
    """Locomotives go by their ids, as text, and levels by their names."""

    def __init__(self, depot: Depot, fault_hours: Mapping[str, float]) -> None:
        self.depot, self.today = depot, depot.today()
        shop = shop_of(depot, fault_hours)
        if shop is None:
            raise Refusal(_("Set the shop's capacity first"))
        self.shop = shop

    @cached_property
    def items(self) -> dict[int, dict[int, DueItem]]:
        """By locomotive and level."""
        return {
            standing.locomotive.pk: {item.rule.level_id: item for item in standing.items}
            for standing in standings(self.depot, self.today)
            if standing.items and standing.is_present
        }

    @cached_property
    def works(self) -> dict[int, Work]:
        """By rule."""
        hours: dict[int, dict[str, float]] = defaultdict(dict)
        checklists = ChecklistItem.objects.filter(rule__depot=self.depot).order_by("team__key")
        for rule, team, total in checklists.values_list("rule", "team").annotate(Sum("hours")):
            hours[rule][str(team)] = total
        rules = Rule.objects.filter(depot=self.depot).order_by("pk").values_list("pk", "shop_days")
        return {rule: Work(days, hours[rule]) for rule, days in rules}

    @cached_property
    def orders(self) -> list[WorkOrder]:
        return list(open_orders(self.depot).scheduled())

    @property
    def unknown(self) -> int:
        return sum(
            any(item.due.status == Status.UNKNOWN for item in items.values())
            for items in self.items.values()
        )

    def fingerprint(self) -> str:
        """Changes with any limit, rule or capacity, but not with the mere passing of days."""
        shop, calendar = self.shop, self.shop.calendar
        limits = [
            (locomotive, item.rule.pk, item.rule.rank, due.max_km, due.due_date, due.expected_date)
            for locomotive, items in self.items.items()
            for item in items.values()
            for due in [item.due]
        ]
        days = [
            sorted(each) for each in (calendar.weekdays, calendar.holidays, calendar.extra_days)
        ]
        facts = limits, self.works, days, shop.bays, shop.team_hours, shop.reserve_hours
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def outdated(self, plan: Plan, repairs: Sequence[PlannedRepair]) -> list[str]:
        """The reasons why the plan no longer holds, if any."""
        ordered = {each.order_id: each.start for each in repairs if each.order_id and each.level_id}
        reasons = {
            _("A repair was moved."): plan.moved,
            _("Limits or the shop's capacity have changed."): plan.fingerprint
            != self.fingerprint(),
            _("Work orders have changed."): ordered
            != {order.pk: self._day_of(order, plan.start) for order in self.orders},
            _("A planned day has passed without a work order."): any(
                each.start < self.today and not each.order_id for each in repairs
            ),
        }
        return [reason for reason, applies in reasons.items() if applies]

    def problem(
        self, days: int, last_plan: Sequence[PlannedRepair]
    ) -> tuple[Problem, dict[int, int]]:
        """Also the work order behind each piece of fixed work, by the piece's `id`."""
        previous = defaultdict(set)
        for repair in last_plan:
            if repair.level and not repair.is_fixed:
                previous[repair.locomotive_id].add((repair.level.name, repair.start))
        locomotives = [
            Locomotive(
                str(key),
                [Level(i.due, self.works[i.rule.pk], i.priority.w) for i in items.values()],
                next(iter(items.values())).standing.mileage,
                frozenset(previous[key]),
            )
            for key, items in self.items.items()
        ]
        ordered = self._ordered_work()
        fixed = [*ordered.values(), *self._pins(last_plan)]
        orders = {id(work): order for order, work in ordered.items()}
        return Problem(self.today, days, self.shop, locomotives, fixed), orders

    def _day_of(self, order: WorkOrder, earliest: dt.date) -> dt.date:
        return max(order.started_on or order.planned_date or earliest, earliest)

    def _ordered_work(self) -> dict[int, Fixed]:
        left, found = hours_left(self.depot), {}
        for order in self.orders:
            whole = self.works.get(order.rule_id or 0, Work(1)).days
            days = max(whole - self._working_days(order.started_on or self.today, self.today), 1)
            hours = {str(team): amount for team, amount in left.get(order.pk, {}).items()}
            if order.started_on and order.rule_id:
                # Lines are often closed only at the end, so the days gone by count as worked.
                planned = self.works[order.rule_id].hours
                hours = {t: min(h, planned.get(t, h) * days / whole) for t, h in hours.items()}
            found[order.pk] = Fixed(
                str(order.locomotive_id),
                order.level.name if order.level else None,
                self._day_of(order, self.today),
                Work(max(days, self._days_held(order)), hours),
            )
        # A blocking defect holds a bay. Its hours are among those held back for faults.
        in_a_bay = {order.locomotive_id for order in self.orders if order.started_on}
        defects = open_orders(self.depot).filter(blocking=True, level=None)
        for order in sorted(defects, key=self._days_held, reverse=True):
            if order.locomotive_id not in in_a_bay:
                in_a_bay.add(order.locomotive_id)
                work = Work(self._days_held(order))
                found[order.pk] = Fixed(str(order.locomotive_id), None, self.today, work)
        return found

    def _days_held(self, order: WorkOrder) -> int:
        """Working days up to and including the one on which its parts are expected."""
        until = order.review_date if order.state == State.HELD else None
        return min(self._working_days(self.today, until or self.today) + 1, LONGEST_HOLD)

    def _working_days(self, first: dt.date, before: dt.date) -> int:
        days = (first + dt.timedelta(n) for n in range((before - first).days))
        return sum(map(self.shop.calendar.works_on, days))

    def _pins(self, last_plan: Sequence[PlannedRepair]) -> list[Fixed]:
        """A pin lapses with its day, or once that repair is done or ordered outside the plan."""
        known = {repair.order_id for repair in last_plan}
        ordered_outside: dict[int, int] = {}  # the highest rank, by locomotive
        for order in self.orders:
            item = self.items.get(order.locomotive_id, {}).get(order.level_id or 0)
            if item and order.pk not in known:
                key = order.locomotive_id
                ordered_outside[key] = max(item.rule.rank, ordered_outside.get(key, -1))

        pins = []
        planned_before: dict[int, int] = {}  # the highest rank so far, by locomotive
        for repair in last_plan:
            key = repair.locomotive_id
            item = self.items.get(key, {}).get(repair.level_id or 0)
            if item is None:
                continue
            rank, baseline = item.rule.rank, item.due.baseline
            is_next = rank > planned_before.get(key, -1)
            planned_before[key] = max(rank, planned_before.get(key, -1))
            done = baseline and repair.baseline != baseline.day >= repair.plan.start
            replaced = is_next and (done or ordered_outside.get(key, -1) >= rank)
            if repair.state == "pinned" and repair.start >= self.today and not replaced:
                work = self.works[item.rule.pk]
                pins.append(Fixed(str(key), item.due.rule.level, repair.start, work))
        return pins
