import datetime as dt
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction

from depots.access import Access
from depots.models import Component, Locomotive, LocomotiveModel, Team
from maintenance.forecasts.expected import (
    expected_by_locomotive,
    expected_by_path,
    forecast_of,
    team_loads,
)
from maintenance.forecasts.rising import rising_paths
from maintenance.forecasts.watch import watch_list
from maintenance.records import snapshot
from maintenance.records.selection import select
from maintenance.records.services import correct_record, reinstate_record, void_record
from tests.factories import make_record, make_records
from tests.forecasts.scenes import fill_history


@pytest.fixture
def end(depot):
    return fill_history(depot)


def pk(model, name):
    return model.objects.get(name=name).pk


def faults_known(depot):
    return forecast_of(depot, ()).forecast.faults.sum()


def test_paths_follow_the_attributes_asked_for(depot, end):
    model = LocomotiveModel.objects.obtain(depot, "DF4B")
    Locomotive.objects.filter(name="DF4B-1").update(model=model)
    diesel, axle = pk(Component, "Diesel"), pk(Component, "Axle")
    expected = expected_by_path(depot, ["component", "model"])
    assert set(expected) == {(diesel, model.pk), (diesel, None), (axle, None), (None, None)}
    assert expected[diesel, model.pk] == pytest.approx(18, rel=0.25)


def test_team_loads_fill_missing_hours_from_the_team_then_the_depot(depot, end):
    loads = team_loads(depot)
    engine, bogie = loads[pk(Team, "Engine")], loads[pk(Team, "Bogie")]
    assert engine.low < engine.expected == pytest.approx(24, rel=0.25)
    assert engine.hours == pytest.approx(2 * engine.expected)
    assert bogie.hours_per_fault == pytest.approx(5)
    assert loads[None].hours_per_fault == pytest.approx((145 * 2 + 25 * 5) / 170)


def test_without_hours_or_faults_nothing_is_made_up(depot):
    assert (team_loads(depot), expected_by_locomotive(depot)) == ({}, {})
    assert watch_list(depot) == rising_paths(depot) == []
    make_record(depot, fault=False)
    assert expected_by_locomotive(depot) == {}
    make_record(depot)
    assert team_loads(depot)[None].hours is None


def test_each_kind_of_write_shows_at_once(depot, end):
    before, count = expected_by_locomotive(depot), faults_known(depot)
    record = make_record(depot, locomotive="DF4B-3", date=end)
    assert expected_by_locomotive(depot)[record.locomotive_id] > before[record.locomotive_id]
    record = correct_record(Access.of_command(depot), record, {"fault": False})
    assert faults_known(depot) == count
    record = correct_record(Access.of_command(depot), record, {"fault": True})
    assert faults_known(depot) == count + 1
    void_record(Access.of_command(depot), record, "Entered twice")
    assert expected_by_locomotive(depot) == before


