import datetime as dt

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from depots.access import Access, access_to
from depots.catalogue import merge_names, save_name
from depots.errors import Refusal
from depots.models import Locomotive
from maintenance.demo.plan import load_demo
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders import services as orders
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.plan import capacity, services
from maintenance.planning.plan.models import ShortTeam
from maintenance.planning.plan.situation import Situation
from tests.factories import make_records

OWN = "HXN5B-0001"


def outdated(yard):
    plan = services.plan_of(yard.depot)
    return " ".join(Situation(yard.depot, plan.fault_hours).outdated(plan, yard.repairs()))


def pin(yard, name, offset):
    return services.pin(yard.dispatcher, yard.repair(name).pk, yard.day(offset))


def issue(yard, *names):
    return services.issue_orders(yard.dispatcher, [yard.repair(name).pk for name in names])


@pytest.fixture
def days_pass(monkeypatch):
    def advance(days):
        later = timezone.now() + dt.timedelta(days)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return advance


def test_a_plan_is_stored_with_its_limits_hours_and_km(yard):
    yard.due_in("A", 10), yard.due_in("B", 10, daily_km=50)
    plan = yard.solve()
    assert yard.days() == {OWN: 2, "B": 9, "A": 10}
    early = yard.repair("B")
    assert (early.level, early.limit, early.km_given_up) == (yard.c1, yard.day(10), 50)
    assert early.hours == {str(yard.diesel.pk): 4, str(yard.running_gear.pk): 4}
    assert (plan.gap, outdated(yard)) == (0, "")


def test_the_plan_starts_on_the_depots_own_day(yard, monkeypatch):
    evening = dt.datetime.combine(yard.today, dt.time(20), dt.UTC)
    monkeypatch.setattr(timezone, "now", lambda: evening)
    yard.dispatcher.depot.time_zone = "Asia/Shanghai"
    assert yard.solve().start == yard.day(1)


def test_holidays_and_extra_working_days_count(yard):
    yard.due_in("A", 10)
    capacity.add_special_days(
        Access.of_command(yard.depot), yard.day(5), yard.day(12), working=False
    )
    capacity.add_special_days(Access.of_command(yard.depot), yard.day(7), yard.day(7), working=True)
    yard.solve()
    assert yard.days()["A"] == 7


def test_hours_are_held_back_for_the_faults_that_a_team_usually_has(yard):
    for ago in range(1, 121):
        make_records(yard.depot, date=yard.day(-ago), team=yard.diesel.name, hours=3)
    yard.due_in("A", 10), yard.due_in("B", 10)
    yard.set_capacity(bays=5)
    assert yard.solve().fault_hours[str(yard.diesel.pk)] == pytest.approx(3, abs=0.4)
    assert sorted(yard.days().values()) == [2, 9, 10]

    yard.set_capacity(bays=5, reserve=0)
    yard.solve()
    assert sorted(yard.days().values()) == [2, 10, 10]


def test_what_cannot_fit_is_stored_with_the_short_team(yard):
    yard.set_capacity(hours=3)
    [late] = yard.solve().shortfalls.all()
    assert (late.locomotive, late.start) == (yard.locomotive, None)
    assert [row.team.name for row in late.teams.all()] == ["柴组装"]


def test_a_locomotive_with_no_baseline_is_counted_and_not_planned(yard):
    Locomotive.objects.create(depot=yard.depot, name="new", model=yard.model)
    assert (yard.solve().unknown, list(yard.days())) == (1, [OWN])


def test_a_pin_stays_and_the_others_make_way(yard):
    yard.due_in("A", 10), yard.due_in("B", 20)
    yard.solve()
    pinned = pin(yard, "B", 10)
    assert "moved" in outdated(yard)
    for _ in range(2):
        yard.solve()
        assert yard.days() == {OWN: 2, "A": 9, "B": 10}
    assert (yard.repair("B").pk, yard.repair("B").km_given_up) == (pinned.pk, 1000)

    services.unpin(yard.dispatcher, pinned.pk)
    yard.solve()
    assert yard.days() == {OWN: 2, "A": 10, "B": 20}


@pytest.mark.parametrize(
    ("offset", "reason"),
    [(-1, "outside"), (30, "outside"), (5, "not work"), (2, "too little room")],
)
def test_a_pin_that_no_plan_could_keep_is_refused(yard, offset, reason):
    yard.due_in("A", 10)
    capacity.add_special_days(
        Access.of_command(yard.depot), yard.day(5), yard.day(5), working=False
    )
    yard.solve()
    pin(yard, OWN, 2)
    with pytest.raises(Refusal, match=reason):
        pin(yard, "A", offset)
    assert yard.days()["A"] == 10


def test_a_pin_made_during_a_solve_is_not_lost(yard):
    yard.solve()

    def colleague_pins(share, step):
        if share:
            pin(yard, OWN, 1)

    with pytest.raises(Refusal, match="meanwhile"):
        services.make_plan(yard.dispatcher, 30, colleague_pins)
    assert yard.days() == {OWN: 1}


