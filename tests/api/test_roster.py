from depots.access import access_to
from depots.models import Membership, Role
from maintenance.api.tokens import issue_token
from tests.api.conftest import Caller
from tests.factories import make_record


def test_states_are_added_corrected_and_withdrawn(shop, api_of, outsider):
    api, order = api_of(shop.dispatcher.user), shop.raised()
    values = {"date": str(shop.today), "state": "left"}
    new = values | {"locomotive": shop.locomotive.name}
    assert api_of(shop.worker.user).post("/states", **new).status_code == 403
    saved = api.post("/states", **new).json()
    assert saved == api.post("/states", **new).json() and saved["open_orders"] == [order.number]
    [locomotive] = api.get("/locomotives").json()["items"]
    assert (locomotive["state"], locomotive["is_active"]) == ("left", False)
    path = f"/states/{saved['id']}"
    assert api_of(outsider).post(f"{path}/withdraw", reason="x").status_code == 404
    api.put(path, **values | {"state": "stored"}, reason="slip")
    [row] = api.get("/roster", state="stored").json()["items"]
    assert (row["km_since"]["C1"], row["next_due"]["level"]) == (68_000, "C1")
    assert {item["state"] for item in api.get("/due").json()["items"]} == {"stored"}
    assert api.post(f"{path}/withdraw", reason="slip").json() == {"withdrawn": True}
    assert api.get("/states").json()["count"] == 0


def test_a_move_takes_ones_own_token_for_each_depot(shop, api_of, admin, other_depot, outsider):
    api, name = api_of(admin), shop.locomotive.name
    make_record(shop.depot, locomotive=name, date=shop.day(-3), component="Turbo")
    Membership.objects.create(user=admin, depot=other_depot, role=Role.ADMIN)
    there = access_to(other_depot.pk, admin)
    reading, writing = (issue_token(there, "x", may_write=may) for may in (False, True))

    def move(token):
        return api.post("/moves", locomotive=name, date=str(shop.today), destination_token=token)

    assert {move(each).status_code for each in ("", reading, api_of(outsider).secret)} == {409}
    assert move(writing).json() == {"locomotive": name, "depot": "South", "date": str(shop.today)}
    [record] = Caller(writing).get("/earlier-records", locomotive=name).json()["items"]
    assert (record["depot"], record["component"]) == ("North", "Turbo")
