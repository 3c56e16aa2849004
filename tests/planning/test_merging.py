import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from depots.catalogue import merge_names, preview_merge
from depots.errors import Refusal
from depots.models import (
    AuditEntry,
    Component,
    Grade,
    Level,
    Locomotive,
    LocomotiveModel,
    Role,
    Subgroup,
    Team,
)
from maintenance.planning.fleet import rulebook
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.fleet.models import ChecklistItem, Rule
from maintenance.planning.orders import services
from maintenance.planning.orders.models import State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.planning.plan import capacity
from maintenance.planning.plan import services as planning
from maintenance.planning.plan.models import TeamHours
from tests.factories import make_records
from tests.planning.orders.shop import fresh
from tests.planning.plan.yard import Yard


def everything():
    models = (model for model in apps.get_models() if model._meta.managed)
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


class Doubles(Yard):
    """The shop, with a second name for its locomotive and for its engine."""

    def __init__(self, depot):
        super().__init__(depot)
        self.admin = self.member("chief", Role.ADMIN)
        self.twin = Locomotive.objects.create(depot=depot, name="0001", model=self.model)
        self.motor = Component.objects.obtain(depot, "Motor")

    def merge(self, source, target):
        """Also holds that the preview changes nothing, and says what the merge then does."""
        before = everything()
        preview = preview_merge(self.admin, source, target)
        assert everything() == before
        lines = list(map(str, preview.lines()))
        merge_names(self.admin, source, target)
        assert AuditEntry.objects.first().changes["en"].splitlines()[1:] == lines
        return lines

    def refused(self, source, target, cause):
        before = everything()
        for attempt in (preview_merge, merge_names):
            with pytest.raises(Refusal, match=cause):
                attempt(self.admin, source, target)
        assert everything() == before

    def list_motor(self, subgroup=None, hours=6):
        subgroup = subgroup or self.bottom
        rule = Rule.objects.get(level=self.c2)
        rule.checklist.create(
            component=self.motor, team=subgroup.team, subgroup=subgroup, hours=hours
        )
        return rule

    def close_line(self, order, component):
        line = order.checklist().get(component=component)
        return services.close_tasks(self.dispatcher, fresh(order), {line.pk: Outcome(False)})

    def plan(self, locomotive, level, days_ahead=0):
        return services.schedule_repair(self.dispatcher, locomotive, level, self.day(days_ahead))


@pytest.fixture
def yard(depot):
    return Doubles(depot)


def test_a_rule_and_its_open_order_keep_one_line(yard):
    rule, order = yard.list_motor(), yard.in_shop()
    yard.merge(yard.motor, yard.engine)
    assert [(i.component, i.hours) for i in rule.checklist.all()] == [
        (yard.engine, 6),
        (yard.bogie, 4),
    ]
    lines = [(task.component, task.planned_hours) for task in order.checklist()]
    assert lines == [(yard.engine, 6), (yard.bogie, 4)]
    assert fresh(order).edition > order.edition


def test_another_subgroups_check_of_the_component_stays(yard):
    rule, order = yard.list_motor(yard.left), yard.in_shop()
    yard.merge(yard.motor, yard.engine)
    assert (rule.checklist.count(), order.checklist().count()) == (3, 3)
    yard.merge(yard.left, yard.bottom)
    assert (rule.checklist.count(), order.checklist().count()) == (2, 2)


@pytest.mark.parametrize("subgroup", ["底部组", ""])
def test_merged_teams_keep_one_line(yard, subgroup):
    team = Team.objects.obtain(yard.depot, "Diesel")
    rule = Rule.objects.get(level=yard.c2)
    group = Subgroup.objects.obtain(yard.depot, subgroup, team=team)
    rule.checklist.create(component=yard.engine, team=team, subgroup=group)
    order = yard.in_shop()
    yard.merge(team, yard.diesel)
    for lines in (rule.checklist.all(), order.checklist()):
        assert [line.subgroup for line in lines] == [yard.bottom, yard.fitters]


def test_the_line_with_a_record_is_the_one_that_stays(yard):
    yard.list_motor()
    order = yard.in_shop()
    for component in (yard.motor, yard.bogie):
        yard.close_line(order, component)
    yard.merge(yard.motor, yard.engine)
    assert {task.record for task in order.checklist()} == set(yard.records())
    assert fresh(order).state == State.CLOSED


