import csv
import datetime as dt

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from depots.models import Locomotive
from maintenance.planning.fleet.models import DueSettings, Rule
from maintenance.planning.fleet.status import due_items
from maintenance.scheduling import due
from tests.factories import make_record
from tests.planning.fleet.scene import AS_OF, EXAMPLES, Engine, day


def test_the_commands_give_the_stored_answers(run_json, clock):
    clock("2026-12-01T12:00+00:00")
    assert run_json("due")["items"] == []
    for kind in ("rules", "locomotives", "repairs", "mileage"):
        run_json("import_fleet", kind, EXAMPLES / f"{kind}.csv")
    with (EXAMPLES / "due-2026-12-01.csv").open(encoding="utf-8") as file:
        header, *expected = csv.reader(file)
    items = run_json("due", "--as-of", "2026-12-01")["items"]
    assert sorted([str(item[key] or "") for key in header] for item in items) == sorted(expected)
    assert [item["status"] for item in items[:4]] == ["overdue"] * 3 + ["soon"]
    assert items[0]["w"] == pytest.approx(0.2 * 1.0 + 0.5 * 146 / 130 + 0.3 * 0.5)


@pytest.mark.parametrize(
    ("zone", "status"),
    [("Asia/Shanghai", "overdue"), ("UTC", "soon"), ("America/Los_Angeles", "soon")],
)
def test_a_limit_passes_at_the_depots_own_midnight(fleet, clock, run_json, zone, status):
    fleet.time_zone = zone
    fleet.save()
    clock("2026-12-06T16:00+00:00")
    statuses = {item["level"]: item["status"] for item in run_json("due")["items"]}
    assert statuses["periodic"] == status


def test_todays_reading_is_not_in_the_future_east_of_the_server(engine, clock):
    engine.depot.time_zone = "Asia/Shanghai"
    clock("2026-12-01T16:00+00:00")
    engine.read("2026-12-02", 561_000)
    assert engine.readings()[-1] == 561_000


def test_month_ends_and_leap_days_through_the_database(engine, clock):
    clock("2028-03-01T12:00+00:00")
    engine.repair("C2", "2027-08-31", 600_000)
    engine.repair("C3", "2028-02-29", 650_000)
    assert engine.due("C2", day("2028-02-28")).due_date == day("2028-02-29")
    assert engine.due("C3", day("2028-02-29")).due_date == day("2029-02-28")


@pytest.mark.parametrize("as_of", [dt.date.min, dt.date.max])
def test_the_ends_of_the_calendar(fleet, as_of):
    make_record(fleet, locomotive="HXD3-0101")
    assert {item.due.status for item in due_items(fleet, as_of)} <= {"unknown", "overdue"}


def test_a_reading_turns_stale_after_the_set_days(engine):
    assert not engine.standing(day("2026-12-07")).stale
    assert engine.standing(day("2026-12-08")).stale


def test_a_single_reading_runs_at_the_models_usual_km(fleet):
    assert Engine(fleet, "HXD3-0104").standing().mileage[2:] == (500, True)


def test_faults_raise_z_and_later_ones_do_not_count(fleet):
    for week in range(30):
        date = AS_OF - dt.timedelta(weeks=week)
        make_record(fleet, locomotive="HXD3-0102", date=date)
        if week % 10 == 0:
            make_record(fleet, locomotive="HXD3-0101", date=date)
    z = {item.locomotive.name: item.priority.z for item in due_items(fleet)}
    assert z["HXD3-0102"] > 0.5 > z["HXD3-0101"] > z["HXD3-0103"] > 0
    assert z["ES44-7001"] == 0.5
    assert {item.priority.z for item in due_items(fleet, day("2026-01-01"))} == {0.5}


def test_settings_move_w_but_no_limit(engine):
    before = engine.standing().items[0]
    DueSettings.objects.create(depot=engine.depot, x_weight=1, y_weight=0, z_weight=0)
    after = engine.standing().items[0]
    assert (after.priority.w, after.due) == (0.5, before.due)


def test_any_write_shows_at_once_however_it_was_made(engine):
    def seen():
        return engine.due("C2")[1:]

    answers = [seen()]
    for rows, values in [
        (engine.locomotive.readings.filter(km=560_000), {"km": 561_000}),
        (engine.locomotive.completed_repairs, {"km": 499_000}),
        (Rule.objects, {"tolerance_percent": 5}),
        (DueSettings.objects, {"soon_days": 365}),
    ]:
        DueSettings.objects.get_or_create(depot=engine.depot)
        rows.update(**values)
        answers.append(seen())
    assert len(set(answers)) == 5


def test_a_limit_long_past_is_not_expected_before_its_repair(engine):
    engine.locomotive.readings.all().delete()
    engine.read("2026-11-29", 600_000)
    engine.read("2026-11-30", 600_001)
    assert engine.due("C1").expected_date == day("2026-08-31")


def test_inactive_locomotives_and_other_depots_are_left_out(engine, other_depot):
    Locomotive.objects.filter(pk=engine.pk).update(is_active=False)
    assert len(due_items(engine.depot)) == 11
    assert due_items(other_depot) == []


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    st.sets(st.integers(0, 400), max_size=12),
    st.dictionaries(st.integers(0, 400), st.integers(1, 3), max_size=8),
    st.integers(0, 300),
)
def test_the_few_rows_read_give_what_the_whole_history_would(fleet, read, repaired, back):
    def point(age):
        return AS_OF - dt.timedelta(age), 400_000 - age * 500 - age * age

    engine, today = Engine(fleet, "HXD3-0104"), AS_OF - dt.timedelta(back)
    engine.locomotive.readings.all().delete()
    engine.locomotive.completed_repairs.all().delete()
    for date, km in map(point, read):
        engine.read(str(date), km)
    repairs = [due.Repair(rank, *point(age)) for age, rank in repaired.items()]
    for rank, date, km in repairs:
        engine.repair(f"C{rank}", str(date), km)
    run = due.with_usual_pace(due.mileage_of(map(point, read), repairs, today), 500)
    items = engine.standing(today).items
    assert [item.due for item in items] == due.assess(
        [i.due.rule for i in items], repairs, run, today
    )
