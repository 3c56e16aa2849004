"""Every write to the plan: solving it, moving and pinning a repair, and issuing work orders."""

import datetime as dt
from collections.abc import Collection, Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, pgettext

from depots.access import Access
from depots.audit import changed
from depots.errors import Refusal
from depots.models import Depot, Level, Role
from depots.toolkit.jobs import Progress, no_progress
from maintenance.planning.orders.services import schedule_repair
from maintenance.planning.plan.capacity import expected_fault_hours, team_names
from maintenance.planning.plan.load import Load, resource_name
from maintenance.planning.plan.models import (
    FaultHours,
    Plan,
    PlannedRepair,
    RepairHours,
    Shortfall,
    ShortTeam,
)
from maintenance.planning.plan.situation import Situation
from maintenance.scheduling.plan import problem

SECONDS = 10
LOCOMOTIVES_IN_THAT_TIME = 300  # a larger fleet gets more, up to MOST_SECONDS
MOST_SECONDS = 60


def plan_of(depot: Depot) -> Plan | None:
    return Plan.objects.filter(depot=depot).first()


def repairs_of(plan: Plan | None) -> list[PlannedRepair]:
    return (
        list(plan.repairs.select_related("locomotive", "level").prefetch_related("team_hours"))
        if plan
        else []
    )


def make_plan(
    access: Access, days: int, progress: Progress = no_progress, seconds: float | None = None
) -> Plan:
    """Plan from today, around the pins and the open work orders. Nothing is locked meanwhile."""
    from maintenance.scheduling.plan.solver import solve  # scipy is slow to import

    access.require(Role.DISPATCHER)
    depot = access.depot
    progress(0, _("Working out what falls due"))
    fault_hours = expected_fault_hours(depot, len(Situation(depot, {}).shop.calendar.weekdays))
    situation = Situation(depot, fault_hours)
    last_plan = repairs_of(plan_of(depot))
    question, orders = situation.problem(days, last_plan)
    if seconds is None:
        size = max(len(question.locomotives) / LOCOMOTIVES_IN_THAT_TIME, 1)
        seconds = min(SECONDS * size, MOST_SECONDS)
    step = _("Searching for the best days")
    answer = solve(question, seconds, lambda share: progress(0.05 + 0.9 * share, step))

    with access.writing(Role.DISPATCHER):
        if _fixed(repairs_of(plan_of(depot))) != _fixed(last_plan):
            raise Refusal(_("Someone pinned or issued a repair meanwhile. Please plan again."))
        values = {
            "start": question.start,
            "days": days,
            "made_at": timezone.now(),
            "made_by": access.user,
            "gap": answer.gap,
            "overdue_bound": answer.overdue_bound,
            "fingerprint": situation.fingerprint(),
            "unknown": situation.unknown,
            "moved": False,
        }
        plan, _created = Plan.objects.update_or_create(depot=depot, defaults=values)
        plan.expected_hours.all().delete()
        FaultHours.objects.bulk_create(
            FaultHours(plan=plan, team_id=int(team), hours=hours)
            for team, hours in fault_hours.items()
        )
        _store(plan, answer, situation, orders)
        access.audit(gettext_noop("Made a shop plan"), plan)
    return plan


def _fixed(repairs: Sequence[PlannedRepair]) -> set[tuple[Any, ...]]:
    return {
        (each.locomotive_id, each.level_id, each.start, each.order_id)
        for each in repairs
        if each.is_fixed
    }


def _store(plan: Plan, answer: problem.Plan, situation: Situation, orders: dict[int, int]) -> None:
    levels = dict(Level.objects.of(plan.depot).values_list("name", "pk"))
    # A repair that stays where it was keeps its address, which a colleague may have open.
    kept = {(each.locomotive_id, each.level_id, each.start): each.pk for each in plan.repairs.all()}
    repairs = []
    for visit in answer.visits:
        locomotive, level = int(visit.locomotive), levels.get(visit.level or "")
        item = situation.items.get(locomotive, {}).get(level or 0)
        order = orders.get(id(visit.fixed))
        repairs.append(
            PlannedRepair(
                pk=kept.pop((locomotive, level, visit.start), None),
                plan=plan,
                locomotive_id=locomotive,
                level_id=level,
                start=visit.start,
                end=visit.end,
                days=visit.work.days,
                limit=visit.limit,
                km_given_up=visit.km_given_up,
                w=item.priority.w if item else None,
                baseline=item.due.baseline.day if item and item.due.baseline else None,
                pinned=bool(visit.fixed and not order),
                order_id=order,
            )
        )
    plan.repairs.all().delete()
    PlannedRepair.objects.bulk_create(repairs)

    RepairHours.objects.bulk_create(
        RepairHours(repair=repair, team_id=int(team), hours=hours)
        for repair, visit in zip(repairs, answer.visits, strict=True)
        for team, hours in visit.work.hours.items()
    )
    plan.shortfalls.all().delete()
    shortfalls = Shortfall.objects.bulk_create(
        Shortfall(
            plan=plan,
            locomotive_id=int(each.locomotive),
            level_id=levels[each.level],
            limit=each.limit,
            start=each.start,
            overdue_days=each.overdue_days,
            cause=each.cause,
            bays=each.bays,
        )
        for each in answer.shortfalls
    )
    ShortTeam.objects.bulk_create(
        ShortTeam(shortfall=shortfall, team_id=int(team))
        for shortfall, each in zip(shortfalls, answer.shortfalls, strict=True)
        for team in each.teams
    )