def test_two_lines_with_records_both_stay(yard):
    yard.list_motor()
    order = yard.in_shop()
    for component in (yard.motor, yard.engine):
        yard.close_line(order, component)
    assert "keeps both lines" in " ".join(yard.merge(yard.motor, yard.engine))
    assert order.checklist().exclude(record=None).count() == yard.records().count() == 2


def test_a_carried_defect_stands_in_for_the_check_until_it_is_taken_off(yard):
    defect = services.defer(yard.dispatcher, yard.raised(component=yard.motor))
    order = yard.in_shop()
    yard.merge(yard.motor, yard.engine)
    assert order.checklist().get(component=yard.engine).origin == defect
    services.defer(yard.dispatcher, fresh(defect))
    assert order.checklist().get(component=yard.engine).origin is None


def test_a_locomotive_keeps_its_model_and_condition(yard):
    Locomotive.objects.filter(pk=yard.locomotive.pk).update(condition=Grade.POOR)
    bare = Locomotive.objects.obtain(yard.depot, "1")
    assert "Model of “1”: – → HXN5B." in yard.merge(yard.locomotive, bare)
    assert (bare.model, bare.condition) == (yard.model, Grade.POOR)


def test_locomotives_of_two_models_are_two(yard):
    model = LocomotiveModel.objects.obtain(yard.depot, "DF4B")
    other = Locomotive.objects.create(depot=yard.depot, name="2", model=model)
    yard.refused(other, yard.locomotive, "Model: DF4B against HXN5B")


@pytest.mark.parametrize(
    "one, other, expected",
    [
        ((0, None), (1, None), [(0, None)]),
        ((0, 2), (1, None), [(0, None)]),
        ((1, 2), (0, 3), [(0, 3)]),
        ((0, 2), (1, 3), [(0, 3)]),
        ((0, 1), (1, 2), [(0, 1), (1, 2)]),
    ],
)
def test_overlapping_stays_become_one(yard, one, other, expected):
    order = yard.raised()

    def moment(day):
        return None if day is None else order.raised_at + (yard.day(day - 9) - yard.today)

    for locomotive, (first, last), bay in ((yard.twin, one, "3"), (yard.locomotive, other, "")):
        times = {"came_in_at": moment(first), "released_at": moment(last)}
        Stay.objects.create(depot=yard.depot, locomotive=locomotive, order=order, bay=bay, **times)
    yard.merge(yard.twin, yard.locomotive)
    stays = yard.locomotive.stays.order_by("came_in_at")
    assert [(s.came_in_at, s.released_at) for s in stays] == [
        tuple(map(moment, e)) for e in expected
    ]
    assert stays[0].bay == "3"


def test_two_repairs_under_way_are_refused_by_number(yard):
    yard.in_shop()
    services.bring_in(yard.dispatcher, yard.plan(yard.twin, yard.c1))
    yard.refused(yard.twin, yard.locomotive, "in the shop for a repair, on WO-1 and WO-2")


def test_a_repair_planned_under_both_names_is_done_once(yard):
    late, next_one = (yard.plan(yard.locomotive, yard.c1, days) for days in (5, 95))
    early, higher = yard.plan(yard.twin, yard.c1, 2), yard.plan(yard.twin, yard.c3, 200)
    yard.merge(yard.twin, yard.locomotive)
    assert set(WorkOrder.objects.open()) == {early, next_one, higher}
    assert str(early) in fresh(late).reason


def test_the_plan_keeps_the_pinned_one_of_two_repairs(yard):
    one, other = yard.due_in("A", 9), yard.due_in("A1", 9)
    yard.solve()
    pinned = planning.pin(yard.dispatcher, yard.repair("A1").pk, yard.repair("A1").start)
    yard.merge(other, one)
    assert [each for each in yard.repairs() if each.locomotive == one] == [pinned]


def test_team_hours_are_neither_doubled_nor_lost(yard):
    teams = {yard.diesel: (16, 2), yard.running_gear: (24, None)}
    capacity.set_capacity(yard.admin, 1, range(5), teams)
    yard.merge(yard.running_gear, yard.diesel)
    assert list(TeamHours.objects.values_list("team", "hours", "reserve")) == [
        (yard.diesel.pk, 24, 2)
    ]


def test_what_both_logbooks_have_is_kept_once(yard):
    record_reading(yard.admin, yard.twin, yard.today, 168_000)
    record_repair(yard.admin, yard.twin, yard.c3, yard.day(-80))
    assert "Mileage readings that both have, kept once: 1." in yard.merge(
        yard.locomotive, yard.twin
    )
    assert (yard.twin.readings.get().km, yard.twin.completed_repairs.get().km) == (168_000, 100_000)


