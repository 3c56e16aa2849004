import datetime as dt
import gzip
import io

import pytest
from django.core.management import CommandError, call_command

from depots.models import Depot, Locomotive, Subgroup, Team
from maintenance.records.models import Record
from tests.factories import load_paper_example
from tests.reference import reference_file
from tests.tabular.files import EXAMPLES, xlsx

HEADER = "date,locomotive,team,subgroup,fault"


def stored(depot):
    names = [f"{name}__key" for name in ("locomotive", "component", "team", "subgroup", "content")]
    return sorted(Record.objects.filter(depot=depot).values_list("date", "fault", *names))


@pytest.mark.parametrize("name", ["paper_example.csv", "ledger-gbk.csv", "ledger-merged.xlsx"])
def test_each_ledger_gives_the_papers_records(run_json, depot, name):
    load_paper_example(depot)
    result = run_json("import_records", EXAMPLES / name, "--depot", "New")
    assert (result["added"], result["created"]["team"]) == (60, 4)
    assert stored(Depot.objects.get(name="New")) == stored(depot)
    assert run_json("import_records", EXAMPLES / name, "--depot", "North")["added"] == 0


@pytest.mark.parametrize(
    ("name", "mapping", "options", "records", "faults"),
    [
        (
            "excavators.csv",
            "date=BscStartDate locomotive=Asset team=MajorSystem component=Part "
            "content=OriginalShorttext",
            ["--all-faults"],
            5485,
            5485,
        ),
        ("toronto-2018.xlsx", "team=Line component=Code", ["--all-faults"], 20_737, 20_737),
        (
            "cincinnati.csv.gz",
            "team=location_name component=department_name fault=job_type",
            ["--fault-values", "REPAIR"],
            332_420,
            254_888,
        ),
    ],
)
def test_real_logs(run_json, write, name, mapping, options, records, faults):
    path = reference_file(f"real/{name}")
    if path.suffix == ".gz":
        path = write(gzip.decompress(path.read_bytes()))
    run_json("import_records", path, *options, *(f"--map={pair}" for pair in mapping.split()))
    assert (Record.objects.count(), Record.objects.filter(fault=True).count()) == (records, faults)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-02-30,B,T,S,yes", "“2026-02-30” is not a possible date"),
        ("1926-02-03,B,T,S,yes", "“1926-02-03” is not a possible date"),
        ("2999-01-01,B,T,S,yes", "future"),
        ("2026-09-02,N/A,T,S,yes", "“locomotive”: the cell is empty"),
        ("2026-09-02,B,T,S,maybe", "“maybe” is not marked"),
        ("2026-09-02,B,T,S,S,yes", "more cells than the header"),
        (f"2026-09-02,B,{'T' * 201},S,yes", "longer than 200"),
    ],
)
def test_a_bad_row_stops_everything_unless_skipped(run_json, write, row, cause):
    path = write(HEADER, "2026-09-01,A,,,no", row)
    with pytest.raises(CommandError, match=f"Line 3: .*{cause}"):
        run_json("import_records", path)
    assert not Depot.objects.exists()

    result = run_json("import_records", path, "--skip-bad-rows")
    assert (result["added"], result["skipped"], result["bad_rows"][0]["line"]) == (1, 1, 3)
    assert [str(locomotive) for locomotive in Locomotive.objects.all()] == ["A"]
    assert not Team.objects.exists()


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["date,locomotive", "2026-09-01,A"], [], "--all-faults"),
        (["when,locomotive,fault", "2026-09-01,A,1"], [], "No column was found for “Date”"),
        ([HEADER], [], "no rows"),
        ([HEADER, "01/09/2026,A,,,1"], [], "--date-order"),
        ([HEADER, "2026-09-01,A,,,1"], ["--map", "colour=team"], "no field “colour”"),
        ([HEADER, "2026-09-01,A,,,1"], ["--map", "team=crew"], "no column “crew”"),
        ([HEADER, "2026-09-01,A,,,1"], ["--map", "fault=fault", "--all-faults"], "not both"),
        ([HEADER, "soon,A,,,1"], ["--skip-bad-rows"], "Nothing was stored"),
        ([HEADER + ",hours", "2026-09-01,A,,,1,-2"], [], "between 0 and"),
    ],
)
def test_refusals_name_the_cause(run_json, write, lines, options, message):
    with pytest.raises(CommandError, match=message):
        run_json("import_records", write(*lines), *options)


@pytest.mark.parametrize(("order", "day"), [("dmy", (2026, 9, 1)), ("mdy", (2026, 1, 9))])
def test_date_order(run_json, write, order, day):
    run_json("import_records", write(HEADER, "01/09/2026,A,,,1"), "--date-order", order)
    assert Record.objects.get().date == dt.date(*day)


def test_a_subgroup_belongs_to_its_team(run_json, write):
    path = write(HEADER, *(f"2026-09-01,A,{team},S,1" for team in ["T1", "T2", "", "t1"]))
    assert run_json("import_records", path)["created"]["subgroup"] == Subgroup.objects.count() == 3
    assert all(record.subgroup.team == record.team for record in Record.objects.all())


def test_identifiers_stay_text(run_json, write):
    cells = ["0123", 123, "1234567890123456789", 1234567890123456789]
    rows = [["date", "locomotive", "fault"], *([46266, cell, True] for cell in cells)]
    result = run_json("import_records", write(xlsx({"log": rows})), "--skip-bad-rows")
    assert {str(record.locomotive) for record in Record.objects.all()} == set(map(str, cells))
    assert "has lost digits" in result["bad_rows"][0]["cause"]


def test_a_dry_run_counts_what_the_import_then_stores(run_json):
    dry = run_json("import_records", EXAMPLES / "paper_example.csv", "--dry-run")
    assert not Depot.objects.exists()
    real = run_json("import_records", EXAMPLES / "paper_example.csv")
    assert dry | {"batch": real["batch"], "dry_run": False} == real


def test_the_table_lists_each_row_left_out(db, write):
    out = io.StringIO()
    path = write(HEADER, "2026-09-01,A,,,1", "x,A,,,1", "2026-09-01,A,,,\x1b[2J")
    call_command("import_records", path, "--skip-bad-rows", stdout=out)
    assert "Line 3: " in out.getvalue() and "Line 4: " in out.getvalue()
    assert "\x1b" not in out.getvalue()


def test_gaps_and_unused_columns_are_pointed_out(run_json, write):
    path = write(HEADER + ",colour", "2026-09-01,A,T,,1,5", "2026-09-01,A,,,1,6")
    assert run_json("import_records", path)["notes"] == [
        "Rows with an empty “team”, which show as unassigned: 1.",
        "The gaps in team look like merged cells that were lost. They can be filled down.",
        "These columns are not used: colour.",
    ]