def test_a_pin_lapses_when_its_repair_is_done_or_ordered_elsewhere(yard):
    done = yard.due_in("A", 10)
    yard.solve()
    pin(yard, "A", 10), pin(yard, OWN, 2)
    record_repair(Access.of_command(yard.depot), done, yard.c1, yard.today, 8000)
    yard.planned(yard.c2, days_ahead=1)
    yard.solve()
    assert [(each.level, each.state) for each in yard.repairs()] == [(yard.c2, "ordered")]


def test_a_pin_on_a_later_visit_outlives_the_earlier_one(yard):
    Rule.objects.filter(level=yard.c1).update(km=None, days=20)
    yard.solve()
    services.pin(yard.dispatcher, yard.repairs()[1].pk, yard.day(18))
    record_repair(Access.of_command(yard.depot), yard.locomotive, yard.c1, yard.today, 168_000)
    for _ in range(2):
        yard.solve()
        assert [(each.start, each.pinned) for each in yard.repairs()] == [(yard.day(18), True)]


def test_a_missed_day_outdates_the_plan_and_frees_the_pin(yard, days_pass):
    yard.solve()
    pin(yard, OWN, 1), yard.solve()
    days_pass(1)
    assert outdated(yard) == ""
    days_pass(1)
    assert "has passed" in outdated(yard)
    yard.solve()
    assert (yard.days(), yard.repair(OWN).pinned) == ({OWN: 2}, False)


def test_issuing_twice_makes_one_order_which_later_plans_keep(yard):
    yard.solve()
    assert (issue(yard, OWN), issue(yard, OWN), outdated(yard)) == (1, 0, "")
    order = WorkOrder.objects.get()
    assert (order.level, order.planned_date, order.checklist().count()) == (yard.c1, yard.day(2), 2)
    with pytest.raises(Refusal, match="WO-1"):
        pin(yard, OWN, 1)

    orders.reschedule(yard.dispatcher, order, yard.day(1))
    assert "orders have changed" in outdated(yard)
    yard.solve()
    assert (yard.days(), yard.repair(OWN).order) == ({OWN: 1}, order)


@pytest.mark.parametrize(
    "change",
    [
        lambda yard: record_reading(
            Access.of_command(yard.depot), yard.locomotive, yard.today, 170_000
        ),
        lambda yard: yard.set_capacity(bays=2),
        lambda yard: yard.planned(),
        lambda yard: pin(yard, OWN, 1),
    ],
)
def test_no_order_is_issued_from_a_plan_that_is_out_of_date(yard, change):
    yard.solve()
    change(yard)
    before = WorkOrder.objects.count()
    with pytest.raises(Refusal, match="out of date"):
        issue(yard, OWN)
    assert WorkOrder.objects.count() == before


def test_work_in_the_shop_takes_only_what_is_left_of_it(yard, days_pass):
    Rule.objects.filter(level=yard.c2).update(shop_days=4)
    yard.in_shop(yard.c2)
    days_pass(3)
    yard.solve()
    [rest] = yard.repairs()
    assert (rest.start, rest.end, rest.hours[str(yard.diesel.pk)]) == (yard.day(3), yard.day(3), 1)
    assert outdated(yard) == ""


def test_a_blocking_defect_holds_its_bay_until_the_parts_come(yard):
    other = yard.due_in("A", 80)
    defect = orders.raise_order(yard.worker, other, "cracked frame", blocking=True)
    orders.hold(yard.dispatcher, defect, "no frame", yard.day(4))
    [late] = yard.solve().shortfalls.all()
    assert (late.start, late.overdue_days, late.bays) == (yard.day(5), 3, True)


def test_only_the_depots_dispatchers_change_its_plan(yard, outsider, other_depot):
    yard.solve()
    pk = yard.repair(OWN).pk
    for write in (
        lambda access: services.make_plan(access, 30),
        lambda access: services.pin(access, pk, yard.today),
        lambda access: services.unpin(access, pk),
        lambda access: services.issue_orders(access, [pk]),
    ):
        with pytest.raises(PermissionDenied):
            write(yard.worker)
        with pytest.raises(Refusal):
            write(access_to(other_depot.pk, outsider))
    assert yard.repair(OWN).state == "proposed"


def test_the_demo_sizes_a_shop_and_plans_in_it(yard):
    for n in range(8):
        yard.due_in(f"L{n}", 5 + 3 * n)
    yard.in_shop()
    load_demo(yard.dispatcher, "zh-hans")
    assert {each.state for each in yard.repairs()} == {"ordered", "pinned", "proposed"}
    assert (len(yard.repairs()), outdated(yard)) == (9, "")
    assert not services.plan_of(yard.depot).shortfalls.exists()


def test_the_plan_follows_a_renamed_and_a_merged_team(yard):
    yard.set_capacity(hours=3)
    yard.solve()
    admin = Access.of_command(yard.depot)
    yard.diesel.name = "Engines"
    save_name(admin, yard.diesel)
    assert {str(row.team) for row in ShortTeam.objects.all()} == {"Engines"}
    yard.set_capacity()
    yard.solve()
    merge_names(admin, yard.diesel, yard.running_gear)
    assert yard.repairs()[0].hours == {str(yard.running_gear.pk): 8}
