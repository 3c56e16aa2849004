import pytest

from depots.access import Access
from depots.models import Locomotive, Role
from maintenance.demo.orders import load_demo
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.orders import figures
from maintenance.planning.orders.models import State, Task, WorkOrder
from tests.factories import make_records


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_demo_has_every_state_and_a_past(shop, admin, client_of, language):
    depot = shop.depot
    for number in range(20):
        locomotive = Locomotive.objects.create(depot=depot, name=f"L{number}", model=shop.model)
        record_repair(Access.of_command(depot), locomotive, shop.c3, shop.day(-70 - number), 1000)
        record_reading(Access.of_command(depot), locomotive, shop.today, 40_000)
        crew = {"team": "柴组装", "subgroup": "底部组", "component": "柴油机"}
        make_records(depot, 2, locomotive=locomotive.name, date=shop.day(-1 - number), **crew)
    users = {key: getattr(shop, key).user for key in ("dispatcher", "foreman")}
    users["driver"] = shop.member("qian", Role.DRIVER).user
    load_demo(depot, users | {"admin": admin, "staff": shop.worker.user}, language)

    assert set(WorkOrder.objects.values_list("state", flat=True)) == set(State)
    assert Task.objects.filter(record__in=shop.records()).count() == shop.records().count()
    assert 0.5 < figures.downtime(depot, shop.day(-90), shop.today).availability < 1
    assert figures.plan_kept(depot, shop.day(-120), shop.today).total > 20
    client = client_of(admin, language)
    for order in [*figures.open_orders(depot), *WorkOrder.objects.order_by("number")[:2]]:
        assert client.get(order.get_absolute_url()).status_code == 200
        assert order.steps.first().at == order.raised_at
