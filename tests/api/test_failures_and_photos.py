from tests.planning.failures.scene import as_failure
from tests.planning.photos.pictures import picture


def test_a_failure_from_nothing_to_closed(shop, api_of):
    as_failure(shop.raised())
    api, today = api_of(shop.dispatcher.user), str(shop.today)
    (listed,) = api.get("/failures", status="open", **{"from": today}).json()["items"]
    assert (listed["locomotive"], listed["component"]) == ("HXN5B-0001", "柴油机")
    assert api.get("/failures", to=shop.day(-1)).json()["count"] == 0
    api.post("/failures/1/details", edition=0, train="K101", cause="Bolt")
    assert api.post("/failures/1/details", edition=0, place="K12").status_code == 409
    api.post("/failures/1/details", edition=1, responsibility="Works")
    for text in ("Check", "Check", "Mistake"):
        answer = api.post("/failures/1/actions", text=text, owner="Office", deadline=today).json()
    first, second = (f"/failures/1/actions/{each['id']}" for each in answer["actions"])
    assert api.post(first, edition=4, deadline=None, reason="None").status_code == 409
    api.post(first, edition=4, done_on=today)
    api.post(f"{second}/withdraw", edition=5, reason="Not needed")
    closed = api.post("/failures/1/close", edition=6).json()
    assert (closed["train"], closed["closed_on"], len(closed["history"])) == ("K101", today, 7)
    assert api.post("/failures/1/reopen", edition=7, reason="Again").json()["closed_on"] is None


def test_an_order_of_another_class_is_no_failure(shop, api_of):
    shop.raised()
    assert api_of(shop.worker.user).get("/failures/1").status_code == 404


def test_photos_are_added_read_and_removed(shop, api_of, outsider):
    line, api = shop.in_shop().checklist()[0], api_of(shop.worker.user)
    added = api.client.post(f"/api/v1/orders/1/photos?line={line.pk}", {"photos": picture()})
    (photo,) = added.json()
    assert (photo["line_id"], photo["width"], photo["added_by"]) == (line.pk, 40, "chen")
    assert api.get("/orders/1/photos").json() == [photo]
    path = f"/photos/{photo['id']}"
    assert api.get(path).content.startswith(b"\xff\xd8")
    assert api_of(outsider).get(path).status_code == 404
    assert api.client.delete(f"/api/v1{path}").status_code == 204
    assert api.get("/orders/1/photos").json() == []


def test_the_morning_sheet(shop, api_of):
    as_failure(shop.working(blocking=True))
    shop.planned()
    sheet = api_of(shop.worker.user).get("/morning-sheet").json()
    (model,) = sheet["fleet"]
    assert (model["model"], model["available"], model["in_shop"]) == ("HXN5B", [], ["HXN5B-0001"])
    assert [each["number"] for each in sheet["failures"] + sheet["to_come_in"]] == [1, 2]
    (wait,) = sheet["waiting"]
    assert (wait["locomotive"], wait["orders"][0]["state"]) == ("HXN5B-0001", "working")