def test_an_accepted_order_follows_its_repair_into_the_other_logbook(yard):
    order = services.accept(yard.inspector, yard.close_all(yard.in_shop()))
    repair = record_repair(yard.admin, yard.twin, yard.c2, yard.today, 168_000)
    yard.merge(yard.locomotive, yard.twin)
    assert fresh(order).completed_repair == repair


@pytest.mark.parametrize(
    "day, km, cause",
    [
        (0, 168_001, "Meter km: 168001 against 168000"),
        (-1, 170_000, "168,000 km on .* goes backward from 170,000"),
        (-1, 101_000, "more than a locomotive can run"),
        (-81, 100_500, "100,000 km on .* goes backward from 100,500"),
    ],
)
def test_km_that_cannot_be_one_locomotives_are_named(yard, day, km, cause):
    record_reading(yard.admin, yard.twin, yard.day(day), km)
    yard.refused(yard.twin, yard.locomotive, cause)


def test_km_run_under_both_names_add_up_once(yard):
    for locomotive, runs in (
        (yard.locomotive, {-9: 100, -7: 300, -5: 10}),
        (yard.twin, {-8: 200, -7: 300, -6: 50, 0: 400}),
    ):
        record_reading(yard.admin, locomotive, yard.day(-10), 160_000)
        for day, km in runs.items():
            record_reading(yard.admin, locomotive, yard.day(day), km, is_run=True)
    yard.merge(yard.twin, yard.locomotive)
    totals = yard.locomotive.readings.order_by("date").values_list("km", flat=True)
    assert [km - 160_000 for km in totals] == [0, 100, 300, 600, 650, 660, 8000]


def test_models_with_the_same_rules_keep_one_set(yard):
    other = LocomotiveModel.objects.obtain(yard.depot, "HXN-5B")
    rulebook.copy_rules(yard.admin, other, yard.model)
    other.rules.get(level=yard.c2).checklist.create(component=yard.horn, team=yard.diesel)
    order = yard.planned()
    other.rules.filter(level=yard.c1).update(km=75_000)
    yard.refused(yard.model, other, r"Distance \(km\): 70000 against 75000")
    other.rules.filter(level=yard.c1).update(km=70_000, is_example=True)
    yard.merge(yard.model, other)
    assert (Rule.objects.filter(is_example=False).count(), ChecklistItem.objects.count()) == (3, 7)
    assert fresh(order).rule == other.rules.get(level=yard.c2)


def test_two_schemes_of_levels_do_not_go_on_one_model(yard):
    other = LocomotiveModel.objects.obtain(yard.depot, "DF4B")
    rulebook.add_examples(yard.admin, other, "classic")
    yard.refused(other, yard.model, "HXN5B C1 and DF4B 辅修 have the same rank")


def test_merged_levels_keep_one_rule_one_order_and_one_repair(yard):
    level, rule = Level.objects.obtain(yard.depot, "C-3"), Rule.objects.get(level=yard.c3)
    checklist = list(rule.checklist.all())
    rule.pk, rule.level = None, level
    rulebook.save_rule(yard.admin, rule, checklist)
    record_repair(yard.admin, yard.locomotive, level, yard.day(-80))
    begun = yard.in_shop(level)
    yard.planned(yard.c3, 3)
    yard.merge(level, yard.c3)
    assert Rule.objects.get(level=yard.c3).checklist.count() == 2
    assert list(WorkOrder.objects.open().filter(level=yard.c3)) == [begun]
    assert yard.locomotive.completed_repairs.get().km == 100_000


def test_only_an_admin_previews(yard):
    with pytest.raises(PermissionDenied):
        preview_merge(yard.dispatcher, yard.twin, yard.locomotive)


def test_the_page_previews_or_gives_the_cause(yard, client_of):
    make_records(yard.depot, 3, locomotive="0001")
    url = reverse("depots:merge", args=[yard.depot.pk, "locomotive", yard.twin.pk])
    client, url = client_of(yard.admin.user, "zh-hans"), f"{url}?target={yard.locomotive.pk}"
    assert [count for _label, count in client.get(url).context["preview"].moved] == [3]
    record_reading(yard.admin, yard.twin, yard.today, 5)
    for page in (client.get(url), client.post(url)):
        assert "168000" in str(page.context["refusal"])
    assert yard.records(locomotive=yard.twin).count() == 3
