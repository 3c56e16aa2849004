import csv
from datetime import date, timedelta
from pathlib import Path

import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given
from hypothesis import strategies as st

from maintenance.scheduling.due import (
    Limit,
    Mileage,
    Repair,
    Rule,
    add_months,
    assess,
    mileage_of,
    with_usual_pace,
)

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "fleet"
TODAY = date(2026, 12, 1)
C1 = Rule("C1", 1, km=70_000, tolerance_percent=10, months=3)
C2 = Rule("C2", 2, km=130_000, tolerance_percent=10, months=6)


def table(name):
    with (EXAMPLES / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def number(text):
    return int(text) if text else None


def ago(days):
    return TODAY - timedelta(days)


def c1_at(km, daily_km=100):
    return assess([C1], [Repair(1, ago(30), 0)], Mileage(TODAY, km, daily_km), TODAY)[0]


def test_example_fleet_gives_the_stored_answers():
    answers = []
    for locomotive in table("locomotives"):
        name = locomotive["locomotive"]
        rules = {
            row["level"]: Rule(
                row["level"],
                int(row["rank"]),
                number(row["km"]),
                number(row["tolerance_percent"]) or 0,
                number(row["days"]),
                number(row["months"]),
            )
            for row in table("rules")
            if row["model"] == locomotive["model"]
        }
        repairs = [
            Repair(rules[row["level"]].rank, date.fromisoformat(row["date"]), number(row["km"]))
            for row in table("repairs")
            if row["locomotive"] == name
        ]
        readings = [
            (date.fromisoformat(row["date"]), int(row["km"]))
            for row in table("mileage")
            if row["locomotive"] == name
        ]
        for due in assess(rules.values(), repairs, mileage_of(readings, repairs, TODAY), TODAY):
            values = name, due.rule.level, due.status, due.due_km, due.due_date
            answers.append([str(value or "") for value in values])
    assert answers == [list(row.values()) for row in table("due-2026-12-01")]


@pytest.mark.parametrize(
    ("start", "months", "end"),
    [
        ("2026-08-31", 3, "2026-11-30"),
        ("2026-08-31", 6, "2027-02-28"),
        ("2027-08-31", 6, "2028-02-29"),
        ("2028-02-29", 12, "2029-02-28"),
        ("2028-02-29", 48, "2032-02-29"),
        ("2027-02-28", 1, "2027-03-28"),
        ("9999-11-30", 3, "9999-12-31"),
    ],
)
def test_months_clamp_to_the_end_of_the_month(start, months, end):
    assert add_months(date.fromisoformat(start), months).isoformat() == end


@given(st.dates(max_value=date(9000, 1, 1)), st.integers(0, 600))
def test_months_agree_with_dateutil(day, months):
    assert add_months(day, months) == day + relativedelta(months=months)


def test_days_count_the_leap_day():
    assert Rule("annual", 1, days=368).time_limit(date(2027, 9, 5)) == date(2028, 9, 7)


def test_the_earlier_of_days_and_months_binds():
    assert Rule("a", 1, days=30, months=1).time_limit(date(2027, 2, 1)) == date(2027, 3, 1)


@pytest.mark.parametrize(
    ("age", "status"), [(77, "ok"), (78, "soon"), (92, "soon"), (93, "overdue")]
)
def test_time_boundaries(age, status):
    [due] = assess([Rule("periodic", 1, days=92)], [Repair(1, ago(age))], None, TODAY)
    assert (due.status, due.days_left, due.binds) == (status, 92 - age, Limit.TIME)


@pytest.mark.parametrize(
    ("km", "status"), [(62_999, "ok"), (63_000, "soon"), (77_000, "soon"), (77_001, "overdue")]
)
def test_distance_boundaries(km, status):
    assert c1_at(km).status == status


def test_distance_binds_when_it_is_expected_first():
    due = c1_at(56_000, daily_km=1000)
    assert (due.status, due.binds, due.km_left) == ("soon", Limit.DISTANCE, 14_000)
    assert (due.expected_date, due.share_used) == (date(2026, 12, 15), 0.8)


@pytest.mark.parametrize("daily_km", [0, None, 1e-9])
def test_time_binds_for_a_locomotive_that_stands(daily_km):
    due = c1_at(10, daily_km)
    assert (due.binds, due.expected_date) == (Limit.TIME, date(2027, 2, 1))


def test_a_higher_level_resets_the_lower_and_not_the_reverse():
    repairs = [Repair(1, ago(90), 100), Repair(2, ago(60), 200), Repair(1, ago(30), 300)]
    mileage = Mileage(TODAY, 400, 3)
    assert [due.due_km for due in assess([C1, C2], repairs, mileage, TODAY)] == [70_300, 130_200]
    assert assess([C1], repairs, mileage, ago(40))[0].due_km == 70_200


def test_a_baseline_without_km_is_unknown_until_its_time_runs_out():
    mileage = Mileage(TODAY, 5, 1)
    assert assess([C1], [Repair(1, ago(85))], mileage, TODAY)[0].status == "unknown"
    assert assess([C1], [Repair(1, ago(95))], mileage, TODAY)[0].status == "overdue"


def test_daily_km_use_the_90_days_before_the_latest_reading():
    readings = [(ago(101), 0), (ago(10), 95_000), (ago(50), 60_000), (ago(-1), 999_999)]
    assert mileage_of(readings, [Repair(1, ago(100), 50_000)], TODAY) == (
        Mileage(ago(10), 95_000, 500)
    )


def test_a_single_reading_takes_the_models_pace_and_says_so():
    single = mileage_of([(ago(1), 7)], [], TODAY)
    assert with_usual_pace(single, 500) == Mileage(ago(1), 7, 500, assumed=True)
    assert with_usual_pace(Mileage(TODAY, 0, 0), 500).daily_km == 0


@pytest.mark.parametrize(
    ("pause_days", "stored", "today", "limit"),
    [
        (None, ["02-01 03-13"], "03-20", "04-03"),
        (30, ["02-01 03-13"], "03-20", "05-13"),
        (40, ["02-01 03-13"], "03-20", "05-13"),
        (41, ["02-01 03-13"], "03-20", "04-03"),
        (30, ["02-01 12-31"], "03-02", "04-03"),
        (30, ["02-01 12-31"], "03-03", "05-03"),
        (30, ["01-05 01-25", "02-01 02-21"], "03-20", "04-03"),
        (10, ["01-05 01-25", "02-01 02-21"], "03-20", "05-13"),
    ],
)
def test_long_stored_spells_move_the_time_limit(pause_days, stored, today, limit):
    def on(text):
        return date.fromisoformat(f"2026-{text}")

    spells = [tuple(map(on, each.split())) for each in stored]
    rule = Rule("92-day", 1, days=92, pause_days=pause_days)
    [due] = assess([rule], [Repair(1, on("01-01"))], None, on(today), stored=spells)
    assert due.due_date == due.expected_date == on(limit)
    assert due.share_used == pytest.approx(1 - due.days_left / 92)


def test_storage_before_the_last_repair_moves_nothing():
    rule, spell = Rule("A", 1, days=92, pause_days=30), (date(2025, 6, 1), date(2026, 1, 11))
    [due] = assess([rule], [Repair(1, date(2026, 1, 1))], None, date(2026, 3, 1), stored=[spell])
    assert due.due_date == date(2026, 4, 3)
