"""What a merge of two names means for mileage, rules, orders and the plan.

Each step notes which rows are the source's, yields while they move, and then joins the doubles.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from depots import mileage
from depots.errors import Refusal
from depots.merging import ROWS, STEPS, Merge, Rows, absorb, doubles
from depots.models import Component, Level, Locomotive, LocomotiveModel, Reading, Subgroup, Team
from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE
from maintenance.planning.fleet.lines import Line, load_lines
from maintenance.planning.fleet.models import ChecklistItem, CompletedRepair, DueSettings, Rule
from maintenance.planning.orders.models import Action, Stay, Task, WorkOrder
from maintenance.planning.orders.services import cancel
from maintenance.planning.orders.services.changing import follow_lines, note_step
from maintenance.planning.plan.models import PlannedRepair, Shortfall, ShortTeam, TeamHours
from maintenance.records.models import Record

_LINE_FIELDS = {Component: "component", Team: "team", Subgroup: "subgroup"}
_REPAIR_FIELDS = {Locomotive: "locomotive", Level: "level"}
_RULE_FIELDS = {LocomotiveModel: "model", Level: "level"}


def register() -> None:
    steps = (_mileage, _repair_km, _rules, _order_lines, _repairs, _stays, _team_hours)
    for step in steps:
        STEPS.register(f"planning{step.__name__}", contextmanager(step))
    for model, rows in {
        Record: Rows(gettext_lazy("Records"), only_counted=True),
        WorkOrder: Rows(gettext_lazy("Work orders")),
        Task: Rows(gettext_lazy("Lines of work orders")),
        Stay: Rows(gettext_lazy("Stays in the shop")),
        PlannedRepair: Rows(gettext_lazy("Repairs in the shop plan")),
    }.items():
        ROWS.register(model._meta.label_lower, rows)


def _sides(merge: Merge, rows: QuerySet[Any], field: str | None) -> tuple[QuerySet[Any], set[int]]:
    """The rows that either name has in `field`, not yet read, and the ids of the source's."""
    if field is None:
        return rows.none(), set()
    moving = set(rows.filter(**{field: merge.source}).values_list("pk", flat=True))
    return rows.filter(**{f"{field}__in": [merge.source, merge.target]}), moving


def _mileage(merge: Merge) -> Iterator[None]:
    if not isinstance(merge.source, Locomotive):
        yield
        return
    limit = DueSettings.of(merge.access.depot).max_daily_km
    known = {*_misfits(_line(merge.source), limit), *_misfits(_line(merge.target), limit)}
    _settle_days_with_km_run(merge)
    yield
    line = _line(merge.target)
    stored = dict(line.km)
    causes = [cause for _place, cause in line.follow_runs({}, limit)]
    if causes := causes or [each for each in _misfits(line, limit) if each not in known]:
        raise Refusal(_("Their km do not fit together as one locomotive's. %s") % causes[0])
    shifted = [
        (merge.target.pk, day, line.km[day, None] or 0, run)
        for day, run in line.runs.items()
        if line.km[day, None] != stored[day, None]
    ]
    mileage.store_readings(None, shifted, keep_author=True)
    if shifted:
        merge.say(gettext_lazy("Days whose km run add up to a new total: %(n)s."), n=len(shifted))


def _line(locomotive: Locomotive) -> Line:
    key, meters = locomotive.pk, mileage.odometers(locomotive.depot)
    first = locomotive.readings.order_by("date").values_list("date", flat=True).first()
    return load_lines({key: (first or EARLIEST_DATE, LATEST_DATE)}, meters, [key])[key]


def _misfits(line: Line, limit: int) -> list[str]:
    points = line.points(dict.fromkeys(line.km, 0))
    return [cause for _place, cause in mileage.conflicts(points, limit)]


def _settle_days_with_km_run(merge: Merge) -> None:
    """Their totals only follow from the days before, so they are no ground for a refusal."""
    for own, other in ((merge.source, merge.target), (merge.target, merge.source)):
        read = other.readings.filter(run_km=None).values("date")
        if count := own.readings.filter(run_km__isnull=False, date__in=read).delete()[0]:
            message = gettext_lazy("Days on which a meter reading replaces km run: %(n)s.")
            merge.say(message, n=count)
    runs = Reading.objects.filter(run_km__isnull=False)
    totals = dict(runs.filter(locomotive=merge.target).values_list("date", "km"))
    twins = [each for each in runs.filter(locomotive=merge.source) if each.date in totals]
    mileage.store_readings(
        None,
        [(merge.source.pk, each.date, totals[each.date], each.run_km) for each in twins],
        keep_author=True,
    )


