import pytest

from maintenance.planning.orders import figures
from tests.planning.orders.shop import Shop


@pytest.fixture
def shop(depot):
    return Shop(depot)


@pytest.fixture
def api(shop, api_of):
    return api_of(shop.dispatcher.user)


@pytest.fixture
def order(shop, api):
    ticket = {
        "request_id": "1",
        "locomotive": "hxn5b-0001",
        "description": "烧损",
        "team": "柴组装",
    }
    ticket |= {"content": "换电机", "worker": "周", "inspector": "吴", "class": "failure"}
    ticket |= {"began_at": shop.at(-1, 8), "finished_at": shop.at(-1, 17)}
    first, again = (api.post("/paper-tickets", **ticket).json() for _ in range(2))
    assert first == again
    return first


def hours_out(shop):
    return figures.downtime(shop.depot, shop.day(-3), shop.day(-1)).hours


def test_a_paper_ticket_arrives_whole(shop, api, order):
    assert (order["state"], order["class"], hours_out(shop)) == ("accepted", "failure", 9)
    [record] = api.get("/records").json()["items"]
    assert (record["class"], record["worker"], record["symptom"]) == ("failure", "周", "烧损")


def test_a_steps_time_is_corrected(shop, api, order):
    address = f"/orders/1/steps/{order['steps'][0]['id']}"
    assert api.patch(address, happened_at="2027-01-01T08:00", reason="x").status_code == 422
    assert api.patch(address, happened_at=shop.at(-1, 6), reason="抄错").status_code == 200
    assert hours_out(shop) == 11


def test_an_order_is_corrected_and_its_acceptance_and_release_taken_back(shop, api, order):
    shop.another_locomotive()
    for step in ({"action": "edit", "locomotive": "HXN5B-0002"}, {"action": "take_back"}):
        step |= {"edition": order["edition"], "reason": "误"}
        order = api.post("/orders/1/steps", step=step).json()
    assert (order["state"], order["locomotive"]) == ("closed", "HXN5B-0002")
    [stay] = api.get("/stays").json()["items"]
    api.post(f"/stays/{stay['id']}/take-back-release", reason="误")
    api.patch(f"/stays/{stay['id']}", bay="3道")
    [stay] = api.get("/stays", in_shop=True).json()["items"]
    assert (stay["locomotive"], stay["bay"]) == ("HXN5B-0002", "3道")
