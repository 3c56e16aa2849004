import datetime as dt

import pytest
from django.conf import settings
from django.core.management import call_command

from depots.models import Locomotive
from maintenance.alerts.services import check_alerts
from maintenance.records.models import Record

ROW = {"date": "2026-09-01", "locomotive": "DF4B-1001", "fault": True}


@pytest.fixture
def fleet(depot):
    for table in ("rules", "locomotives", "repairs", "mileage"):
        file = settings.EXAMPLES_DIR / "fleet" / f"{table}.csv"
        call_command("import_fleet", table, str(file), "--depot", depot.name)
    depot.refresh_from_db()
    return depot


def test_a_retried_bulk_request_adds_nothing(dispatcher, api_of):
    api, rows = api_of(dispatcher), [ROW | {"team": "A", "subgroup": "1"}] * 2
    first = api.post("/records", request_id="r1", records=rows).json()
    assert api.post("/records", request_id="r1", records=rows).json() == first | {"repeated": True}
    assert api.post("/records", request_id="r1", records=[ROW]).status_code == 409
    assert Record.objects.count() == len(first["ids"]) == 2


def test_one_bad_record_is_named_and_nothing_is_stored(dispatcher, api_of):
    api = api_of(dispatcher)
    refused = api.post("/records", request_id="r", records=[ROW, ROW | {"date": "2199-01-01"}])
    assert refused.json()["detail"].startswith("#2: The date 2199-01-01 is in the future")
    misspelt = api.post("/records", request_id="r", records=[ROW | {"teem": "A"}])
    assert (misspelt.status_code, "records.0.teem" in misspelt.json()["detail"]) == (422, True)
    assert not Record.objects.exists() and not Locomotive.objects.exists()


def test_staff_cannot_create_names(paper, staff, api_of):
    api = api_of(staff)
    assert (
        api.post("/records", request_id="a", records=[ROW | {"content": "new"}]).status_code == 200
    )
    assert api.post("/records", request_id="b", records=[ROW | {"team": "new"}]).status_code == 409


def test_records_are_paged_filtered_corrected_and_voided(paper, staff, api_of):
    api = api_of(staff)
    page = api.get("/records", team="台车", limit=5, offset=15, **{"from": "2026-09-01"}).json()
    assert (page["count"], [item["team"] for item in page["items"]]) == (18, ["台车"] * 3)

    path = f"/records/{page['items'][0]['id']}"
    assert api.put(path, edition=0, record=ROW).json()["team"] is None
    assert api.put(path, edition=0, record=ROW | {"fault": False}).status_code == 409
    assert api.post(f"{path}/void", edition=1, reason="twice").json()["voided_at"]
    assert api.get("/records").json()["count"] == 59


def test_paths_tree_and_forecast_match_the_commands(paper, staff, api_of, run_json):
    api = api_of(staff)
    printed = run_json("paths", "--threshold=0", "--beta=subgroup=-inf")
    answer = api.get("/paths", threshold="0", beta="subgroup=-inf", offset=1, limit=2).json()
    assert (answer["count"], answer["paths"]) == (4, printed["paths"][1:3])
    assert api.get("/tree").json() == run_json("tree")
    expected = [(i["steps"], i["expected"]) for i in run_json("forecast", "--by=path")["items"]]
    assert [(i["steps"], i["expected"]) for i in api.get("/forecast").json()["items"]] == expected
    assert api.get("/tree", alpha="team=7").status_code == 409


def test_mileage_moves_the_due_list_and_a_backward_reading_is_refused(fleet, staff, api_of):
    api, reading = api_of(staff), {"locomotive": "hxd3-0103", "date": "2026-12-01", "km": 792_000}
    for tally in ({"added": 1, "unchanged": 0}, {"added": 0, "unchanged": 1}):
        assert api.post("/mileage", readings=[reading]).json() == tally | {"changed": 0}
    assert "#1" in api.post("/mileage", readings=[reading | {"km": 5}]).json()["detail"]
    assert api.get("/mileage", locomotive="HXD3-0103").json()["items"][0]["km"] == 792_000

    items = api.get("/due", as_of="2026-12-01", status="ok").json()["items"]
    (c1,) = (i for i in items if (i["locomotive"], i["level"]) == ("HXD3-0103", "C1"))
    assert (c1["due_km"], c1["km_left"]) == (820_000, 28_000)


def test_a_defect_goes_through_its_steps_under_the_same_roles(paper, staff, dispatcher, api_of):
    worker, boss = api_of(staff), api_of(dispatcher)
    defect = {"request_id": "d", "locomotive": "DF4B-1001", "description": "Leak", "blocking": True}
    worker.post("/orders", **defect)
    assert worker.post("/orders", **defect).json()["number"] == 1

    def step(api, action, **values):
        edition = api.get("/orders/1").json()["edition"]
        return api.post("/orders/1/steps", step={"action": action, "edition": edition, **values})

    assert step(worker, "assign_team", team="台车").status_code == 403

    assert step(boss, "assign_team", team="台车").json()["state"] == "assigned"
    assert step(boss, "hold", reason="No seal", edition=1).status_code == 409
    assert step(boss, "hold", reason="No seal").json()["state"] == "held"
    step(boss, "resume")
    step(boss, "assign_subgroup", subgroup="辅件组")
    assert step(worker, "close", fault=True, content="New seal").json()["lines"][0]["record_id"]
    assert boss.post("/releases", locomotive="DF4B-1001").status_code == 409
    assert step(worker, "accept").status_code == 409
    assert step(boss, "accept").json()["state"] == "accepted"
    assert boss.post("/releases", locomotive="DF4B-1001").status_code == 200
    assert [boss.get("/orders", state=state).json()["count"] for state in ("open", "all")] == [0, 1]


def test_dispatchers_schedule_repairs_and_acknowledge_alerts(fleet, staff, dispatcher, api_of):
    repair = {"locomotive": "HXD3-0101", "level": "C1", "date": fleet.today() + dt.timedelta(3)}
    check_alerts(fleet)
    alert = api_of(staff).get("/alerts").json()["items"][0]
    assert alert["kind"] == "overdue" and alert["title"].startswith(("HXD3", "ES44"))
    for user, status in ((staff, 403), (dispatcher, 200)):
        assert api_of(user).post("/scheduled-repairs", **repair).status_code == status
        assert api_of(user).post(f"/alerts/{alert['id']}/acknowledge").status_code == status


def test_another_depots_token_sees_nothing(paper, fleet, dispatcher, outsider, api_of):
    api_of(dispatcher).post("/orders", request_id="d", locomotive="DF4B-1001", description="Leak")
    check_alerts(fleet)
    alert = api_of(dispatcher).get("/alerts").json()["items"][0]["id"]
    api, record = api_of(outsider), Record.objects.first().pk
    for path in ("/records", "/locomotives", "/due", "/orders", "/paths", "/forecast", "/alerts"):
        assert api.get(path).json()["count"] == 0, path
    assert api.get("/tree").json()["records"] == 0
    assert api.get("/mileage", locomotive="HXD3-0101").status_code == 409
    for response in (
        api.get(f"/records/{record}"),
        api.put(f"/records/{record}", edition=0, record=ROW),
        api.post(f"/records/{record}/void", edition=0, reason="x"),
        api.get("/orders/1"),
        api.post(f"/alerts/{alert}/acknowledge"),
    ):
        assert response.status_code == 404
