import pytest
from django.core.exceptions import PermissionDenied

from depots.access import Access, access_to
from depots.catalogue import merge_names
from depots.errors import Refusal
from depots.models import Component, Locomotive
from maintenance.planning.orders import services
from maintenance.planning.orders.models import OrderKind, State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome, StaleOrder
from maintenance.records.models import Record
from tests.planning.orders.shop import fresh


def test_each_step_keeps_who_took_it(shop):
    order = services.accept(shop.inspector, shop.closed())
    assert order.state == State.ACCEPTED
    assert [(step.action, step.user.username) for step in order.steps.all()] == [
        ("raise", "chen"),
        ("assign_team", "li"),
        ("assign_subgroup", "wang"),
        ("close", "chen"),
        ("accept", "liu"),
    ]


def test_closing_completes_the_record_that_raising_wrote(shop):
    order = shop.working()
    found = shop.records().get()
    assert (str(found.symptom), found.fault, found.content) == ("漏油", True, None)
    services.close(shop.worker, order, Outcome(True, "换垫", 2))
    record = shop.records().get()
    assert (record.team, record.component, record.subgroup) == (
        shop.diesel,
        shop.engine,
        shop.bottom,
    )
    assert (record.date, record.fault, str(record.content)) == (shop.today, True, "换垫")
    assert (record.ticket, record.form, record.hours) == ("WO-1", "6", 2)
    assert order.tasks.get().record == record


def test_an_inspection_that_finds_nothing_is_a_no_fault_record(shop):
    services.close(shop.worker, shop.working(kind=OrderKind.INSPECTION), Outcome(False))
    assert shop.records().get().fault is False


def test_the_fault_can_turn_out_to_be_elsewhere(shop):
    order = services.close(shop.worker, shop.working(), Outcome(True, "紧固", component=shop.horn))
    assert order.component == shop.records().get().component == shop.horn


def test_only_a_dispatcher_assigns_the_team(shop):
    with pytest.raises(PermissionDenied):
        services.assign_team(shop.foreman, shop.raised(), shop.diesel)


@pytest.mark.parametrize("who", ["worker", "other_foreman"])
def test_only_the_teams_own_foreman_assigns_the_subgroup(shop, who):
    with pytest.raises(PermissionDenied):
        services.assign_subgroup(getattr(shop, who), shop.assigned(), shop.bottom)


def test_a_subgroup_must_be_of_the_team(shop):
    with pytest.raises(Refusal, match="another team"):
        services.assign_subgroup(shop.dispatcher, shop.assigned(), shop.fitters)


def test_another_team_starts_again_without_the_old_subgroup(shop):
    order = services.assign_team(shop.dispatcher, shop.working(), shop.running_gear)
    assert (order.state, order.tasks.get().subgroup) == (State.ASSIGNED, None)


def test_steps_cannot_be_skipped(shop):
    with pytest.raises(Refusal, match="not possible"):
        services.close(shop.worker, shop.assigned(), Outcome(True, "换垫"))
    with pytest.raises(Refusal, match="not possible"):
        services.accept(shop.inspector, shop.working())


@pytest.mark.parametrize("outcome", [Outcome(True, " / "), Outcome(True, "换垫", float("nan"))])
def test_a_refused_close_changes_nothing(shop, outcome):
    order = shop.working()
    with pytest.raises(Refusal):
        services.close(shop.worker, order, outcome)
    assert (fresh(order).edition, shop.records().get().content) == (order.edition, None)


def test_nobody_accepts_work_that_they_closed_even_before_a_rework(shop):
    order = services.close(shop.dispatcher, shop.working(), Outcome(True, "换垫"))
    order = services.reject(shop.inspector, order, "仍漏")
    order = services.close(shop.worker, order, Outcome(True, "换垫"))
    for access in (shop.worker, shop.dispatcher):
        with pytest.raises(Refusal, match="someone else"):
            services.accept(access, order)


def test_rework_corrects_the_one_record(shop):
    order = services.reject(shop.inspector, shop.closed(), "仍漏")
    assert (order.state, order.rework_reason(), order.rejections) == (State.WORKING, "仍漏", 1)
    order = services.assign_subgroup(shop.foreman, order, shop.left)
    services.close(shop.worker, order, Outcome(True, "换管", 5))
    record = Record.with_voided.get()
    assert (str(record.content), record.hours, record.subgroup) == ("换管", 5, shop.left)
    assert "换垫" in {str(version.content) for version in record.versions.all()}


@pytest.mark.parametrize("set_aside", [services.hold, services.watch, services.defer])
def test_an_order_set_aside_resumes_where_it_stopped(shop, set_aside):
    order = set_aside(shop.dispatcher, shop.working(), "缺垫")
    with pytest.raises(Refusal, match="not possible"):
        services.close(shop.worker, order, Outcome(True, "换垫"))
    order = services.resume(shop.foreman, order)
    assert (order.state, order.reason) == (State.WORKING, "")