class Openings:
    """Where one repair could be pinned."""

    def __init__(self, depot: Depot, repair: PlannedRepair) -> None:
        self.repair, self.today, self.teams = repair, depot.today(), team_names(depot)
        self.shop = Situation(depot, repair.plan.fault_hours).shop
        others = [each for each in repairs_of(repair.plan) if each.pk != repair.pk]
        fixed = [each for each in others if each.is_fixed]
        self._own = [each for each in fixed if each.locomotive_id == repair.locomotive_id]
        self._fixed_load, self._load = Load(self.shop, fixed), Load(self.shop, others)

    def end(self, start: dt.date) -> dt.date:
        return self.shop.calendar.stay(start, self.repair.days)[-1]

    def refusal(self, start: dt.date) -> str:
        """Why no plan could have it come in on that day, or nothing."""
        if not self.today <= start <= self.repair.plan.last:
            return _("%s is outside the days planned.") % start
        if not self.shop.calendar.works_on(start):
            return _("The shop does not work on %s.") % start
        if any(start <= each.end and each.start <= self.end(start) for each in self._own):
            return _("%s has a pin or a work order on those days.") % self.repair.locomotive
        if short := self._names(self._fixed_load, start):
            return _("Pins and work orders leave too little room on %(day)s: %(resources)s.") % {
                "day": start,
                "resources": short,
            }
        return ""

    def short(self, start: dt.date) -> str:
        """What other repairs would have to give up, or nothing."""
        return self._names(self._load, start)

    def _names(self, load: Load, start: dt.date) -> str:
        short = load.short_for(self.repair.work, start)
        return pgettext("list", ", ").join(
            resource_name(resource, self.teams) for resource in short
        )


def pin(access: Access, repair_id: int, start: dt.date) -> PlannedRepair:
    """Hold a repair to a day. Unpinned repairs in its way move when the plan is next solved."""
    depot = access.depot
    with access.writing(Role.DISPATCHER):
        repair = _movable(access, repair_id)
        openings = Openings(depot, repair)
        if refusal := openings.refusal(start):
            raise Refusal(refusal)
        day = gettext_lazy("Comes in")
        change = changed(f"{repair} {start}", {day: repair.start}, {day: start})
        if start != repair.start:
            repair.start, repair.end, repair.km_given_up = start, openings.end(start), None
            Plan.objects.filter(depot=depot).update(moved=True)
        repair.pinned = True
        repair.save()
        access.audit(gettext_noop("Pinned a planned repair"), change)
    return repair


def unpin(access: Access, repair_id: int) -> PlannedRepair:
    with access.writing(Role.DISPATCHER):
        repair = _movable(access, repair_id)
        repair.pinned = False
        repair.save()
        access.audit(gettext_noop("Unpinned a planned repair"), repair)
    return repair


def _movable(access: Access, repair_id: int) -> PlannedRepair:
    repair = PlannedRepair.objects.filter(plan__depot=access.depot, pk=repair_id).first()
    if repair is None:
        raise _replanned()
    if repair.order:
        raise Refusal(_("This repair has a work order, %s. Move it there.") % repair.order)
    return repair


def issue_orders(access: Access, repair_ids: Collection[int]) -> int:
    """Make work orders for those that have none, all or nothing. Returns how many it made."""
    depot = access.depot
    with access.writing(Role.DISPATCHER):
        plan = plan_of(depot)
        repairs = repairs_of(plan)
        if plan is None or not set(repair_ids) <= {each.pk for each in repairs}:
            raise _replanned()
        waiting = [each for each in repairs if each.pk in repair_ids and not each.order_id]
        if waiting and (reasons := Situation(depot, plan.fault_hours).outdated(plan, repairs)):
            raise Refusal(" ".join([_("This plan is out of date."), *reasons]))
        for repair in waiting:
            assert repair.level
            repair.order = schedule_repair(access, repair.locomotive, repair.level, repair.start)
            repair.pinned = False
            repair.save()
    return len(waiting)


def _replanned() -> Refusal:
    return Refusal(_("The plan was made again since you opened it. Look at it and try once more."))
