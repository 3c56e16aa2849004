import io

import pytest
from django.core.management import CommandError, call_command

from tests.reference import reference_file

SAMPLES = ["id,iron,colour,defect"] + [
    f"{n},{10 + n % 7 if n % 3 else 80 + n % 9},{'dark' if n % 3 == 1 else 'clear'},{n % 3 + 1}"
    for n in range(60)
]


@pytest.fixture
def write(tmp_path):
    def written(lines, name="table.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def diagnose(run_json, write):
    def run(lines, *options, cases=None):
        more = ["--classify", write(cases, "cases.csv")] if cases else []
        return run_json("diagnose", write(lines), "--target", "defect", *options, *more)

    return run


@pytest.mark.parametrize("method", ["default", "paper"])
def test_learns_tests_and_classifies(diagnose, method):
    cases = ["Colour,IRON", "clear,85", "DARK,12", "clear,12"]
    result = diagnose(SAMPLES, "--method", method, cases=cases)
    assert result["core"] == result["reduct"] == ["iron", "colour"]
    assert result["ignored"] == [{"name": "id", "why": "identifier"}]
    assert result["accuracy"] == 1
    assert result["evaluation"]["baseline"] == pytest.approx(1 / 3)
    assert result["predictions"] == ["1", "2", "3"]
    for case in result["cases"]:
        assert result["rules"][case["rule"] - 1]["then"] == case["label"]
        assert case["flags"] == []


@pytest.mark.parametrize("method", ["default", "paper"])
def test_doubtful_cases_get_a_label_and_a_flag(diagnose, method):
    cases = ["iron,colour", ",dark", "12,green", "lots,dark", "9000,clear"]
    result = diagnose(SAMPLES, "--method", method, cases=cases)
    assert set(result["predictions"]) <= {"1", "2", "3"}
    assert [case["flags"] for case in result["cases"]] == [
        [{"column": "iron", "reason": "missing"}],
        [{"column": "colour", "reason": "unseen"}],
        [{"column": "iron", "reason": "unreadable"}],
        [{"column": "iron", "reason": "out_of_range"}],
    ]


def test_a_public_table_gives_its_known_core(run_json):
    result = run_json("diagnose", reference_file("oracles/id3/hiring.csv"), "--target", "Decision")
    assert result["core"] == ["Experience"]


def test_untidy_rows_are_named(diagnose):
    result = diagnose([*SAMPLES, "60,500,dark,4", "61,510,dark,4", "62,12,dark,", "63,12,dark,3"])
    assert result["unlabelled_rows"] == 1
    assert any("under 5 rows" in warning and "4" in warning for warning in result["warnings"])
    assert {"class": "3", "rows": 1, "lines": ["65"]} in result["conflicts"][0]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_table_of_contradictions_says_that_it_teaches_nothing(diagnose, method):
    result = diagnose(["colour,defect", "a,x", "a,y", "b,x", "b,y"], "--method", method)
    assert (result["dependency"], len(result["rules"])) == (0, 1)
    assert "commonest class" in result["warnings"][0]


@pytest.mark.parametrize(
    ("lines", "cases", "cause"),
    [
        (["iron,defect"], None, "no rows"),
        (["iron,defect", "1,x", "2,x"], None, "only one class, “x”"),
        (["iron,defect", "1,", "2,"], None, "“defect” is empty"),
        (["iron,defect", "1,x", "1,y"], None, "no column to learn from"),
        (["iron,kind", "1,x", "2,y"], None, "no column “defect”"),
        (["iron,defect", *(f"{n % 5},{n / 7}" for n in range(50))], None, "too many"),
        ([*SAMPLES, "60,1O,dark,2"], None, "Line 62: Column “iron”: “1O” is not a number"),
        (SAMPLES, ["colour,size", "dark,1"], "no column “iron”"),
    ],
)
def test_refusals_name_the_cause(diagnose, lines, cases, cause):
    with pytest.raises(CommandError, match=cause):
        diagnose(lines, cases=cases)


def test_guesses_can_be_overridden(diagnose):
    result = diagnose(SAMPLES, "--number", "id", "--category", "iron", "--ignore", "colour")
    assert [(c["name"], c["kind"]) for c in result["columns"]] == [
        ("id", "number"),
        ("iron", "category"),
    ]


def test_a_saved_model_answers_as_it_did_when_new(depot, diagnose, run_json, write):
    cases = ["iron,colour", "85,clear", ",green"]
    fresh = diagnose(SAMPLES, "--save", "Oil", cases=cases)
    assert run_json("diagnose", "--model", "Oil", "--classify", write(cases)) == fresh


def test_the_depots_records_can_be_the_table(paper, run_json):
    result = run_json("diagnose", "--records")
    assert [column["name"] for column in result["columns"]] == ["Component", "Team", "Subgroup"]
    assert {item["name"]: item["rows"] for item in result["classes"]} == {
        "Fault": 36,
        "No fault": 24,
    }


def test_the_readable_output_has_rules_scores_and_answers(write):
    out = io.StringIO()
    path = str(write(SAMPLES))
    call_command("diagnose", path, "--target", "defect", "--classify", path, stdout=out)
    for text in ("Reduct: iron, colour", "iron > 50", "Plain ID3", "Recall", "Diagnosed as"):
        assert text in out.getvalue()
