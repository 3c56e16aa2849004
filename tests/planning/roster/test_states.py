import csv
import datetime as dt
import importlib
import io

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from depots.access import Access
from depots.catalogue import merge_names
from depots.errors import Refusal
from depots.models import AuditEntry, Locomotive, StateChange
from depots.state_changes import save_state, withdraw_state
from depots.states import states_on
from maintenance.alerts.causes import find_causes
from maintenance.imports.undo import undo_batch
from maintenance.planning.fleet.service_days import service_days
from maintenance.planning.fleet.status import due_items
from maintenance.planning.orders import figures
from maintenance.planning.orders.models import Stay
from tests.factories import make_record
from tests.planning.fleet.scene import day, load
from tests.planning.plan.yard import Yard


def url(shop, name, *args):
    return reverse(f"planning:{name}", args=[shop.depot.pk, *args])


def put(shop, state, offset=0, locomotive=None):
    return save_state(shop.dispatcher, locomotive or shop.locomotive, shop.day(offset), state)


def history(depot):
    changes = StateChange.objects.filter(locomotive__depot=depot).order_by("date")
    return [(str(each.date), each.state) for each in changes]


def test_a_state_holds_until_the_next(shop):
    put(shop, "reserve", -5)
    put(shop, "stored", -10)
    found = [states_on(shop.depot, shop.day(n))[shop.locomotive.pk] for n in (-11, -10, -6, -5, 0)]
    assert found == ["in_service", "stored", "stored", "reserve", "reserve"]


def test_bad_states_are_refused(shop, other_depot):
    assert put(shop, "stored") == put(shop, "stored")
    for state, offset in [("leased", 0), ("leased", 1), ("lost", -1)]:
        with pytest.raises(Refusal):
            put(shop, state, offset)
    for access in (shop.worker, Access.of_command(other_depot)):
        with pytest.raises(PermissionDenied):
            save_state(access, shop.locomotive, shop.day(-1), "left")
    with pytest.raises(Refusal, match="reason"):
        withdraw_state(shop.dispatcher, StateChange.objects.get(), " ")
    assert history(shop.depot) == [(str(shop.today), "stored")]


def test_one_that_has_left_is_off_the_list_until_that_is_withdrawn(shop):
    left = put(shop, "left", -3)
    assert due_items(shop.depot) == [] and not Locomotive.objects.active(shop.depot)
    assert len(due_items(shop.depot, shop.day(-4))) == 3
    withdraw_state(shop.dispatcher, left, "wrong locomotive")
    assert len(due_items(shop.depot)) == 3 and Locomotive.objects.active(shop.depot)
    assert "wrong locomotive" in AuditEntry.objects.first().subject


@pytest.mark.parametrize("state", ["reserve", "stored", "leased", "at_works"])
def test_one_that_is_away_stays_listed_but_is_neither_planned_nor_alerted(depot, state):
    yard = Yard(depot)
    yard.due_in("other", 20)
    put(yard, state)
    yard.solve()
    own = [item for item in due_items(depot) if item.locomotive == yard.locomotive]
    assert [item.summary()["state"] for item in own] == [state] * 3
    alerted = yard.locomotive in [alert.locomotive for alert in find_causes(depot)]
    assert alerted == (yard.locomotive.name in yard.days()) == (state == "reserve")


def test_the_open_order_of_one_that_is_away_keeps_its_place_in_the_plan(depot):
    yard = Yard(depot)
    order = yard.planned(days_ahead=3)
    put(yard, "stored")
    yard.solve()
    assert [each.order for each in yard.repairs()] == [order]


def test_a_past_days_availability_counts_only_the_fleet_of_that_day(shop):
    then, depot = shop.day(-20), shop.depot
    other = make_record(depot, locomotive="B", date=shop.day(-60)).locomotive
    make_record(depot, locomotive=shop.locomotive.name, date=shop.day(-60))
    shop.raised(blocking=True)
    start = figures.start_of(depot, then)
    Stay.objects.update(came_in_at=start, released_at=start + dt.timedelta(hours=12))

    def availability():
        return figures.downtime(depot, then, then).availability

    assert availability() == pytest.approx(0.75, abs=1e-6)
    put(shop, "left", -1, other)
    make_record(depot, locomotive="new", date=shop.day(-2))
    assert availability() == pytest.approx(0.75, abs=1e-6)
    assert service_days(depot).within(shop.day(-9), shop.today) == (3, 10 + 8 + 3)
    put(shop, "at_works", -20)
    assert availability() == 1
    put(shop, "stored", -20, other)
    assert availability() is None


