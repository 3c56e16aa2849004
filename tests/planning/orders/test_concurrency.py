"""Real threads on a real database, let go at the same instant."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse

from depots.errors import Refusal
from maintenance.planning.fleet.models import CompletedRepair
from maintenance.planning.orders import services
from maintenance.planning.orders.models import State, Stay, WorkOrder
from maintenance.planning.orders.services import Outcome, StaleOrder
from tests.planning.orders.shop import fresh

pytestmark = pytest.mark.django_db(transaction=True)


def together(*calls):
    """Each call's result, or the refusal that it met."""
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            start.wait()
            return call()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def stale(results):
    return sum(isinstance(result, StaleOrder) for result in results)


def test_a_double_click_on_the_page_makes_one_order(shop, client_of):
    url = reverse("planning:order_new", args=[shop.depot.pk])
    data = {"kind": "defect", "locomotive": shop.locomotive.pk, "description": "漏油", "token": "t"}
    clients = [client_of(shop.worker.user) for _ in range(4)]
    responses = together(*(lambda client=client: client.post(url, data) for client in clients))
    assert {response.url for response in responses} == {WorkOrder.objects.get().get_absolute_url()}


def test_orders_raised_at_once_get_their_own_numbers_and_one_stay(shop):
    orders = together(*[lambda: shop.raised(blocking=True)] * 6)
    assert sorted(order.number for order in orders) == [1, 2, 3, 4, 5, 6]
    assert Stay.objects.count() == 1


def test_a_repair_scheduled_twice_at_once_is_one_order(shop):
    assert set(together(*[shop.planned] * 4)) == {WorkOrder.objects.get()}


def test_of_two_assignments_one_wins_and_the_other_is_told(shop):
    seen, teams = shop.raised(), [shop.diesel, shop.running_gear]
    results = together(*(lambda t=t: services.assign_team(shop.dispatcher, seen, t) for t in teams))
    assert stale(results) == 1
    assert seen.tasks.get().team == teams[isinstance(results[0], StaleOrder)]


def test_closing_twice_at_once_writes_one_record(shop):
    seen = shop.working()
    results = together(*[lambda: services.close(shop.worker, seen, Outcome(True, "换垫"))] * 4)
    assert (stale(results), shop.records().count()) == (3, 1)


def test_teams_closing_their_lines_at_once_both_succeed(shop):
    seen = shop.in_shop()
    results = together(
        *(
            lambda pk=task.pk: services.close_tasks(shop.worker, seen, {pk: Outcome(False)})
            for task in seen.checklist()
        )
    )
    assert (stale(results), fresh(seen).state, shop.records().count()) == (0, State.CLOSED, 2)


def test_acceptance_and_rejection_at_once_do_not_both_happen(shop):
    seen = shop.close_all(shop.in_shop())
    results = together(
        lambda: services.accept(shop.inspector, seen),
        lambda: services.reject(shop.dispatcher, seen, "返工"),
    )
    assert stale(results) == 1
    was_reset = CompletedRepair.objects.filter(level=shop.c2).exists()
    assert was_reset == (fresh(seen).state == State.ACCEPTED)


def test_a_release_never_slips_past_a_new_blocking_defect(shop):
    services.accept(shop.inspector, shop.closed())
    together(
        lambda: services.release(shop.dispatcher, shop.locomotive),
        lambda: shop.raised(blocking=True),
    )
    assert Stay.objects.filter(released_at=None).count() == 1
