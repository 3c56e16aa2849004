import pytest

from maintenance import tabular
from maintenance.diagnosis.cells import read_categories, read_numbers
from maintenance.diagnosis.columns import likely_target, survey
from maintenance.tabular import read_table

READINGS = [n * n % 53 for n in range(40)]


def guesses(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return survey(read_table("\n".join(",".join(map(str, row)) for row in rows).encode()))


@pytest.mark.parametrize(
    ("header", "cells", "kind", "why"),
    [
        ("iron", READINGS, "number", ""),
        ("Viscosity index", READINGS, "number", ""),
        ("iron", ["1O.5", *READINGS[1:]], "number", ""),
        ("doors", [2, 3, 4, "more"] * 10, "category", ""),
        ("n", range(40), "ignored", "identifier"),
        ("样品编号", range(1000, 1280, 7), "ignored", "identifier"),
        ("SampleID", range(1000, 1280, 7), "ignored", "identifier"),
        ("bottle", [f"B{n}" for n in range(40)], "ignored", "identifier"),
        ("机车号", [f"DF4B-{n % 12}" for n in range(40)], "ignored", "identifier"),
        ("taken", ["2026-09-01", "2026/9/2"] * 20, "ignored", "date"),
        ("unit", ["ppm"] * 40, "ignored", "constant"),
        ("remark", [""] * 40, "ignored", "empty"),
    ],
)
def test_what_a_column_is_taken_for(header, cells, kind, why):
    guess = guesses(first="ab" * 20, **{header: cells}, last="xy" * 20)[1]
    assert (guess.kind, guess.why) == (kind, why)


def test_the_class_is_found_by_its_header_or_else_comes_last():
    assert likely_target(guesses(故障类型="ab", colour="cd", remark="xx")) == 0
    assert likely_target(guesses(size="ab", colour="cd", remark="xx")) == 1


def test_a_run_of_numbers_is_a_reading_where_there_is_nothing_else():
    assert guesses(years=range(40), state="ab" * 20)[0].kind == "number"


def test_detection_limits_are_numbers():
    assert read_numbers(tabular.Column.of("Pb", ["<0.5", "3", "＞500"])).values.tolist() == [
        0.5,
        3,
        500,
    ]


@pytest.mark.parametrize(
    ("cells", "categories", "codes"),
    [
        (["10", "2", "2.0", " ２"], ("2", "10"), [2, 1, 1, 1]),
        (["1.1", "1.10"], ("1.1", "1.10"), [1, 2]),
        (["Wear", "wear ", "?", "-", ""], ("Wear",), [1, 1, 0, 0, 0]),
        (["+", "-", ""], ("+", "-"), [1, 2, 0]),
    ],
)
def test_spellings_of_categories(cells, categories, codes):
    column = read_categories(tabular.Column.of("c", cells))
    assert (column.categories, column.values.tolist()) == (categories, codes)
