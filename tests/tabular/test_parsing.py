from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depots.errors import Refusal
from maintenance.tabular import (
    Column,
    DateOrderNeeded,
    DecimalMarkNeeded,
    parse_dates,
    parse_names,
    parse_numbers,
    read_table,
)


def column(*cells, **options):
    result = Column("x", **options)
    result.append(cells)
    return result


@pytest.mark.parametrize(
    "text",
    [
        *["2026-09-01", "2026/9/1", "2026.9.1", "2026年9月1日", "26年9月1号", "20260901", "26.9.1"],
        *["２０２６－０９－０１", "46266", "46266.99", "1 Sep 2026", "1-Sep-26", "Sept. 1, 2026"],
        *["2026-09-01T23:30:00-08:00", "2026-09-01 00:10:00.5Z", "2026/9/1 下午 5:05"],
        *["2026年9月1日17时05分", "2026年9月1日 星期二", "Tuesday, September 1st, 2026"],
    ],
)
def test_dates_that_need_no_order(text):
    assert parse_dates(column(text)).values.tolist() == [date(2026, 9, 1)]


@pytest.mark.parametrize(
    ("cells", "order"),
    [(["01.09.2026", "13.09.2026"], "dmy"), (["9/1/2026 5:05 PM", "9/13/2026 1:00 AM"], "mdy")],
)
def test_the_whole_column_decides_the_order(cells, order):
    parsed = parse_dates(column(*cells))
    assert (parsed.order, parsed.values[0].item()) == (order, date(2026, 9, 1))


@pytest.mark.parametrize(
    "cells", [["01/09/2026", "02/09/2026"], ["13/09/2026", "09/14/2026"], ["26-09-13"]]
)
def test_an_undecided_order_is_asked_for(cells):
    with pytest.raises(DateOrderNeeded, match=cells[0]):
        parse_dates(column(*cells))
    assert not parse_dates(column(*cells), order="dmy").bad[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-02-30", "not a possible"),
        ("31/31/2026", "not a possible"),
        ("1900-01-01", "not a possible"),
        ("2026-09-02", "future"),
        ("2026", "not a date"),
        ("9月1日", "not a date"),
        ("2026-09", "not a date"),
        ("", "missing"),
    ],
)
def test_bad_dates(text, cause):
    parsed = parse_dates(column("2026-09-01", text), latest=date(2026, 9, 1))
    assert parsed.bad.tolist() == [False, True]
    assert cause in parsed.cause(1)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "", "-2e3"], [1.5, np.nan, -2000]),
        (["1,5", "1.234,5", "1,234"], [1.5, 1234.5, 1.234]),
        (["520,000", "1 234", "N/A", "１２", "−1"], [520_000, 1234, np.nan, 12, -1]),
        (["52万公里", "3 KM"], [520_000, 3]),
    ],
)
def test_numbers(cells, expected):
    parsed = parse_numbers(column(*cells), units={"万公里": 10_000, "km": 1})
    assert not parsed.bad.any()
    np.testing.assert_array_equal(parsed.values, expected)


@pytest.mark.parametrize("text", ["inf", "1e999", "1_0", "1.2.3", "12abc", "1-2"])
def test_bad_numbers(text):
    assert parse_numbers(column("1", text)).bad.tolist() == [False, True]


def test_the_rest_of_the_file_settles_a_doubtful_mark():
    assert parse_numbers(read_table(b"a;b\n1.234;0,5\n").column("a")).values[0] == 1234
    assert parse_numbers(read_table(b"a;b\n1.234;0.5\n").column("a")).values[0] == 1.234
    with pytest.raises(DecimalMarkNeeded):
        parse_numbers(read_table(b"a;b\n1.234;5\n").column("a"))


def test_typed_commas_do_not_change_a_workbooks_number_cells():
    parsed = parse_numbers(column("1.234", "1,5", "2,5", from_text_file=False))
    assert (parsed.values[0], parsed.bad.tolist()) == (1.234, [False, True, True])


def test_names_keep_their_first_spelling():
    parsed = parse_names(column(" Df4b-1", "ＤＦ４Ｂ－１", "N/A", "0123", '="0123"', "'=A1", "a\0"))
    assert parsed.texts() == ["Df4b-1", "Df4b-1", "", "0123", "0123", "=A1", "a"]


def test_an_identifier_that_excel_shortened_is_bad():
    assert parse_names(column("1.23457E+18", "12E3"), identifier=True).bad.tolist() == [True, False]


def test_require_names_the_first_bad_line():
    table = read_table(b"day,km\n2026-09-01,1\n2026-09-02,far\nsoon,3\n")
    with pytest.raises(Refusal, match="Line 3: Column “km”: “far”"):
        table.require(parse_dates(table.column("day")), parse_numbers(table.column("KM")))


@given(st.text("0123456789-/.,: eE年月日SepT²٣", max_size=14))
def test_any_cell_gives_a_value_or_a_cause(text):
    for parsed in parse_dates(column(text), order="dmy"), parse_numbers(column(text)):
        assert len(parsed.values) == 1
        assert not parsed.bad[0] or parsed.cause(0)
