import pytest
from django.core.exceptions import PermissionDenied

from depots.errors import Refusal
from depots.models import Level, Reading
from maintenance.planning.fleet.models import ChecklistItem, Rule
from maintenance.planning.orders import figures, services
from maintenance.planning.orders.models import Stage, State, Stay
from maintenance.planning.orders.services import Outcome, StaleOrder
from tests.planning.orders.shop import fresh


def test_a_planned_repair_is_not_in_the_shop_and_is_made_once(shop):
    order = shop.planned(days_ahead=5)
    assert order == shop.planned(days_ahead=5)
    assert (order.state, Stay.objects.count()) == (State.PLANNED, 0)
    assert figures.hours_left(shop.depot) == {
        order.pk: {shop.diesel.pk: 4, shop.running_gear.pk: 4}
    }


def test_scheduling_needs_a_dispatcher_a_rule_and_a_day_to_come(shop):
    with pytest.raises(PermissionDenied):
        services.schedule_repair(shop.foreman, shop.locomotive, shop.c1, shop.today)
    with pytest.raises(Refusal, match="no rule"):
        shop.planned(Level.objects.obtain(shop.depot, "大修"))
    with pytest.raises(Refusal, match="has passed"):
        shop.planned(days_ahead=-1)


def test_one_repair_at_a_time_is_in_the_shop(shop):
    shop.in_shop(shop.c1)
    with pytest.raises(Refusal, match="already in for WO-1"):
        shop.in_shop(shop.c2)


def test_closing_writes_fault_and_no_fault_records(shop):
    repair = shop.in_shop()
    engine, bogie = repair.checklist()
    outcomes = {engine.pk: Outcome(True, "换瓦", 6), bogie.pk: Outcome(False)}
    assert services.close_tasks(shop.worker, repair, outcomes).state == State.CLOSED
    written = shop.records(form="28", level=shop.c2, ticket="WO-1")
    assert {(r.component, r.subgroup, r.fault) for r in written} == {
        (shop.engine, shop.bottom, True),
        (shop.bogie, shop.fitters, False),
    }


def test_only_acceptance_resets_the_level_and_the_lower_ones(shop):
    before = shop.limits()
    services.accept(shop.inspector, shop.closed())
    services.cancel(shop.dispatcher, shop.close_all(shop.in_shop()), "改期")
    repair = services.reject(shop.inspector, shop.close_all(shop.in_shop()), "返工")
    repair = shop.close_all(repair)
    assert shop.limits() == before
    services.accept(shop.inspector, repair)
    assert shop.limits() == [(238_000, shop.day(90)), (308_000, shop.day(180)), before[2]]


def test_acceptance_needs_the_km_when_the_last_reading_is_old(shop):
    Reading.objects.update(date=shop.day(-5))
    repair = shop.close_all(shop.in_shop())
    with pytest.raises(Refusal, match="Enter the km"):
        services.accept(shop.inspector, repair)
    with pytest.raises(Refusal, match="backward"):
        services.accept(shop.inspector, repair, km=16_900)
    assert services.accept(shop.inspector, repair, km=169_000).completed_repair.km == 169_000


def test_teams_on_different_lines_do_not_collide_but_one_line_does(shop):
    seen = shop.in_shop()
    engine, bogie = seen.checklist()
    services.close_tasks(shop.foreman, seen, {engine.pk: Outcome(False)})
    with pytest.raises(StaleOrder):
        services.close_tasks(shop.worker, seen, {engine.pk: Outcome(True, "换瓦")})
    order = services.close_tasks(shop.other_foreman, seen, {bogie.pk: Outcome(False)})
    assert (order.state, shop.records().count()) == (State.CLOSED, 2)


def test_a_foreman_assigns_only_their_own_lines(shop):
    repair = shop.in_shop()
    with pytest.raises(PermissionDenied):
        services.assign_subgroups(shop.foreman, repair, {t.pk: None for t in repair.checklist()})


def test_a_hold_leaves_the_other_teams_working(shop):
    repair = services.hold(shop.foreman, shop.in_shop(), "缺瓦")
    repair = services.close_tasks(shop.worker, repair, {repair.checklist()[1].pk: Outcome(False)})
    assert repair.state == State.HELD
    with pytest.raises(Refusal, match="cannot be released"):
        services.release(shop.dispatcher, shop.locomotive)
    assert shop.close_all(repair).state == State.CLOSED


