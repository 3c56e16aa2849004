import pytest
from django.core.management import CommandError

from depots.errors import Refusal
from depots.models import Depot, Level, Locomotive
from maintenance.planning.fleet.models import Rule
from tests.planning.fleet.scene import EXAMPLES, TABLES, Engine, day, load


@pytest.mark.parametrize("kind", TABLES)
def test_importing_again_changes_nothing(fleet, kind):
    assert load(fleet, kind, EXAMPLES / f"{kind}.csv").tally[:2] == (0, 0)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("走行公里(万公里)", "56.1234"),
        ("累计走行（萬公里）", "56.1234"),
        ("万公里", "56.1234"),
        ("里程/万km", "56.1234"),
        ("走行公里/10^4 km", "56.1234"),
        ("里程(万公里)", "56.1234万公里"),
        ("里程(万公里)", "561234 km"),
        ("里程", "56.1234万"),
        ("km (10,000)", "56.1234"),
        ("里程(千米)", "561234"),
        ("里程(千公里)", "561.234"),
        ("Odometer (miles)", "348734.6"),
        ("km", "561,234"),
    ],
)
def test_units(engine, header, cell):
    load(
        engine.depot,
        "mileage",
        f'车号,日期,"{header}"\nhxd3-0101,2026年12月1日,"{cell}"'.encode("gbk"),
        encoding="gb18030",
    )
    assert engine.readings()[-1] == 561_234


def test_chinese_rules_and_locomotives(depot):
    load(
        depot,
        "rules",
        "车型,修程,等级,里程(万公里),允差,时间(月),时间(天)\nDF4,小修,2,5,±20%,6个月,0",
    )
    load(depot, "locomotives", "机车号,车型,车况,线路\n0123,DF4,差,一般")
    rule, locomotive = Rule.objects.get(), Locomotive.objects.get()
    assert (rule.km, rule.tolerance_percent, rule.months, rule.days) == (50_000, 20, 6, None)
    assert (locomotive.name, locomotive.condition, locomotive.route) == ("0123", "poor", "medium")


def test_a_changed_rule_keeps_what_the_file_does_not_mention(engine):
    assert load(engine.depot, "rules", "model,level,rank,months\nHXD3,C1,1,4").tally == (0, 1, 0)
    assert (engine.due("C1").due_date, engine.due("C1").due_km) == (day("2026-12-31"), 570_000)


def test_rows_without_km_and_unused_columns_are_reported(engine):
    text = "locomotive,km,driver\nHXD3-0101,561000,A\nHXD3-0102,,B"
    outcome = load(engine.depot, "mileage", text, date="2026-12-01")
    assert outcome.tally == (1, 0, 0)
    assert outcome.notes == [
        "Rows left out because they have no km: 1.",
        "These columns are not used: driver.",
    ]


RULES = "model,level,rank,km,tolerance_percent,days\nM,new,1,5000,,\n"
MILEAGE = "locomotive,date,km\nHXD3-0101,2026-12-01,561000\n"


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("rules", RULES + "M,b,2,,,", "Line 3: A rule needs a distance"),
        ("rules", RULES + "M,b,2,-4,,", "Line 3: Distance"),
        ("rules", RULES + "M,b,2,1e30,,", "Line 3: Distance"),
        ("rules", RULES + "M,b,2,5000,0.1,", "Line 3.*ambiguous"),
        ("rules", RULES + "M,b,2,,,1.5", "Line 3.*whole number"),
        ("rules", RULES + "M,NEW,1,6000,,", r"Line 3.*contradicts.*Line 2"),
        ("locomotives", "locomotive,model,route\nA,M,steep", "Line 2.*steep"),
        ("repairs", "locomotive,level,date\nHXD3-0101,C4,2026-11-01", "no rule for “C4”"),
        ("repairs", "locomotive,level,date,km\nHXD3-0101,C1,2026-11-01,5", "goes backward"),
        ("mileage", MILEAGE + "HXD3-0110,2026-12-01,5", "Line 3: HXD3-0110.*no such"),
        ("mileage", MILEAGE + "HXD3-0101,2026-12-01,561001", "Line 3.*given twice"),
        ("mileage", MILEAGE + "HXD3-0102,2026-02-30,5", "Line 3.*date"),
        ("mileage", MILEAGE + "HXD3-0102,2026-12-01,many", "Line 3.*not a number"),
        ("mileage", "locomotive,date,km\nES44-7001,2026-12-01,56.1", "万公里"),
        ("mileage", "locomotive,km\nHXD3-0101,561000", "No column.*Date"),
    ],
)
def test_a_bad_table_is_refused_whole(engine, kind, text, reason):
    with pytest.raises(Refusal, match=reason):
        load(engine.depot, kind, text)
    assert engine.readings() == [520_000, 560_000]
    assert (Rule.objects.count(), Level.objects.count(), Locomotive.objects.count()) == (5, 5, 5)


