import io
import zipfile
from datetime import date

import openpyxl
import pytest

from depots.errors import Refusal
from maintenance.imports.choices import encoding_name
from maintenance.tabular import Question, guess_columns, header_unit, limits, read_table

from .files import EXAMPLES, ods, saved, xls, xlsx

KNOWN = {"date": ["日期"], "locomotive": ["机车号", "车号"], "team": ["班组"], "km": ["里程"]}


def cells(table):
    return [table.headers, *map(list, zip(*(c.texts() for c in table.columns), strict=True))]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_files_read_alike(delimiter, encoding, line_end):
    clean = (EXAMPLES / "paper_example.csv").read_text("utf-8")
    data = clean.replace(",", delimiter).replace("\n", line_end).encode(encoding)
    assert cells(read_table(data)) == [line.split(",") for line in clean.splitlines()]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *[(word, "gbk") for word in ["柴油机", "台车", "轉向架", "更换轴箱弹簧", "是"]],
        *[(word, "cp1252") for word in ["Kühler", "électrique", "Größe", "won’t", "Ölpumpe"]],
        *[(word, "utf-8") for word in ["台车", "Kühler", "53 ℃, 81 µm", "✅", "Баве", "是"]],
        *[(word, "utf-8") for word in ["Mië Fésâ-Leçvâvô", "Dépôt", "90°C", "DF4B型", "é", "§§ ±"]],
    ],
)
@pytest.mark.parametrize(("before", "after"), [(0, 0), (9000, 0), (5, 200)])
def test_one_word_beyond_ascii_is_read_right_or_asked_about(word, encoding, before, after):
    plain = "2026-09-01,Replace the pump\n"
    text = "date,part\n" + plain * before + f'2026-09-02,"{word}"\n' + plain * after
    try:
        table = read_table(text.encode(encoding))
    except Question as question:
        assert encoding != "utf-8" and word in question.answers[encoding_name(encoding)]
        table = read_table(text.encode(encoding), encoding=encoding_name(encoding))
    assert table.column("part").texts()[before] == word


def test_a_chosen_encoding_that_does_not_fit_is_refused():
    with pytest.raises(Refusal, match="encoding is unclear"):
        read_table(EXAMPLES / "ledger-gbk.csv", encoding="utf_8")


@pytest.mark.parametrize("known", [KNOWN, None])
def test_titles_gaps_and_totals_are_set_aside_and_reported(known):
    table = read_table(
        ",某段台账,,\n,,,\n,日期,车号,班组\n,2026-09-01,1,甲\n \n,日期,车号,班组\n"
        ',2026-09-02,2,"乙\n组"\n,2026-09-03,3,丙\n,合计,3,\n,制表：王,,\n'.encode(),
        known=known,
    )
    assert table.headers == ["日期", "车号", "班组"]
    assert table.lines.tolist() == [4, 7, 9]
    assert [note.split()[1] for note in table.notes] == ["1", "6", "10", "11"]


@pytest.mark.parametrize(
    ("row", "is_data"),
    [
        ("合 计：,,60,35,,", False),
        ("总计,,,共60条,其中故障35条,", False),
        ("台车,小计,,5,,", False),
        ("台车 汇总,,,5,,", False),
        ("Grand Total,,60,,,", False),
        ("Total,2026-09-01,1001,1,,", True),
        ("温度计,2026-09-01,1001,1,,", True),
        ("2026-09-01,1001,合计,1,,", True),
        ("备注：返修,2026-09-01,1001,1,甲,", True),
    ],
)
def test_totals_are_told_from_data(row, is_data):
    assert len(read_table(f"a,b,c,d,e,f\n1,2,3,4,5,6\n{row}\n".encode())) == 1 + is_data


def test_a_number_shown_with_leading_zeros_keeps_them():
    book = openpyxl.Workbook()
    for row in [[], [None, "a", "b"], [None, 123, 123], [None, "7", 5]]:
        book.active.append(row)
    book.active["B3"].number_format = book.active["B4"].number_format = "0000"
    open_document = ods({"s": [["", "a", "b"], ["", (123, "0123"), 123], ["", "7", 5]]})
    for data in (saved(book), open_document):
        assert cells(read_table(data))[1:] == [["0123", "123"], ["7", "5"]]