def test_a_foreman_holds_for_parts_but_does_not_let_a_defect_run(shop):
    order = services.hold(shop.foreman, shop.working(), "缺垫", shop.day(3))
    assert (order.state, order.review_date) == (State.HELD, shop.day(3))
    with pytest.raises(PermissionDenied):
        services.watch(shop.foreman, order, "看油位")
    with pytest.raises(PermissionDenied):
        services.resume(shop.other_foreman, order)


@pytest.mark.parametrize("let_run", [services.watch, services.defer])
def test_a_blocking_defect_cannot_be_left_to_run(shop, let_run):
    with pytest.raises(Refusal, match="blocks release"):
        let_run(shop.dispatcher, shop.raised(blocking=True), "下次再修")


def test_a_blocking_defect_keeps_the_locomotive_until_it_is_accepted(shop):
    order = shop.raised(blocking=True)
    for step in [
        lambda order: services.hold(shop.dispatcher, order, "缺垫"),
        lambda order: services.resume(shop.dispatcher, order),
        lambda order: services.assign_team(shop.dispatcher, order, shop.diesel),
        lambda order: services.assign_subgroup(shop.foreman, order, None),
        lambda order: services.close(shop.worker, order, Outcome(True, "换垫")),
        lambda order: services.accept(shop.inspector, order),
    ]:
        with pytest.raises(Refusal, match="WO-1"):
            services.release(shop.dispatcher, shop.locomotive)
        order = step(order)
    with pytest.raises(PermissionDenied):
        services.release(shop.foreman, shop.locomotive)
    services.release(shop.dispatcher, shop.locomotive)
    assert Stay.objects.get().released_by == shop.dispatcher.user
    with pytest.raises(Refusal, match="not in the shop"):
        services.release(shop.dispatcher, shop.locomotive)


def test_a_watched_defect_does_not_keep_the_locomotive(shop):
    order = shop.working()
    assert list(services.release_blockers(shop.locomotive)) == [order]
    services.watch(shop.dispatcher, order, "看油位")
    services.release(shop.dispatcher, shop.locomotive)


def test_lifting_the_block_leaves_a_trail(shop):
    order = shop.raised(blocking=True)
    services.edit(shop.dispatcher, order, description="渗油", component=shop.horn, blocking=False)
    assert [step.action for step in order.steps.all()] == ["raise", "unblock", "edit"]
    assert "漏油 → 渗油" in order.steps.last().note
    assert order.tasks.get().component == shop.horn
    services.release(shop.dispatcher, shop.locomotive)


@pytest.mark.parametrize(("void", "left"), [(False, 1), (True, 0)])
def test_cancelling_voids_records_only_when_asked(shop, void, left):
    services.cancel(shop.dispatcher, shop.closed(), "车号填错", void_records=void)
    assert shop.records().count() == left


def test_a_step_on_an_old_state_is_refused_and_names_who_was_first(shop):
    seen = shop.raised()
    services.assign_team(shop.dispatcher, seen, shop.diesel)
    with pytest.raises(StaleOrder, match="Team assigned, by li"):
        services.assign_team(shop.dispatcher, seen, shop.running_gear)
    with pytest.raises(StaleOrder):
        services.cancel(shop.dispatcher, seen, "重复")
    assert seen.tasks.get().team == shop.diesel


def test_a_token_makes_one_order_but_never_swallows_a_different_one(shop):
    assert shop.raised(token="a") == shop.raised(token="a")
    shop.raised("异响", token="a")
    assert [order.number for order in WorkOrder.objects.order_by("pk")] == [1, 2]


def test_another_depot_is_out_of_reach(shop, other_depot, outsider):
    stranger = access_to(other_depot.pk, outsider)
    with pytest.raises(PermissionDenied):
        services.cancel(stranger, shop.raised(blocking=True), "x")
    with pytest.raises(Refusal, match="own depot"):
        services.raise_order(stranger, shop.locomotive, "x")
    with pytest.raises(Refusal, match="own depot"):
        shop.raised(component=Component.objects.obtain(other_depot, "柴油机"))
    with pytest.raises(Refusal, match="not in the shop"):
        services.release(stranger, shop.locomotive)
    own = Locomotive.objects.obtain(other_depot, "1")
    assert services.raise_order(stranger, own, "x").number == 1


def test_an_order_follows_its_names_through_a_merge(shop):
    order = shop.working()
    merge_names(Access.of_command(shop.depot), shop.diesel, shop.running_gear)
    merge_names(Access.of_command(shop.depot), shop.engine, shop.bogie)
    services.close(shop.worker, order, Outcome(True, "换垫"))
    record = shop.records().get()
    assert (record.team, record.component) == (shop.running_gear, shop.bogie)
    assert (record.subgroup.name, record.subgroup.team) == ("底部组", shop.running_gear)
