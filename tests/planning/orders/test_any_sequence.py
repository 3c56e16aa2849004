"""Whatever steps are tried in whatever order, the books stay straight and the pages open."""

import contextlib
import datetime as dt
import random
from itertools import pairwise

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from depots.catalogue import merge_names
from depots.errors import Refusal
from depots.models import Component, Locomotive, Role
from maintenance.planning.fleet.models import CompletedRepair
from maintenance.planning.orders import services
from maintenance.planning.orders.models import OrderKind, State, Stay, Step, Task, WorkOrder
from maintenance.planning.orders.services import Outcome
from maintenance.planning.orders.services.recording import records_of
from maintenance.records.models import Record
from maintenance.records.services import correct_record, reinstate_record, void_record
from tests.planning.orders.shop import fresh


def try_to_mend(shop, chance):
    pick, boss = chance.choice, shop.dispatcher
    order = pick(WorkOrder.objects.order_by("-pk")[:6])
    locomotive = pick(Locomotive.objects.active(shop.depot))
    record = pick(Record.with_voided.order_by("-pk")[:6] or [None])
    stay = Stay.objects.order_by("pk").last()
    step = pick(order.steps.all())
    lines = [task.pk for task in order.checklist()]
    on_orders = [
        lambda: services.take_back(boss, order, "误点"),
        lambda: services.edit(boss, order, locomotive=locomotive, reason="车号错"),
        lambda: services.edit(boss, order, level=pick([shop.c1, shop.c2]), reason="修程错"),
        lambda: services.drop_tasks(boss, order, lines[-1:], "误加"),
        lambda: services.let_run(boss, order, "可运用"),
        lambda: services.retime(boss.entering(step.at - dt.timedelta(1), "孙"), step, "补"),
        lambda: stay and services.take_back_release(boss, stay, "误点"),
        lambda: merge_a_misspelling(shop, chance, order),
    ]
    on_records = [
        lambda: correct_record(boss, record, {"locomotive": locomotive}, "车号错"),
        lambda: correct_record(boss, record, {"component": pick([shop.horn, shop.bogie])}, "错"),
        lambda: correct_record(boss, record, {"date": shop.day(-2)}, "日期错"),
        lambda: void_record(boss, record, "误录"),
        lambda: reinstate_record(boss, record),
    ]
    pick(on_orders + (on_records if record else []))()
    return fresh(order)


def merge_a_misspelling(shop, chance, order):
    name = f"错字{chance.getrandbits(40)}"
    if order.is_scheduled and order.is_open:
        twin, right = Component.objects.obtain(shop.depot, name), shop.engine
        services.add_task(shop.dispatcher, order, twin, shop.diesel)
    else:
        twin, right = Locomotive.objects.create(depot=shop.depot, name=name), order.locomotive
        services.raise_order(shop.worker, twin, "异音", blocking=chance.random() < 0.5)
    merge_names(shop.admin, twin, right)


def try_a_step(shop, chance):
    pick = chance.choice
    orders = list(WorkOrder.objects.open().order_by("pk")[:3])
    components = [shop.engine, shop.horn, None]
    if len(orders) < 3:
        if chance.random() < 0.4:
            return shop.planned(pick([shop.c1, shop.c2]))
        return shop.raised(component=pick(components), blocking=chance.random() < 0.3)
    if chance.random() < 0.3:
        return try_to_mend(shop, chance)
    order, who = pick(orders), pick([shop.dispatcher] * 4 + [shop.foreman])
    ids = [task.pk for task in order.checklist() if not task.is_closed][: pick([1, 9])]
    onward = [
        lambda: services.bring_in(who, order),
        lambda: services.assign_team(who, order, pick([shop.diesel, shop.running_gear]), ids),
        lambda: services.assign_subgroups(who, order, dict.fromkeys(ids)),
        lambda: services.close_tasks(shop.worker, order, dict.fromkeys(ids, Outcome(True, "修"))),
        lambda: services.accept(who, order),
        lambda: services.resume(who, order),
        lambda: services.defer(who, order),
    ]
    aside = [
        lambda: services.reject(who, order, "返工"),
        lambda: services.hold(who, order, "缺件"),
        lambda: services.watch(who, order, "观察"),
        lambda: services.cancel(who, order, "误提", void_records=pick([True, False])),
        lambda: services.add_task(who, order, shop.horn),
        lambda: services.release(who, order.locomotive),
        lambda: services.edit(
            who, order, description="改", component=pick(components), blocking=pick([True, False])
        ),
    ]
    if chance.random() < 0.35:
        return pick(aside)()
    for step in chance.sample(onward, 4):
        with contextlib.suppress(Refusal):
            return step()
    return None


def check_the_books(shop):
    orders = list(WorkOrder.objects.all())
    for order in orders:
        if order.kind == OrderKind.DEFECT:
            check_the_defect(shop, order)
        if order.state == State.CARRIED:
            repair = Task.objects.get(origin=order).order
            assert repair.is_open and repair.started_on
        # Taking back an acceptance leaves a release standing, which has its own step.
        is_needed = order.is_open and not order.steps.filter(taken_back=True).exists()
        if is_needed and (order.blocking or order.state in (State.WORKING, State.CLOSED)):
            assert order.locomotive.stays.filter(released_at=None).count() == 1
            assert order.state not in (State.WATCHED, State.DEFERRED)
        if order.state in (State.CLOSED, State.ACCEPTED):
            assert all(task.is_closed and task.standing_record for task in order.checklist())
    owned = []
    for task in Task.objects.all():
        for record in (each for each in records_of(task) if not each.voided_at):
            owned.append(record.pk)
            assert (record.ticket, record.locomotive) == (str(task.ticket), task.ticket.locomotive)
        if record := task.standing_record:
            assert (record.component, record.team) == (task.component, task.team)
    assert sorted(owned) == sorted(shop.records().values_list("pk", flat=True))
    reset = CompletedRepair.objects.filter(date__gt=shop.day(-80))
    accepted = [o for o in orders if o.level_id and o.state == State.ACCEPTED]
    assert set(reset.values_list("locomotive", "level", "date")) == {
        (o.locomotive_id, o.level_id, timezone.localdate(o.finished_at, shop.depot.zone))
        for o in accepted
    }
    stays = Stay.objects.order_by("locomotive", "came_in_at", "pk")
    for one, following in pairwise(stays):
        assert one.locomotive != following.locomotive or one.released_at <= following.came_in_at


def check_the_defect(shop, order):
    faults = list(shop.records(ticket=str(order), fault=True))
    assert len(faults) == 1 or (order.state == State.CANCELLED and not faults)
    for record in faults:
        assert record.date == timezone.localdate(order.raised_at, shop.depot.zone)


@pytest.mark.parametrize("seed", range(4))
def test_random_steps_keep_every_rule(shop, client_of, seed):
    chance, client = random.Random(seed), client_of(shop.dispatcher.user)
    shop.admin = shop.member("zhou", Role.ADMIN)
    shop.another_locomotive()
    services.accept(shop.inspector, shop.closed())
    shop.accepted_repair(shop.c1)
    for turn in range(200):
        try:
            order = try_a_step(shop, chance)
        except (Refusal, PermissionDenied):
            continue
        check_the_books(shop)
        if order and turn % 5 == 0:
            assert client.get(order.get_absolute_url()).status_code == 200
            assert client.get(reverse("planning:board", args=[shop.depot.pk])).status_code == 200
    assert len(set(Step.objects.values_list("action", flat=True))) > 10
