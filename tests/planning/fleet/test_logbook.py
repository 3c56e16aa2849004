import pytest

from depots.access import Access
from depots.catalogue import merge_names
from depots.errors import Refusal
from depots.models import AuditEntry, Level
from maintenance.planning.fleet.logbook import Entry, RowsRefused, remove_entry, save_entries
from tests.planning.fleet.scene import Engine, day, load


@pytest.mark.parametrize(
    ("date", "km", "reason"),
    [
        ("2026-12-01", 559_999, "goes backward from 560,000 km on 2026-11-30"),
        ("2026-12-01", 563_001, "3,001 km a day"),
        ("2026-11-29", 560_001, "more than the later 560,000 km"),
        ("2026-11-29", 530_000, "30,000 km a day"),
        ("2026-09-01", 499_000, "goes backward from 500,000 km on 2026-08-31"),
        ("2026-12-02", 561_000, "in the future"),
        ("0026-12-01", 1, "too long ago"),
        ("2026-12-01", -5, "between 0 and"),
    ],
)
def test_an_impossible_reading_is_stopped_with_its_reason(engine, date, km, reason):
    with pytest.raises(Refusal, match=reason):
        engine.read(date, km)
    assert engine.readings() == [520_000, 560_000]


def test_a_back_dated_reading_fits_between_its_neighbours(engine):
    engine.read("2026-09-02", 506_000)
    assert engine.standing().mileage[1:3] == (560_000, pytest.approx(54_000 / 89))


def test_one_bad_row_saves_none_and_only_it_is_blamed(engine, monkeypatch):
    monkeypatch.setattr("maintenance.planning.fleet.logbook.LOCOMOTIVES_AT_A_TIME", 1)
    other = Engine(engine.depot, "HXD3-0102")
    rows = [Entry(0, engine.pk, day("2026-12-01"), 561_000)] + [
        Entry(place, other.pk, day(f"2026-11-0{place + 1}"), km)
        for place, km in enumerate([406_000, 4_070_000, 408_000], 1)
    ]
    with pytest.raises(RowsRefused) as refusal:
        save_entries(Access.of_command(engine.depot), rows)
    assert list(refusal.value.problems) == [2]
    assert engine.readings() == [520_000, 560_000]


def test_a_correction_moves_the_status_and_is_audited(fleet):
    engine = Engine(fleet, "HXD3-0102")
    assert engine.due("C1").status == "overdue"
    engine.read("2026-11-30", 416_000)
    assert (engine.due("C1").status, engine.due("C1").km_left) == ("ok", 22_000)
    assert AuditEntry.objects.filter(subject__contains="446000 → 416000").exists()


@pytest.mark.parametrize("repair_km", [None, 560_000])
def test_a_correction_reaches_the_repair_that_took_its_km(engine, repair_km):
    engine.repair("C1", "2026-11-30", repair_km)
    assert engine.due("C1").due_km == 630_000
    engine.read("2026-11-30", 550_000)
    assert engine.due("C1").due_km == 620_000


@pytest.mark.parametrize("km", [559_000, 561_000])
def test_a_correction_reaches_a_repair_that_took_its_km_on_a_later_day(engine, km):
    engine.repair("C1", "2026-12-01", 560_000)
    engine.read("2026-11-30", km)
    assert engine.due("C1").due_km == km + 70_000


def test_a_correction_stops_at_the_next_reading(engine):
    engine.read("2026-11-29", 560_000)
    engine.repair("C1", "2026-12-01", 560_000)
    engine.read("2026-11-29", 559_000)
    assert engine.due("C1").due_km == 630_000


def test_a_repair_without_km_takes_them_from_another_of_that_day(engine):
    engine.repair("C1", "2026-11-15", 550_000)
    engine.repair("C2", "2026-11-15")
    engine.repair("C1", "2026-11-30", 560_000)
    assert engine.due("C2").due_km == 680_000


def test_a_repair_with_no_km_at_all_is_unknown(engine):
    engine.repair("C2", "2026-11-15")
    assert [item.due.status for item in engine.standing().items] == ["unknown", "unknown", "ok"]


def test_recording_a_repair_twice_keeps_one_with_its_km(engine):
    assert engine.repair("C1", "2026-12-01", 561_000) == engine.repair("C1", "2026-12-01")
    assert engine.due("C1").due_km == 631_000


def test_lifetime_km_survive_two_meters_and_back_dated_readings(engine):
    engine.swap("2026-11-30", 560_400, 100)
    engine.swap("2026-12-01", 900, 50)
    engine.read("2026-12-01", 250)
    engine.read("2026-11-01", 540_000)
    standing = engine.standing()
    assert (standing.mileage.km, standing.meter_km) == (561_400, 250)
    assert engine.due("C2").km_left == 630_000 - 561_400


def test_correcting_a_replacement_corrects_the_repairs_after_it(fleet):
    engine = Engine(fleet, "HXD3-0104")
    engine.locomotive.readings.all().delete()
    engine.read("2026-10-01", 100_000)
    engine.swap("2026-10-10", 105_000)
    engine.repair("C1", "2026-11-01", 20_000)
    assert engine.due("C1").due_km == 195_000
    engine.swap("2026-10-12", 106_000, correcting=engine.locomotive.meter_changes.get())
    assert engine.due("C1").due_km == 196_000
    with pytest.raises(Refusal, match="this replacement stays"):
        remove_entry(Access.of_command(fleet), engine.locomotive.meter_changes.get())
    assert engine.locomotive.meter_changes.get().old_km == 106_000


@pytest.mark.parametrize(("date", "old_km"), [("2026-12-01", 500_000), ("2026-10-15", 530_000)])
def test_a_replacement_must_fit_the_readings_on_both_sides(engine, date, old_km):
    with pytest.raises(Refusal):
        engine.swap(date, old_km)
    assert not engine.locomotive.meter_changes.exists()


def test_merged_locomotives_share_one_meter_history(engine):
    load(engine.depot, "locomotives", "locomotive,model\nNo. 101,HXD3")
    alias = Engine(engine.depot, "No. 101")
    alias.swap("2026-12-01", 560_500)
    alias.read("2026-12-01", 300)
    merge_names(Access.of_command(engine.depot), alias.locomotive, engine.locomotive)
    assert engine.standing().mileage.km == 560_800


def test_a_merged_level_takes_its_repairs_along(engine):
    old = Level.objects.obtain(engine.depot, "C-1")
    engine.repair("C-1", "2026-11-30", 560_000)
    assert engine.due("C1").status == "overdue"
    merge_names(Access.of_command(engine.depot), old, Level.objects.find(engine.depot, "C1"))
    assert engine.due("C1").due_km == 630_000
