"""Whatever steps are tried in whatever order, the books stay straight and the pages open."""

import contextlib
import random
from collections import Counter

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from depots.errors import Refusal
from maintenance.planning.fleet.models import CompletedRepair
from maintenance.planning.orders import services
from maintenance.planning.orders.models import OrderKind, State, Stay, Task, WorkOrder
from maintenance.planning.orders.services import Outcome


def try_a_step(shop, chance):
    pick = chance.choice
    orders = list(WorkOrder.objects.open().order_by("pk"))
    components = [shop.engine, shop.horn, None]
    if len(orders) < 3:
        if chance.random() < 0.4:
            return shop.planned(pick([shop.c1, shop.c2]))
        return shop.raised(component=pick(components), blocking=chance.random() < 0.3)
    order, who = pick(orders), pick([shop.dispatcher] * 4 + [shop.foreman])
    ids = [task.pk for task in order.checklist() if not task.is_closed][: pick([1, 9])]
    onward = [
        lambda: services.bring_in(who, order),
        lambda: services.assign_team(who, order, shop.diesel, ids),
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
        lambda: services.release(who, shop.locomotive),
        lambda: services.edit(
            who, order, description="改", component=pick(components), blocking=pick([True, False])
        ),
    ]
    return pick(onward * 4 + aside)()


def check_the_books(shop):
    tickets = Counter(shop.records().values_list("ticket", flat=True))
    orders = list(WorkOrder.objects.all())
    for order in orders:
        if order.kind == OrderKind.DEFECT:
            assert tickets[str(order)] <= 1
            assert tickets[str(order)] == 1 or order.state not in (State.ACCEPTED, State.CLOSED)
        if order.state == State.CARRIED:
            repair = Task.objects.get(origin=order).order
            assert repair.is_open and repair.started_on
        if order.is_open and (order.blocking or order.state in (State.WORKING, State.CLOSED)):
            assert Stay.objects.filter(released_at=None).count() == 1
            assert order.state not in (State.WATCHED, State.DEFERRED)
        if order.state in (State.CLOSED, State.ACCEPTED):
            assert all(task.is_closed for task in order.checklist())
    assert Task.objects.filter(record__in=shop.records()).count() == tickets.total()
    reset = set(CompletedRepair.objects.filter(date=shop.today).values_list("level", flat=True))
    assert reset == {o.level_id for o in orders if o.level_id and o.state == State.ACCEPTED}


@pytest.mark.parametrize("seed", range(4))
def test_random_steps_keep_every_rule(shop, client_of, seed):
    chance, client = random.Random(seed), client_of(shop.dispatcher.user)
    for turn in range(400):
        with contextlib.suppress(Refusal, PermissionDenied):
            order = try_a_step(shop, chance)
            check_the_books(shop)
            if order and turn % 5 == 0:
                assert client.get(order.get_absolute_url()).status_code == 200
                assert (
                    client.get(reverse("planning:board", args=[shop.depot.pk])).status_code == 200
                )
    assert WorkOrder.objects.filter(state=State.ACCEPTED).exists()