def _repair_km(merge: Merge) -> Iterator[None]:
    """One repair that was entered under both names, once with km and once without, has those km."""
    field = _REPAIR_FIELDS.get(type(merge.source))
    repairs, moving = _sides(merge, CompletedRepair.objects.all(), field)
    with_km_first = repairs.order_by(F("km").asc(nulls_last=True))
    for known, other in doubles(with_km_first, moving, lambda r: (_repair_key(merge, r), r.date)):
        if other.km is None:
            other.km = known.km
            other.save(update_fields=["km"])
    yield


def _repair_key(merge: Merge, row: Any) -> int | None:
    """Of the locomotive and the level, the one that is not being merged."""
    return row.level_id if isinstance(merge.source, Locomotive) else row.locomotive_id


def _rules(merge: Merge) -> Iterator[None]:
    kind = type(merge.source)
    rules, moving = _sides(merge, Rule.objects.all(), _RULE_FIELDS.get(kind))
    if kind is LocomotiveModel:
        _require_one_scheme(list(rules), moving)
    other = "level_id" if kind is LocomotiveModel else "model_id"
    for checked, twin in doubles(rules.order_by("is_example"), moving, lambda r: getattr(r, other)):
        Rule.objects.filter(pk=twin.pk).update(is_example=checked.is_example)
    field = f"rule__{_RULE_FIELDS[kind]}" if kind in _RULE_FIELDS else _LINE_FIELDS.get(kind)
    items, moved = _sides(merge, ChecklistItem.objects.all(), field)
    yield
    pairs = list(
        doubles(
            items.order_by(F("subgroup").asc(nulls_last=True), "pk"),
            moved,
            lambda item: (item.rule_id, item.component_id),
            lambda one, other: _is_same_work(merge, one, other),
        )
    )
    joined = defaultdict(list)
    for kept, double in pairs:
        kept.hours = max(kept.hours, double.hours)
        kept.save(update_fields=["hours"])
        joined[kept.rule].append(kept.component)
    for rule in sorted(joined, key=lambda each: (each.model_id, each.rank)):
        message = gettext_lazy(
            "The rule %(rule)s keeps one line, with the larger hours, for: %(lines)s."
        )
        merge.say(message, rule=rule, lines=joined[rule])
    absorb(pairs)


def _require_one_scheme(rules: list[Rule], moving: set[int]) -> None:
    levels = [rule.level_id for rule in rules]
    unshared = [rule for rule in rules if levels.count(rule.level_id) == 1]
    for one, other in doubles(unshared, moving, lambda rule: rule.rank):
        message = _(
            "The rules %(one)s and %(other)s have the same rank, so each would reset the other. "
            "Merge the two levels first, or delete one model's rules."
        )
        raise Refusal(message % {"one": one, "other": other})


def _is_same_work(merge: Merge, one: Any, other: Any) -> bool:
    """Two teams, or two subgroups, may each have their own check of one component."""
    if isinstance(merge.source, Subgroup):
        return True
    ids = ((one.team_id, other.team_id), (one.subgroup_id, other.subgroup_id))
    return all(first == second or None in (first, second) for first, second in ids)


def _order_lines(merge: Merge) -> Iterator[None]:
    repairs = WorkOrder.objects.open().scheduled().filter(depot=merge.access.depot)
    listed = Task.objects.filter(order__in=repairs, replaced_by=None, component__isnull=False)
    tasks, moved = _sides(merge, listed, _LINE_FIELDS.get(type(merge.source)))
    yield
    best_first = sorted(
        tasks.prefetch_related("earlier_records"),
        key=lambda task: (not _must_stay(task), not task.team_id, not task.subgroup_id),
    )
    for kept, double in doubles(
        best_first,
        moved,
        lambda task: (task.order_id, task.component_id),
        lambda one, other: _is_same_work(merge, one, other),
    ):
        order = WorkOrder.objects.get(pk=kept.order_id)
        if _must_stay(double):
            message = gettext_lazy(
                "%(order)s keeps both lines for %(line)s, since each has a record or a defect."
            )
        else:
            message = gettext_lazy("%(order)s keeps one line for %(line)s.")
            _drop_line(merge, order, kept, double)
        merge.say(message, order=order, line=kept)


def _must_stay(task: Task) -> bool:
    return bool(task.record_id or task.origin_id or task.is_closed or task.earlier_records.all())


def _drop_line(merge: Merge, order: WorkOrder, kept: Task, double: Task) -> None:
    if (double.planned_hours or 0) > (kept.planned_hours or 0):
        kept.planned_hours = double.planned_hours
    if kept.origin_id and not kept.replaces.exists():
        # The check comes back if the defect is taken off the repair.
        double.replaced_by = kept
        double.save(update_fields=["replaced_by"])
    else:
        absorb([(kept, double)])
    follow_lines(merge.access, order, [kept])
    if merge.access.user:
        note_step(merge.access, order, Action.DROP_TASK, f"{merge.source} → {merge.target}")
    else:
        order.edition += 1
        order.save()


