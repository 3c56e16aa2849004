import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from depots.models import Role
from maintenance.planning.orders import services
from maintenance.planning.orders.models import OrderKind, State, WorkOrder
from maintenance.planning.orders.services import Outcome


@pytest.fixture
def fitter(shop):
    return shop.member("sun", Role.STAFF, team=shop.running_gear, is_inspector=False)


@pytest.fixture
def driver(shop):
    return shop.member("qian", Role.DRIVER)


def test_another_teams_line_takes_its_foreman_or_a_dispatcher(shop, fitter):
    for outsider in (fitter, shop.other_foreman):
        with pytest.raises(PermissionDenied):
            services.close(outsider, shop.working(), Outcome(True, "换垫"))
    for access in (shop.foreman, shop.dispatcher):
        assert services.close(access, shop.working(), Outcome(True, "换垫")).state == State.CLOSED


def test_accepting_is_an_inspectors(shop, fitter, client_of):
    order = shop.closed()
    with pytest.raises(PermissionDenied):
        services.accept(fitter, order)
    assert "Waiting for an inspector" in client_of(fitter.user).get(order.get_absolute_url()).text


def test_a_fitters_today_is_their_teams_jobs(shop, fitter, client_of):
    shop.working(description="别人的活")
    own = services.assign_team(shop.dispatcher, shop.raised("轴箱发热"), shop.running_gear)
    services.assign_subgroup(shop.dispatcher, own, shop.fitters)
    page = client_of(fitter.user).get(reverse("dashboard:home", args=[shop.depot.pk])).text
    assert "轴箱发热" in page and "别人的活" not in page


def test_a_driver_reports_a_defect_and_sees_only_their_own(shop, driver, client_of):
    others, client = shop.raised("别人报的"), client_of(driver.user)
    data = {"locomotive": shop.locomotive.pk, "description": "风笛不响", "token": "b" * 32}
    page = client.post(reverse("planning:order_new", args=[shop.depot.pk]), data, follow=True)
    assert "风笛不响" in page.text
    assert shop.records(ticket=str(WorkOrder.objects.latest("pk"))).get().fault
    home = client.get(reverse("dashboard:home", args=[shop.depot.pk])).text
    assert "风笛不响" in home and "别人报的" not in home
    for page in ("order", "order_report"):
        address = reverse(f"planning:{page}", args=[shop.depot.pk, others.pk])
        assert client.get(address).status_code in (403, 404)


def test_a_driver_raises_no_inspection(shop, driver):
    with pytest.raises(PermissionDenied):
        services.raise_order(driver, shop.locomotive, "查", kind=OrderKind.INSPECTION)