def test_catching_up_gives_what_a_full_read_gives(depot, other_depot, end):
    snapshot.snapshot_of(depot)
    for age in (0, 500, 40, 40):
        make_record(depot, date=end - dt.timedelta(days=age), team=f"T{age}", hours=1.25)
        make_record(other_depot, date=end)
        snapshot.snapshot_of(depot)
        first, second, third = select(depot, {}).order_by("pk")[age // 10 :][:3]
        correct_record(
            Access.of_command(depot), first, {"date": end - dt.timedelta(days=age), "form": "28"}
        )
        void_record(Access.of_command(depot), second, "Wrong")
        voided = void_record(Access.of_command(depot), third, "Wrong")
        snapshot.snapshot_of(depot)
        reinstate_record(Access.of_command(depot), voided)
        void_record(Access.of_command(depot), make_record(depot), "Never seen")
        caught_up = snapshot.snapshot_of(depot)
    depot.touch()
    fresh = snapshot.snapshot_of(depot)
    assert len(fresh) == select(depot, {}).count()
    assert (
        (fresh.columns["unplanned"] == 0).sum() == select(depot, {}).filter(form="28").count() > 0
    )
    for name, column in fresh.columns.items():
        assert caught_up.columns[name].tolist() == column.tolist()


def test_records_that_were_rolled_back_are_forgotten(depot, end):
    count = faults_known(depot)
    with suppress(ZeroDivisionError), transaction.atomic():
        make_records(depot, 3, date=end)
        assert faults_known(depot) == count + 3
        raise ZeroDivisionError
    make_records(depot, 5, date=end, fault=False)
    assert faults_known(depot) == count


def test_a_correction_that_was_rolled_back_is_forgotten(depot, end):
    count = faults_known(depot)
    first, second = select(depot, {}).order_by("pk")[:2]
    with suppress(ZeroDivisionError), transaction.atomic():
        correct_record(Access.of_command(depot), first, {"fault": False})
        assert faults_known(depot) == count - 1
        raise ZeroDivisionError
    correct_record(Access.of_command(depot), second, {"ticket": "7"})
    assert faults_known(depot) == count


def test_the_watch_list_ranks_active_locomotives_and_gives_a_true_reason(depot, end):
    first, second, third = watch_list(depot)
    recent = select(depot, {"locomotive": first.locomotive_id, "from": first.recent_from}).count()
    assert (first.locomotive, first.component, first.last_fault) == ("DF4B-1", "Diesel", end)
    assert first.reason.startswith(f"{recent} faults in 90 days, {recent} of them on Diesel;")
    assert first.chance > second.chance
    assert {second.component, third.component} == {"Diesel", "Axle"}
    Locomotive.objects.filter(name="DF4B-1").update(is_active=False)
    assert [one.locomotive for one in watch_list(depot)] == [second.locomotive, third.locomotive]


def test_a_rising_path_names_the_records_behind_it(depot, end):
    assert rising_paths(depot) == []
    make_records(depot, 12, team="Bogie", subgroup="Wheels", component="Axle", date=end)
    (path,) = rising_paths(depot)
    assert path.names == {"team": "Bogie", "component": "Axle", "subgroup": "Wheels"}
    assert select(depot, path.selection).count() == path.rise.faults
    assert rising_paths(depot, [path.key], end + dt.timedelta(days=40)) == []


@pytest.mark.parametrize("by", ["path", "team", "locomotive"])
def test_as_of_reads_nothing_after_its_date(depot, run_json, by):
    cut = fill_history(depot, end=dt.date(2026, 3, 1))
    before = run_json("forecast", "--by", by, "--as-of", cut)
    later = cut + dt.timedelta(days=1)
    make_records(depot, 50, locomotive="DF4B-1", team="Engine", date=later, hours=90, content="New")
    make_records(depot, 5, locomotive="DF4B-2", date=later, fault=False)
    make_records(depot, 5, locomotive="HXD3-9", team="Brakes", date=later)
    assert run_json("forecast", "--by", by, "--as-of", cut) == before
    assert run_json("forecast", "--by", by, "--as-of", later)["items"] != before["items"]


def test_the_command_lists_every_path_with_a_fault(depot, end, run_json):
    result = run_json("forecast", "--by", "path", "--days", 7)
    first, *_, last = result["items"]
    assert (result["as_of"], len(result["items"]), result["thin"]) == (str(end), 4, False)
    assert first["steps"] == {"team": "Engine", "component": "Diesel", "subgroup": "Left"}
    assert first["low"] < first["expected"] < first["high"]
    assert first["contents"] == ["Change injector"]
    assert last["steps"] == dict.fromkeys(first["steps"])
    assert run_json("forecast", "--by", "locomotive")["items"][0]["locomotive"] == "DF4B-1"


def test_the_commands_say_when_history_is_thin_or_silent(depot, run_json, capsys):
    call_command("forecast")
    assert "nothing to forecast" in capsys.readouterr().out
    make_record(depot, team="台车")
    call_command("forecast", "--as-of", "2026-12-01")
    said = capsys.readouterr().out
    assert all(text in said for text in ("thin", "Nothing was recorded after 2026-09-01", "台车"))
    assert run_json("track_record")["verdict"] == "thin"


def test_the_track_record_scores_the_forecasts_that_the_command_gave(depot, end, run_json, capsys):
    *_, window = run_json("track_record", "--by", "locomotive")["windows"]
    then = run_json("forecast", "--by", "locomotive", "--as-of", end - dt.timedelta(days=30))
    assert (window["first"], window["last"]) == (then["from"], str(end))
    assert window["expected"] == pytest.approx(sum(item["expected"] for item in then["items"]))
    assert window["faults"] == select(depot, {"from": then["from"]}).count()
    call_command("track_record")
    assert "no better than all-time counts" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [("--days", "0"), ("--days", "367"), ("--as-of", "1/2/2026"), ("--as-of", "9999-12-31")],
)
def test_bad_options_are_refused(depot, arguments):
    with pytest.raises(CommandError, match=arguments[0]):
        call_command("forecast", *arguments)