def _repairs(merge: Merge) -> Iterator[None]:
    field = _REPAIR_FIELDS.get(type(merge.source))
    orders, moving = _sides(merge, WorkOrder.objects.open().scheduled(), field)
    begun = orders.exclude(started_on=None) if field == "locomotive" else orders.none()
    for one, other in doubles(begun.order_by("number"), moving, lambda _order: None):
        message = _(
            "Both are in the shop for a repair, on %(one)s and %(other)s. "
            "Finish or cancel one of them, then merge."
        )
        raise Refusal(message % {"one": one, "other": other})
    soonest_first = orders.order_by(F("started_on").asc(nulls_last=True), "planned_date", "pk")
    for kept, double in doubles(soonest_first, moving, lambda order: _repair_key(merge, order)):
        _cancel_double(merge, kept, double)
    _thin_the_plan(merge, field)
    yield


def _cancel_double(merge: Merge, kept: WorkOrder, double: WorkOrder) -> None:
    facts = {"kept": kept, "double": double, "day": double.planned_date}
    if merge.access.user is None:  # every step on an order carries somebody's name
        raise Refusal(_("%(kept)s and %(double)s are the same repair. Cancel one first.") % facts)
    cancel(merge.access, double, _("The same repair as %s, since two names were merged.") % kept)
    PlannedRepair.objects.filter(order=double).delete()
    merge.say(
        gettext_lazy("%(double)s, planned for %(day)s, is cancelled: %(kept)s is the same repair."),
        **facts,
    )


def _thin_the_plan(merge: Merge, field: str | None) -> None:
    repairs, moving = _sides(merge, PlannedRepair.objects.exclude(level=None), field)
    firmest_first = sorted(repairs, key=lambda row: (not row.order_id, not row.pinned, row.start))
    for kept, double in doubles(firmest_first, moving, lambda row: _repair_key(merge, row)):
        if double.order_id is None:
            message = gettext_lazy(
                "The shop plan keeps %(repair)s on %(day)s, and drops its double on %(other)s."
            )
            merge.say(message, repair=kept, day=kept.start, other=double.start)
            double.delete()
    shortfalls, moving = _sides(merge, Shortfall.objects.all(), field)
    for _kept, late in doubles(shortfalls, moving, lambda row: _repair_key(merge, row)):
        late.delete()


def _stays(merge: Merge) -> Iterator[None]:
    field = "locomotive" if isinstance(merge.source, Locomotive) else None
    stays, _moving = _sides(merge, Stay.objects.order_by("came_in_at", "pk"), field)
    kept = None
    for stay in stays:
        if kept is None or (kept.released_at and kept.released_at <= stay.came_in_at):
            kept = stay
            continue
        if kept.released_at and (stay.released_at is None or stay.released_at > kept.released_at):
            for name in ("released_at", "released_by", "released_for"):
                setattr(kept, name, getattr(stay, name))
            kept.bay, kept.promised_at = stay.bay or kept.bay, stay.promised_at or kept.promised_at
        kept.bay, kept.promised_at = kept.bay or stay.bay, kept.promised_at or stay.promised_at
        merge.say(
            gettext_lazy("Two stays in the shop overlap, and become one from %(day)s."),
            day=kept.came_in_at.astimezone(merge.access.depot.zone).date(),
        )
        absorb([(kept, stay)])
        kept.save()
    yield


def _team_hours(merge: Merge) -> Iterator[None]:
    field = "team" if isinstance(merge.source, Team) else None
    named, moving = _sides(merge, ShortTeam.objects.all(), field)
    absorb(list(doubles(named, moving, lambda row: row.shortfall_id)))
    limits, moving = _sides(merge, TeamHours.objects.order_by("pk"), field)
    rows = list(limits)
    sides = [[row for row in rows if (row.pk in moving) == side] for side in (False, True)]
    if all(sides):
        smaller, larger = sorted(sides, key=_hours)
        merge.say(
            gettext_lazy(
                "The team keeps %(hours)s hours a day, and the other's %(other)s are not added. "
                "If these were two crews, raise its capacity."
            ),
            hours=_hours(larger),
            other=_hours(smaller),
        )
        if all(row.reserve is None for row in larger):
            larger[0].reserve = smaller[0].reserve
            larger[0].save()
        absorb([(larger[0], row) for row in smaller])
    elif moving:
        message = gettext_lazy("The team is limited to %(hours)s hours a day, as “%(name)s” was.")
        merge.say(message, hours=_hours(rows), name=merge.source)
    yield


def _hours(rows: list[TeamHours]) -> float:
    return sum(row.hours for row in rows)
