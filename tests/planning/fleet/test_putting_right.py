"""Undoing and correcting the fleet's imports."""

from itertools import permutations

import pytest
from django.core.management import CommandError

from depots.access import Access
from depots.models import Component, Level, Locomotive, LocomotiveModel, Reading, Team
from maintenance.imports.models import Batch
from maintenance.imports.undo import undo_batch
from maintenance.planning.fleet.models import CompletedRepair, Rule
from maintenance.tabular import Question
from tests.planning.fleet.scene import EXAMPLES, TABLES, Engine, load
from tests.tabular.files import xlsx

REPAIRS = "locomotive,level,date,km\n"


def undo(depot, batch):
    undo_batch(Access.of_command(depot), batch)
    return [each["text"] for each in batch.kept]


def test_undoing_all_four_tables_leaves_nothing(fleet):
    assert [undo(fleet, batch) for batch in Batch.objects.all()] == [[]] * 4
    for model in (Rule, Reading, CompletedRepair, Locomotive, Level, LocomotiveModel):
        assert not model.objects.exists(), model


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(
    ("kind", "text", "read"),
    [
        ("mileage", "locomotive,date,km\nA,2026-10-01,{}", lambda: Reading.objects),
        ("rules", "model,level,rank,km\nM,C1,1,{}", lambda: Rule.objects),
    ],
    ids=["mileage", "rules"],
)
def test_a_value_is_that_of_the_last_standing_import(depot, kind, text, read, order):
    values = [10_000, 11_000, 11_000]
    batches = [load(depot, kind, text.format(km) + "\n" * at).batch for at, km in enumerate(values)]
    standing = dict(enumerate(values))
    for at in order:
        undo(depot, batches[at])
        del standing[at]
        assert list(read().values_list("km", flat=True)) == list(standing.values())[-1:]


def test_what_people_have_changed_or_built_on_stays_and_is_named(engine):
    depot = engine.depot
    engine.read("2026-11-30", 559_000)
    assert undo(depot, Batch.objects.get(kind="mileage")) == [
        "HXD3-0101 2026-11-30 has been changed since."
    ]
    assert Reading.objects.get().km == 559_000
    first, second = Rule.objects.all()[:2]
    first.checklist.create(
        component=Component.objects.obtain(depot, "x"), team=Team.objects.obtain(depot, "y")
    )
    Rule.objects.filter(pk=second.pk).update(km=1234)
    kept = undo(depot, Batch.objects.get(kind="rules"))
    assert kept == [f"{second} has been changed since.", f"{first} is in use."]
    assert Rule.objects.count() == 2


def test_changes_are_listed_by_name_and_every_bad_row_with_its_cause(engine, run_json, tmp_path):
    rows = ["HXD3-0101,2026-11-30,559000", "X,2026-11-30,50000", "HXD3-0102,2026-12-01,9999", "X,,"]
    (path := tmp_path / "km.csv").write_text("\n".join(["locomotive,date,km", *rows]))
    result = run_json("import_fleet", "mileage", path, "--skip-bad-rows", "--dry-run")
    ((change,), bad) = result["changes"], result["bad_rows"]
    assert (change["subject"], change["fields"][0]["stored"]) == ("HXD3-0101 2026-11-30", "560000")
    assert [(row["line"], "backward" in row["cause"]) for row in bad] == [(3, False), (4, True)]
    assert (result["changed"], result["batch"], engine.readings()[-1]) == (1, None, 560_000)


@pytest.mark.parametrize("wrong", ["A,C1,2026-11-01,", "A,C1,2026-01-21,", "A,C2,2026-01-11,"])
def test_a_corrected_file_of_past_repairs_replaces_the_wrong_one(depot, clock, wrong):
    clock("2026-12-01T12:00+00:00")
    load(depot, "rules", "model,level,rank,days\nM,C1,1,90\nM,C2,2,400")
    load(depot, "locomotives", "locomotive,model\nA,M\nB,M")
    load(depot, "repairs", f"{REPAIRS}{wrong}\nB,C1,2026-10-01,")
    corrected = f"{REPAIRS}A,C1,2026-01-11,\nB,C1,2026-10-01,"
    with pytest.raises(Question, match=f"Line 2: {wrong[:15].replace(',', ' ')}"):
        load(depot, "repairs", corrected)
    assert load(depot, "repairs", corrected, changes="keep").batch.unconfirmed == 1
    batch = load(depot, "repairs", corrected + "\n", changes="update").batch
    assert (Engine(depot, "A").due("C1").status, CompletedRepair.objects.count()) == ("overdue", 2)
    undo(depot, batch)
    assert str(CompletedRepair.objects.get(locomotive__name="A")) == wrong[:15].replace(",", " ")


def test_the_next_repair_and_older_history_are_no_corrections(depot):
    load(depot, "rules", "model,level,rank,days\nM,C1,1,90")
    load(depot, "repairs", f"{REPAIRS}A,C1,2026-05-01,\nB,C1,2026-05-01,")
    assert load(depot, "repairs", f"{REPAIRS}A,C1,2026-08-01,\nB,C1,2026-05-01,").tally == (1, 0, 1)
    assert load(depot, "repairs", f"{REPAIRS}A,C1,2026-02-01,").tally == (1, 0, 0)


def test_a_workbook_with_a_sheet_for_each_table(depot):
    def rows(name):
        return [line.split(",") for line in (EXAMPLES / f"{name}.csv").read_text().splitlines()]

    book = xlsx({f"Sheet{at}": rows(name) for at, name in enumerate(TABLES)})
    assert [load(depot, name, book).tally[0] for name in TABLES] == [
        len(rows(n)) - 1 for n in TABLES
    ]


def test_the_command_takes_the_same_reading_options(engine, run_json, tmp_path):
    (path := tmp_path / "km.csv").write_bytes(
        "车号,日期,里程\nHXD3-0101,26.10.20,530000".encode("gbk")
    )
    with pytest.raises(CommandError, match="--date-order ymd"):
        run_json("import_fleet", "mileage", path, "--encoding", "gbk")
    result = run_json("import_fleet", "mileage", path, "--encoding", "gbk", "--date-order", "ymd")
    assert engine.readings() == [520_000, 530_000, 560_000]
    assert run_json("import_fleet", "mileage", path, "--date-order", "ymd")["unchanged"] == 1
    run_json("undo_import", result["batch"])
    assert engine.readings() == [520_000, 560_000]


@pytest.mark.parametrize(
    ("header", "cell"), [("时间周期", "6周"), ("weeks", 6), ("周期（周）", 6), ("days", "6 weeks")]
)
def test_a_period_in_weeks(depot, header, cell):
    load(depot, "rules", f"车型,修程,等级,{header}\nM,C1,1,{cell}")
    assert Rule.objects.get().days == 42


def test_model_and_number_identify_a_locomotive_in_each_table(depot):
    load(depot, "locomotives", "车型,车号\nDF4B,0123")
    load(depot, "locomotives", "车型,车号\nHXD3,0123")
    load(
        depot,
        "mileage",
        "车型,车号,日期,里程\nDF4B,0123,2026-10-01,50000\nHXD3,0123,2026-10-01,70000",
    )
    load(depot, "mileage", "车号,日期,里程\nDF4B 0123,2026-10-02,50400")
    assert [Engine(depot, name).readings() for name in ("0123", "HXD3-0123")] == [
        [50_000, 50_400],
        [70_000],
    ]