def test_a_case_that_starts_with_total_is_kept():
    assert len(read_table(b"loss,a,b\ntotal,1,2\npartial,3,4\nTotal oil,,x\n")) == 3


def test_a_header_on_two_rows():
    table = read_table("日期,车号,单位,\n,,班组,里程\n2026-09-01,1,甲,5\n".encode(), known=KNOWN)
    assert cells(table) == [["日期", "车号", "班组", "里程"], ["2026-09-01", "1", "甲", "5"]]


def test_headers_are_unique_and_never_empty():
    assert read_table(b",a,a,b\n0,1,2,3\n1,4,5,6\n").headers == ["#1", "a", "a #3", "b"]


def test_decimal_commas_do_not_pass_for_separators():
    assert cells(read_table(b"a;b\n1,5;2,5\n3,5;4,5\n"))[1] == ["1,5", "2,5"]


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_workbooks_give_typed_text_merged_cells_and_joined_sheets(write):
    data = write(
        {
            "9月": [
                [],
                ["", "台账"],
                ["", "班组", "日期", "车号"],
                ["", "甲", date(2026, 9, 1), 123],
                ["", "", date(2026, 9, 2), "0123"],
                ["", "", date(2026, 9, 3), 1.5],
            ],
            "说明": [["请勿修改"], ["谢谢"]],
            "10月": [["機車號", "日期", "班组"], ["1234567890123456789", "2026/10/1", "乙"]],
        },
        merges=[(3, 4, 1)],
    )
    table = read_table(data, known=KNOWN)
    assert cells(table) == [
        ["班组", "日期", "车号"],
        ["甲", "2026-09-01", "123"],
        ["甲", "2026-09-02", "0123"],
        ["", "2026-09-03", "1.5"],
        ["乙", "2026/10/1", "1234567890123456789"],
    ]
    assert [table.place(0), table.place(3)] == ["Sheet “9月”, line 4", "Sheet “10月”, line 2"]
    assert "“说明” was left out" in table.notes[0]


def test_a_hidden_sheet_is_read_only_when_chosen():
    data = xlsx({"new": [["a", "b"], [1, 2]], "old": [["a", "b"], [3, 4]]}, hidden=["old"])
    assert cells(read_table(data))[1:] == [["1", "2"]]
    assert "hidden" in read_table(data).notes[0]
    assert cells(read_table(data, sheets=["old"]))[1:] == [["3", "4"]]


def test_headers_are_guessed_through_width_script_and_units():
    headers = ["機 車 號", "ＤＡＴＥ*", "里程（萬公里）", "备注"]
    assert guess_columns(headers, KNOWN) == {
        "locomotive": headers[0],
        "date": headers[1],
        "km": headers[2],
    }
    assert header_unit(headers[2]) == "万公里"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b'a,b\n1,2\n3,"open\n5,6\n', "Line 3: A quote is not closed"),
        (b"a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3: The row has more cells"),
        (b"a,b\n1," + b"x " * 20_000, "Line 2: a cell has more than 32,767"),
        (b"a,b\n1," + b"x " * 200_000, "Line 2: a cell has more than 32,767"),
        (b"a," * 3000, "more than 2,000 columns"),
        (b"<html><p>1", "web page"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (bytes(range(256)) * 20, "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("FILE_BYTES", "larger than"), ("UNPACKED_BYTES", "unpacks to"), ("ROWS", "rows")],
)
def test_limits(monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(Refusal, match=cause):
        read_table(EXAMPLES / "ledger-merged.xlsx")


@pytest.mark.parametrize("cell", ["XFD1048576", "BAA900000", "BAA90000"])
def test_a_stray_far_cell_is_refused_before_memory_is_reserved(cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = "x"
    with pytest.raises(Refusal, match=r"columns"):
        read_table(saved(book))


def test_a_zip_of_other_files_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.csv", "a,b")
    with pytest.raises(Refusal, match="not a workbook"):
        read_table(file.getvalue())