def test_the_upgrade_marks_inactive_locomotives_as_left(shop):
    retired = make_record(shop.depot, locomotive="B", date=day("2025-03-31")).locomotive
    unused = Locomotive.objects.obtain(shop.depot, "C")
    Locomotive.objects.update(is_active=False)
    Locomotive.objects.obtain(shop.depot, "still here")
    migration = importlib.import_module("depots.migrations.0009_inactive_locomotives_left")
    migration.mark_as_left(apps, None)
    assert dict(StateChange.objects.filter(state="left").values_list("locomotive", "date")) == {
        retired.pk: day("2025-04-01"),
        unused.pk: shop.today,
        shop.locomotive.pk: shop.day(1),
    }
    assert due_items(shop.depot) == []


def test_merging_a_retired_spelling_does_not_retire_the_locomotive(shop):
    typo = Locomotive.objects.obtain(shop.depot, "HXN5B-001")
    put(shop, "stored", -9, typo)
    put(shop, "leased", -5, typo)
    put(shop, "left", -2, typo)
    put(shop, "reserve", -5)
    merge_names(Access.of_command(shop.depot), typo, shop.locomotive)
    assert [state for _day, state in history(shop.depot)] == ["stored", "reserve"]


def test_the_form_shows_the_open_work_and_corrects_and_withdraws(depot, client_of):
    yard = Yard(depot)
    yard.solve()
    defect, client, pk = yard.raised(), client_of(yard.dispatcher.user), yard.locomotive.pk
    work = client.get(url(yard, "state_new", pk)).context["work"]
    assert work.orders == [defect] and work.planned[0].level == yard.c1
    typed = {"state": "stored", "date": yard.today}
    page = client.post(url(yard, "state_new", pk), typed, follow=True).text
    assert "still has the open work" in page and defect.get_absolute_url() in page
    typed = {"state": "leased", "date": yard.day(-2), "reason": "slip"}
    client.post(url(yard, "state_correct", pk, StateChange.objects.get().pk), typed)
    assert history(depot) == [(str(yard.day(-2)), "leased")]
    address = url(yard, "state_correct", pk, StateChange.objects.get().pk)
    client.post(address, typed | {"withdraw": ""})
    assert history(depot) == []


def test_the_roster_sorts_filters_and_exports(shop, client_of):
    shop.raised(blocking=True)
    shop.planned()
    put(shop, "left", -1, Locomotive.objects.obtain(shop.depot, "gone"))
    Locomotive.objects.obtain(shop.depot, "no model")
    client, address = client_of(shop.worker.user), url(shop, "roster")

    def count(address, **query):
        return client.get(address, query or None).context["table"].paginator.count

    page = client.get(address)
    assert {count(address, sort=each.name) for each in page.context["table"].columns} == {2}
    assert (count(address, state="left"), count(address, state="all")) == (1, 3)
    defects = figures.orders_url(shop.depot, kind="defect", locomotive=shop.locomotive.pk)
    assert defects.replace("&", "&amp;") in page.text and count(defects) == 1
    text = b"".join(client.get(address, {"export": "csv", "q": "hxn"})).decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    wanted = ("State", "Km since C2", "Next due", "Status", "Open defects")
    assert [row[name] for name in wanted] == [
        *("In service · In the shop", "68000", "C1", "Due soon", "1")
    ]


def test_imported_states_pause_an_imported_rule(depot, run_json, tmp_path):
    def due():
        [item] = run_json("due", "--as-of", "2026-03-20")["items"]
        return item["due_date"]

    load(depot, "rules", "model,level,rank,days,pause_days\nM,A,1,92,30")
    load(depot, "locomotives", "locomotive,model\nM-1,M")
    load(depot, "repairs", "locomotive,level,date\nM-1,A,2026-01-01")
    file = tmp_path / "states.csv"
    file.write_text("车号,状态,日期\nM-1,封存,2026-02-01\nM-1,In service,2026-03-13", "utf-8")
    batch = run_json("import_fleet", "states", file)["batch"]
    assert due() == "2026-05-13"
    run_json("undo_import", batch)
    assert due() == "2026-04-03"


def test_an_import_changes_states_and_its_undo_puts_them_back(shop):
    def states(*rows, **options):
        lines = [f"HXN5B-0001,{row}" for row in rows]
        return load(shop.depot, "states", "\n".join(["locomotive,state,date", *lines]), **options)

    states("stored,2025-01-01", "备用,2025-02-01")
    second = states("stored,2025-01-01", "at works,2025-02-01", "报废,2025-03-01")
    assert second.tally == (1, 1, 1) and not Locomotive.objects.active(shop.depot)
    undo_batch(shop.dispatcher, second.batch)
    assert history(shop.depot) == [("2025-01-01", "stored"), ("2025-02-01", "reserve")]
    assert Locomotive.objects.active(shop.depot)
    for bad in (["lost,2025-05-01"], ["left,2999-01-01"], ["left,2025-05-01", "出租,2025-05-01"]):
        with pytest.raises(Refusal):
            states("stored,2025-04-01", *bad)
    assert len(history(shop.depot)) == 2