def test_rework_reopens_only_the_chosen_lines(shop):
    repair = shop.close_all(shop.in_shop())
    repair = services.reject(shop.inspector, repair, "漏检", [repair.checklist()[1].pk])
    assert [task.stage for task in repair.checklist()] == [Stage.CLOSED, Stage.WORKING]
    shop.close_all(repair)
    assert shop.records().count() == 2


def test_a_deferred_defect_comes_back_and_counts_once(shop):
    defect = services.defer(shop.dispatcher, shop.raised())
    repair = shop.in_shop()
    assert fresh(defect).state == State.CARRIED
    assert [(t.component, t.origin, t.subgroup) for t in repair.checklist()] == [
        (shop.engine, defect, shop.bottom),
        (shop.bogie, None, shop.fitters),
    ]
    repair = services.reject(shop.inspector, shop.close_all(repair), "仍漏")
    services.accept(shop.inspector, shop.close_all(repair))
    assert fresh(defect).state == State.ACCEPTED
    record = shop.records(component=shop.engine).get()
    assert (record.fault, record.ticket, record.form) == (True, str(defect), "28")


def test_a_defect_deferred_after_rework_still_counts_once(shop):
    services.defer(shop.dispatcher, services.reject(shop.inspector, shop.closed(), "仍漏"))
    shop.close_all(shop.in_shop())
    assert shop.records(fault=True).get().level == shop.c2


def test_a_defect_found_in_the_shop_joins_the_repair_even_if_blocking(shop):
    repair = shop.close_all(shop.in_shop())
    defect = services.defer(shop.dispatcher, shop.raised(component=shop.horn, blocking=True))
    assert (defect.state, fresh(repair).state) == (State.CARRIED, State.WORKING)
    with pytest.raises(Refusal, match="blocks release"):
        services.defer(shop.dispatcher, defect)
    assert repair.checklist().count() == 3


def test_deferring_again_gives_the_checklist_its_line_back(shop):
    defect = services.defer(shop.dispatcher, shop.raised())
    repair = shop.in_shop(shop.c1)
    services.defer(shop.dispatcher, fresh(defect), "无配件")
    services.accept(shop.inspector, shop.close_all(repair))
    assert (fresh(defect).state, shop.records(fault=False).count()) == (State.DEFERRED, 2)
    assert shop.in_shop().checklist()[0].origin == defect


def test_a_cancelled_repair_hands_its_defects_back(shop):
    done, waiting = (services.defer(shop.dispatcher, shop.raised(text)) for text in "甲乙")
    repair = shop.in_shop()
    line = repair.checklist().get(origin=done)
    repair = services.close_tasks(shop.worker, repair, {line.pk: Outcome(True, "换垫")})
    services.cancel(shop.dispatcher, repair, "急用车")
    assert (fresh(done).state, fresh(waiting).state) == (State.CLOSED, State.DEFERRED)
    with pytest.raises(Refusal, match="someone else"):
        services.accept(shop.worker, fresh(done))
    assert shop.records().get(content__isnull=False) == done.tasks.get().record


def test_the_checklist_catches_up_with_its_rule_on_arrival(shop):
    ChecklistItem.objects.all().delete()
    repair = shop.planned()
    assert [task.component for task in repair.checklist()] == [None]
    ChecklistItem.objects.create(rule=repair.rule, component=shop.horn, team=shop.diesel)
    repair = services.bring_in(shop.dispatcher, repair)
    assert [(t.component, t.stage) for t in repair.checklist()] == [(shop.horn, Stage.ASSIGNED)]


def test_a_repair_outlives_its_rule(shop):
    repair = shop.planned()
    Rule.objects.filter(level=shop.c2).delete()
    repair = shop.close_all(services.bring_in(shop.dispatcher, repair))
    assert services.accept(shop.inspector, repair).state == State.ACCEPTED


def test_an_added_line_must_be_closed_too(shop):
    repair = services.add_task(shop.worker, shop.close_all(shop.in_shop()), shop.horn)
    assert repair.state == State.WORKING
    with pytest.raises(Refusal, match="needs a team"):
        shop.close_all(repair)
    with pytest.raises(PermissionDenied):
        services.add_task(shop.worker, repair, shop.horn, shop.diesel)
