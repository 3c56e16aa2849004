import datetime as dt
import io

import pytest
from django.core.management import CommandError, call_command

from depots.access import Access
from maintenance.analysis.profiles import Factors, save_profile
from tests.factories import make_record, make_records

NOTHING_LET_IN = [f"--beta={name}=-inf" for name in ("team", "component", "subgroup")]


def summary(result):
    return [("→".join(map(str, p["steps"].values())), p["faults"]) for p in result["paths"]]


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


def test_the_papers_gains_put_team_at_the_root(paper, run_json):
    tree = run_json("tree")
    plain = {"component": 0.030305, "team": 0.047731, "subgroup": 0.195431, "content": 0.970951}
    assert {name: round(tree["gains"][name]["plain"], 6) for name in plain} == plain
    assert tree["gains"]["subgroup"]["adjusted"] == pytest.approx(-1.683732, abs=1e-6)
    assert tree["gains"]["content"]["adjusted"] is None
    assert (tree["split"], tree["records"], tree["faults"]) == ("team", 60, 36)


def test_the_paper_has_five_frequent_paths_of_nine_rules(paper, run_json):
    assert summary(run_json("paths")) == [
        ("柴分解→柴油机→前后端", 8),
        ("台车→转向架→分解组装组", 8),
        ("柴组装→柴油机→底部组", 7),
        ("大电机→牵引电动机→组装组", 6),
        ("柴组装→柴油机→左侧组", 3),
    ]
    rules = run_json("paths", "--threshold", 0)["paths"]
    assert len(rules) == 9
    assert all(sum(c["faults"] for c in rule["contents"]) == rule["faults"] for rule in rules)


@pytest.mark.parametrize("alpha, root", [(0.0392, "subgroup"), (0.0394, "team")])
def test_alpha_changes_the_root_but_not_the_paths(paper, run_json, alpha, root):
    tree = run_json("tree", "--alpha", f"subgroup={alpha}")
    leaves = [node for node in nodes(tree) if node["split"] is None]
    assert tree["split"] == root
    assert sorted(leaf["faults"] for leaf in leaves if leaf["frequent"]) == [3, 6, 7, 8, 8]
    assert sum(leaf["faults"] > 0 for leaf in leaves) == 9
    assert sum(leaf["records"] for leaf in leaves) == 60


def test_letting_content_in_gives_it_the_root_and_a_step(paper, run_json):
    assert run_json("tree", "--beta", "content=0")["split"] == "content"
    steps = run_json("paths", "--beta", "content=0")["paths"][0]["steps"]
    assert list(steps) == ["team", "component", "subgroup", "content"]


@pytest.mark.parametrize(
    "basis, frequencies",
    [
        ("busiest", [1, 0.5, 0.25]),
        ("team", [0.8, 1, 0.2]),
        ("all", [8 / 14, 4 / 14, 2 / 14]),
        ("inspections", [0.5, 1, 1]),
    ],
)
def test_each_basis_divides_by_its_own_total(depot, run_json, basis, frequencies):
    make_records(depot, 8, team="A", component="x")
    make_records(depot, 8, team="A", component="x", fault=False)
    make_records(depot, 2, team="A", component="y")
    make_records(depot, 4, team="B", component="x")
    paths = run_json("paths", "--basis", basis, "--threshold", 0)["paths"]
    assert [path["frequency"] for path in paths] == pytest.approx(frequencies)


@pytest.mark.parametrize("threshold, kept", [("0.07", 2), ("0.0700000000000000001", 1)])
def test_the_threshold_is_compared_exactly(depot, run_json, threshold, kept):
    # In floating point, 0.07 × 100 is more than 7.
    make_records(depot, 100, team="A")
    make_records(depot, 7, team="B")
    assert len(run_json("paths", "--threshold", threshold)["paths"]) == kept


def test_equal_faults_rank_by_rate_then_name(depot, run_json):
    for team in ("C", "A", "B"):
        make_record(depot, team=team)
    make_record(depot, team="A", fault=False)
    assert [path["steps"]["team"] for path in run_json("paths")["paths"]] == ["B", "C", "A"]


def test_date_ranges_include_both_ends(depot, run_json):
    for day in (1, 2, 3, 4):
        make_record(depot, date=dt.date(2026, 9, day))
    result = run_json("paths", "--from", "2026-09-02", "--to", "2026-09-03")
    assert (result["records"], result["paths"][0]["contents"]) == (
        2,
        [{"content": None, "faults": 2}],
    )
    assert result["paths"][0]["steps"] == {"team": None, "component": None, "subgroup": None}


def test_faults_only_follow_the_workflow_order(depot, run_json):
    make_record(depot, team="A", component="x", subgroup="1")
    make_record(depot, team="B", component="y", subgroup="1")
    splits = [node["split"] for node in nodes(run_json("tree"))]
    assert splits[:4] == ["team", "component", "subgroup", None]


def test_every_attribute_excluded_leaves_one_path(paper, run_json):
    assert summary(run_json("paths", *NOTHING_LET_IN)) == [("", 36)]
    tree = run_json("tree", *NOTHING_LET_IN)
    assert (tree["split"], tree["children"], tree["frequent"]) == (None, [], True)


def test_an_empty_installation_gives_empty_answers(run_json):
    assert run_json("paths") == {"records": 0, "faults": 0, "paths": []}
    assert run_json("tree")["records"] == 0


def test_options_override_single_values_of_the_active_profile(paper, run_json):
    save_profile(Access.of_command(paper), Factors().overridden(alpha={"subgroup": 0}))
    assert run_json("tree", "--alpha", "team=0")["split"] == "subgroup"


def test_several_depots_need_naming(paper, other_depot, run_json):
    with pytest.raises(CommandError, match="North, South"):
        run_json("paths")
    assert run_json("paths", "--depot", "south")["records"] == 0


@pytest.mark.parametrize(
    "option, cause",
    [
        ("--alpha=subgroup=1.5", "less than or equal to 1"),
        ("--alpha=subgroup=nan", "Enter a number"),
        ("--alpha=colour=1", "team, component"),
        ("--beta=team=inf", "Enter a number"),
        ("--threshold=-0.1", "greater than or equal to 0"),
        ("--threshold=NaN", "Enter a number"),
        ("--from=2026-13-01", "not a date"),
    ],
)
def test_bad_options_are_refused_with_the_cause(paper, run_json, option, cause):
    with pytest.raises(CommandError, match=cause):
        run_json("tree", option)


@pytest.mark.parametrize("command", ["tree", "paths"])
def test_the_default_output_is_readable(paper, command):
    out = io.StringIO()
    call_command(command, stdout=out)
    assert "36 faults in 60" in out.getvalue()
    assert "前后端" in out.getvalue()
