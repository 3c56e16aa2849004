import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from depots.access import Access, access_to
from depots.errors import Refusal
from depots.models import Locomotive, Membership, Move, Role, Team
from depots.state_changes import save_state, withdraw_state
from depots.states import states_on
from maintenance.planning.fleet.logbook import record_reading
from maintenance.planning.fleet.service_days import service_days
from maintenance.planning.fleet.status import standing_of
from maintenance.planning.roster.moving import earlier_records, move_locomotive
from maintenance.reports.distances import distances_of
from tests.factories import make_record
from tests.planning.fleet.scene import Engine, day, load

RULES = "model,level,rank,km,days,pause_days\nM,A,1,70000,92,30"


@pytest.fixture
def here(depot, admin):
    return access_to(depot.pk, admin)


@pytest.fixture
def there(other_depot, admin):
    Membership.objects.create(user=admin, depot=other_depot, role=Role.ADMIN)
    load(other_depot, "rules", RULES)
    return access_to(other_depot.pk, admin)


@pytest.fixture
def engine(depot):
    """It runs 100 km a day from 2025-01-01, and gets a new meter on the way."""
    load(depot, "rules", RULES)
    load(depot, "locomotives", "locomotive,model\nM-1,M")
    engine = Engine(depot, "M-1")
    engine.read("2025-01-01", 10_000)
    engine.repair("A", "2025-01-01", 10_000)
    engine.swap("2025-01-11", 11_000)
    engine.read("2025-03-31", 7900)
    return engine.locomotive


def figures(depot, first="2025-01-02", last="2025-03-31"):
    span = day(first), day(last)
    return distances_of(depot, *span).run(*span).sum(), service_days(depot).within(*span)[1]


def test_it_takes_its_km_and_limits_and_neither_depots_past_changes(engine, here, there):
    save_state(here, engine, day("2025-02-01"), "stored")
    save_state(here, engine, day("2025-03-13"), "reserve")
    before, past = standing_of(engine), figures(here.depot)
    assert past == (8900, 49)
    arrived = move_locomotive(here, engine, there, day("2025-04-01")).destination
    after = standing_of(arrived)
    assert (after.mileage, after.dues, after.state) == (before.mileage, before.dues, "reserve")
    assert (after.mileage.km, after.dues[0].due_date) == (18_900, day("2025-05-13"))
    assert not Locomotive.objects.active(here.depot)
    record_reading(there, arrived, day("2025-04-10"), 8900)
    assert (figures(here.depot), figures(there.depot)) == (past, (0, 0))
    assert figures(there.depot, last="2025-04-10") == (1000, 10)


def test_one_that_comes_back_takes_up_its_history(engine, here, there):
    arrived = move_locomotive(here, engine, there, day("2025-04-01"), "M-77").destination
    record_reading(there, arrived, day("2025-04-30"), 10_900)
    abroad = make_record(there.depot, locomotive="M-77", date=day("2025-04-20"))
    make_record(here.depot, locomotive="M-1", date=day("2025-02-01"))
    assert move_locomotive(there, arrived, here, day("2025-05-01")).destination == engine
    record_reading(here, engine, day("2025-05-10"), 11_900)
    assert figures(here.depot, "2025-04-01", "2025-04-30") == (0, 0)
    assert figures(here.depot, last="2025-05-10") == (9900, 99)
    assert figures(there.depot, last="2025-05-10") == (3000, 30)
    assert list(earlier_records(engine)) == [abroad]


def test_moving_back_on_the_same_day_undoes_it(engine, here, there):
    arrived = move_locomotive(here, engine, there, day("2025-04-01")).destination
    for access, locomotive in ((here, engine), (there, arrived)):
        with pytest.raises(Refusal):
            withdraw_state(access, locomotive.state_changes.get(), "slip")
    with pytest.raises(Refusal, match="another depot"):
        save_state(here, engine, day("2025-04-05"), "in_service")
    with pytest.raises(Refusal, match="already moved"):
        move_locomotive(here, engine, there, day("2025-04-02"), "M-2")
    move_locomotive(there, arrived, here, day("2025-04-01"))
    for when in ("2025-03-01", "2025-04-01"):
        assert states_on(here.depot, day(when)) == {engine.pk: "in_service"}
        assert states_on(there.depot, day(when)) == {arrived.pk: "left"}


def test_the_new_depot_reads_its_records_and_nothing_else(engine, here, there, outsider, client_of):
    values = {"locomotive": "M-1", "date": day("2025-02-01"), "component": "Turbo"}
    make_record(here.depot, **values, team="Hidden team", worker="Hidden worker", ticket="Hidden")
    make_record(here.depot, **values | {"locomotive": "M-2", "component": "Hidden horn"})
    address = reverse("planning:move", args=[here.depot.pk, engine.pk])
    moved = client_of(here.user).post(address, {"depot": there.depot.pk, "date": "2025-04-01"})
    make_record(here.depot, **values | {"date": day("2025-05-01"), "component": "Hidden pump"})
    client = client_of(outsider)
    for query in ({}, {"earlier-export": "csv"}):
        text = b"".join(client.get(moved.url, query)).decode()
        assert "Turbo" in text and "Hidden" not in text and f"/d/{here.depot.pk}/" not in text
    assert not Team.objects.of(there.depot)


@pytest.mark.parametrize("roles", [(Role.ADMIN, Role.DISPATCHER), (Role.DISPATCHER, Role.ADMIN)])
def test_it_needs_an_admin_of_both(engine, depot, other_depot, admin, roles):
    here, there = Access(admin, depot, roles[0]), Access(admin, other_depot, roles[1])
    with pytest.raises(PermissionDenied):
        move_locomotive(here, engine, there, depot.today())


def test_a_strange_depot_is_not_offered(engine, here, other_depot, client_of):
    address = reverse("planning:move", args=[here.depot.pk, engine.pk])
    page = client_of(here.user).post(address, {"depot": other_depot.pk, "date": "2025-04-01"})
    assert "depot" in page.context["form"].errors and other_depot.name not in page.text


def test_what_stands_in_the_way_is_named(engine, here, there):
    with pytest.raises(Refusal, match="up to 2025-03-31"):
        move_locomotive(here, engine, there, day("2025-03-30"))
    load(there.depot, "locomotives", "locomotive,model\n1,M")
    with pytest.raises(Refusal, match="already has"):
        move_locomotive(here, engine, there, day("2025-04-01"))
    assert not Move.objects.exists() and not engine.state_changes.exists()


def test_open_work_does_not_move(shop, here, there):
    order = shop.raised()
    with pytest.raises(Refusal, match=str(order)):
        move_locomotive(here, shop.locomotive, there, shop.today)