def test_a_refused_first_import_leaves_no_depot(run_json, tmp_path):
    (file := tmp_path / "rules.csv").write_text(RULES + "M,b,2,,,")
    with pytest.raises(CommandError, match="Line 3"):
        run_json("import_fleet", "rules", file)
    assert not Depot.objects.exists()


def test_the_command_takes_a_mapping_and_a_date_order(engine, run_json, tmp_path):
    (file := tmp_path / "km.csv").write_text("a,b,c\nHXD3-0101,01/12/2026,561000")
    pairs = ["--map=locomotive=a", "--map=date=b", "--map=km=c"]
    with pytest.raises(CommandError, match="01/12/2026"):
        run_json("import_fleet", "mileage", file, *pairs)
    assert run_json("import_fleet", "mileage", file, *pairs, "--date-order=dmy")["added"] == 1


@pytest.mark.parametrize("header", ["km (2026-10-31)", "里程(2026.10.4)", "km (31/10/1000)"])
def test_a_date_in_a_header_is_no_unit(fleet, header):
    load(fleet, "mileage", f"locomotive,date,{header}\nES44-7001,2026-10-31,5000")
    assert Engine(fleet, "ES44-7001").readings() == [5000]


@pytest.mark.parametrize(
    ("header", "cells", "limits"),
    [
        (
            "时间周期",
            ["92天", "3个月", "1.5年", "/"],
            [(92, None), (None, 3), (None, 18), (None, None)],
        ),
        ("Time", ["92 days", "2 Years"], [(92, None), (None, 24)]),
        ("周期（年）", ["0.5", "6", "3个月"], [(None, 6), (None, 72), (None, 3)]),
        ("days,years", ["92,", "0,2"], [(92, None), (None, 24)]),
        ("months,years", ["3,", ",2"], [(None, 3), (None, 24)]),
    ],
)
def test_a_rules_time_in_any_unit(depot, header, cells, limits):
    rows = [f"M,C{rank},{rank},7,{cell}" for rank, cell in enumerate(cells)]
    load(depot, "rules", "\n".join([f"车型,修程,等级,周期(万公里),{header}", *rows]))
    assert list(Rule.objects.values_list("km", "days", "months")) == [(70_000, *t) for t in limits]


@pytest.mark.parametrize(
    ("header", "cells", "reason"),
    [
        ("时间周期", "3", "unit is missing"),
        ("months,years", "many,2", "many"),
        ("里程", "7", "Add its unit"),
        ("走行公里", "7", "Add its unit"),
        ("里程(万公里),允差(万公里)", "7,1", "in percent"),
    ],
)
def test_a_rule_in_an_unclear_unit_is_refused(depot, header, cells, reason):
    with pytest.raises(Refusal, match=reason):
        load(depot, "rules", f"车型,修程,等级,{header}\nM,C1,1,{cells}")


def test_a_rosters_lines_and_states_are_no_grades(depot):
    outcome = load(depot, "locomotives", "车号,车型,状态,交路\n0123,DF4,运用,京沪线")
    assert (outcome.tally[0], outcome.notes) == (1, ["These columns are not used: 状态, 交路."])


def test_rules_that_come_last_name_the_repairs_that_they_miss(depot):
    load(depot, "repairs", "locomotive,level,date\nA,C1,2024-01-01\nA,C4,2024-02-01")
    load(depot, "locomotives", "locomotive,model\nA,M")
    (note,) = load(depot, "rules", "model,level,rank,days\nM,C1,1,92").notes
    assert note.endswith("reset nothing: M C4.")


@pytest.mark.parametrize(
    ("title", "header", "cell"),
    [
        ("填报单位：北段 单位：万公里", "走行公里", "56"),
        ("单位：万公里", "里程(km)", "560000"),
        ("50万公里以上机车", "里程", "560000"),
    ],
)
def test_a_unit_stated_above_the_table(engine, title, header, cell):
    load(engine.depot, "mileage", f"{title},,\n机车号,日期,{header}\nHXD3-0101,2026-12-01,{cell}")
    assert engine.readings() == [520_000, 560_000, 560_000]
