import pytest
from django.core.management import CommandError

from depots.errors import Refusal
from depots.models import Depot, Level, Locomotive
from maintenance.planning.fleet.importing import KINDS
from maintenance.planning.fleet.models import Rule
from tests.planning.fleet.scene import EXAMPLES, day, load


@pytest.mark.parametrize("kind", KINDS)
def test_importing_again_changes_nothing(fleet, kind):
    assert load(fleet, kind, EXAMPLES / f"{kind}.csv").tally[:2] == (0, 0)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("走行公里(万公里)", "56.1234"),
        ("累计走行（萬公里）", "56.1234"),
        ("万公里", "56.1234"),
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
    outcome = load(engine.depot, "mileage", text, day=day("2026-12-01"))
    assert outcome.tally == (1, 0, 0)
    assert outcome.notes == [
        "Columns left out: driver.",
        "Rows left out because they have no km: 1.",
    ]


RULES = "model,level,rank,km,tolerance_percent,days\nM,new,1,5000,,\n"
MILEAGE = "locomotive,date,km\nHXD3-0101,2026-12-01,561000\n"


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("rules", RULES + "M,b,2,,,", "Line 3: A rule needs a distance"),
        ("rules", RULES + "M,b,2,-4,,", "Line 3: Km"),
        ("rules", RULES + "M,b,2,1e30,,", "Line 3: Km"),
        ("rules", RULES + "M,b,2,5000,0.1,", "Line 3.*ambiguous"),
        ("rules", RULES + "M,b,2,,,1.5", "Line 3.*whole number"),
        ("rules", RULES + "M,NEW,1,6000,,", r"Line 3.*contradicts.*Line 2"),
        ("locomotives", "locomotive,model,route\nA,M,steep", "Line 2.*steep"),
        ("repairs", "locomotive,level,date\nHXD3-0101,C4,2026-11-01", "no rule for “C4”"),
        ("repairs", "locomotive,level,date,km\nHXD3-0101,C1,2026-11-01,5", "goes backward"),
        ("mileage", MILEAGE + "HXD3-0110,2026-12-01,5", r"Line 3 \(HXD3-0110\).*no such"),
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
