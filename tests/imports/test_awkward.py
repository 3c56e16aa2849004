"""Files as depots really keep them: each is read right, or asked about."""

import datetime as dt
import io

import openpyxl
import pytest
import xlwt
from django.core.management import CommandError
from django.db.models import Sum

from depots.models import Component, Level, Locomotive, LocomotiveModel, Reading
from maintenance.records.models import Record
from tests.planning.fleet.scene import load
from tests.reference import reference_file
from tests.tabular.files import ods, saved, xls, xlsx

HEADER = ["日期", "机车号", "班组", "部件", "故障状态", "工时"]
ROWS = [
    ["2026-09-01", "DF4B-0123", "柴组装", "柴油机", "有故障", 1.5],
    ["2026-09-01", "DF4B-0123", "柴组装", "增压器", "有故障", 2],
    ["2026-09-14", "HXD3-0123", "台车", "转向架", "无故障", 0.75],
]
CLEAN = [
    (day, unit, team, part, fault == "有故障", hours)
    for day, unit, team, part, fault, hours in ROWS
]


def stored():
    fields = ("date", "locomotive__name", "team__name", "component__name", "fault", "hours")
    return [(str(day), *rest) for day, *rest in Record.objects.order_by("pk").values_list(*fields)]


def having(column, *cells, header=None):
    """The clean rows, with other cells in one column."""
    at = HEADER.index(column)
    table = [[*HEADER], *map(list, ROWS)]
    for row, cell in zip(table, [header or column, *cells], strict=True):
        row[at] = cell
    return table


def text(rows, delimiter=","):
    return "\n".join(delimiter.join(map(str, row)) for row in rows).encode()


def book(rows, **more):
    return xlsx({"log": rows}, **more)


def html(rows):
    cells = ("".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<html><h1>2026年台账</h1><table><tr>{'<tr>'.join(cells)}</table>".encode()


def formatted(code, *codes):
    workbook = openpyxl.load_workbook(io.BytesIO(book(having("机车号", 123, 123, 123))))
    for line, each in enumerate([code, code, *codes], start=2):
        workbook.active.cell(line, 2).number_format = each
    return saved(workbook)


def formatted_xls():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("log", cell_overwrite_ok=True)
    for y, row in enumerate([HEADER, *ROWS]):
        for x, cell in enumerate(row):
            sheet.write(y, x, cell)
        if y:
            sheet.write(y, 1, 123, xlwt.easyxf(num_format_str=f'"{row[1][:5]}"0000'))
    return saved(workbook)


XML_SHEET = """<?xml version="1.0"?><Workbook
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="log"><Table>{}</Table></Worksheet></Workbook>"""


def xml_sheet(rows):
    cells = ("".join(f"<Cell><Data>{cell}</Data></Cell>" for cell in row) for row in rows)
    return XML_SHEET.format("".join(f"<Row>{row}</Row>" for row in cells)).encode()


READ_AS_CLEAN = {
    "model and number": text(
        [["车型", *HEADER], *([row[1][:4], row[0], "0123", *row[2:]] for row in ROWS)]
    ),
    "quoted format": formatted('"DF4B-"0000', '"HXD3-"0000'),
    "escaped format": formatted(r"\D\F\4\B\-0000;@", r"[$-804]\H\X\D\3\-0###"),
    "format in xls": formatted_xls(),
    "format in ods": ods({"s": having("机车号", *((123, row[1]) for row in ROWS))}),
    "ditto": text(having("班组", "柴组装", " 〃", "台车")),
    "ditto in dates": book(having("日期", dt.date(2026, 9, 1), "同上", "2026-09-14")),
    "numbered rows": text(
        [["No.", *HEADER], *([n, *row] for n, row in enumerate(ROWS)), [3, *[""] * 5, "0.00"], [4]]
    ),
    "year in title": book([["2026年9月"], *having("日期", "9月1日", "1日", "9月14日")]),
    "year in English": text([["Sep 2026"], *having("日期", "9/1", "9-1", "9/14")]),
    "year in sheet name": xlsx({"2026.9": having("日期", "1 Sep", "Sep 1", "9月14号")}),
    "year in heading": html(having("日期", "9月1日", "9月1日", "9月14日")),
    "minutes": text(having("工时", 90, 120, 45, header="Labour hours (min)")),
    "minutes in title": text([["单位：分钟"], *having("工时", 90, 120, 45)]),
    "clock": book(having("工时", dt.time(1, 30), dt.timedelta(hours=2), "45 min")),
    "hours and minutes": text(having("工时", "1小时30分", "2h", "0:45")),
    "web page": html([HEADER, *ROWS]),
    "xml spreadsheet": xml_sheet([HEADER, *ROWS]),
    "signature": text([HEADER, *ROWS, ["车间主任：", "", "", "Checked by:"]]),
}


@pytest.mark.parametrize("name", READ_AS_CLEAN)
def test_read_as_the_clean_file(run_json, write, name):
    path = write(READ_AS_CLEAN[name])
    run_json("import_records", path)
    assert stored() == CLEAN
    assert run_json("import_records", write(text([HEADER, *ROWS])))["added"] == 0


@pytest.mark.parametrize(
    ("data", "answer"),
    [
        (
            book(having("日期", *[dt.date(2026, 1, 9)] * 2, "14/09/2026")),
            ["--swapped-dates", "yes"],
        ),
        (text(having("日期", "2026/1/9", "46031", "14.09.2026")), ["--swapped-dates", "yes"]),
        (text(having("日期", "2026-09-01", "2026-09-01", "9/14/2026")), ["--swapped-dates", "no"]),
        (text(having("日期", "9月1日", "9月1日", "9月14日")), ["--year", "2026"]),
        (text(having("日期", "26.09.01", "26.09.01", "26.09.14")), ["--date-order", "ymd"]),
        (text(having("故障状态", "√", "√", "×")), ["--fault-values", "√"]),
        (text(having("故障状态", "有", "有", "")), ["--blank-fault", "no"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_question_names_the_option_that_answers_it(run_json, write, data, answer):
    with pytest.raises(CommandError, match=answer[0]):
        run_json("import_records", write(data))
    run_json("import_records", write(data), *answer)
    assert stored() == CLEAN


def test_januarys_sheet_may_begin_in_december(run_json, write):
    run_json(
        "import_records", write(xlsx({"2026年1月": having("日期", "12月31日", "1月2日", "3日")}))
    )
    assert [row[0] for row in stored()] == ["2025-12-31", "2026-01-02", "2026-01-03"]


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_a_merged_amount_counts_once(run_json, write, save):
    run_json("import_records", write(save({"log": having("工时", 3.5, "", 1)}, merges=[(1, 2, 5)])))
    assert [row[-1] for row in stored()] == [3.5, None, 1]


def test_a_record_merged_over_two_rows_is_one(run_json, write):
    data = book([HEADER, ROWS[0], [], ROWS[2]], merges=[(1, 2, column) for column in range(6)])
    assert run_json("import_records", write(data))["added"] == 2


def test_a_web_pages_merges_and_zeros(run_json, write):
    page = (
        "<table><tr><th>date<th>locomotive<th>fault<th>cost"
        "<tr><td rowspan=2>2026-09-01<td>0123<td>yes<td rowspan=2>¥1,200.50"
        "<tr><td><b>0124</b>&nbsp;<td>no</table>"
    )
    run_json("import_records", write(page))
    assert [row[:2] for row in stored()] == [("2026-09-01", "0123"), ("2026-09-01", "0124")]
    assert Record.objects.aggregate(all=Sum("cost"))["all"] == 1200.5


def test_lost_merges_are_filled_down_only_when_asked(run_json, write):
    path = write(text(having("班组", "柴组装", "", "台车")))
    assert "merged cells" in " ".join(run_json("import_records", path, "--dry-run")["notes"])
    run_json("import_records", path, "--fill-down", "班组")
    assert stored() == CLEAN


@pytest.mark.parametrize(
    ("cells", "good", "bad_lines"),
    [
        (['"停机"灯', '2" 管', '"a,b"'], ['"停机"灯', '2" 管', "a,b"], []),
        (['"泵', "阀", "管"], ["阀", "管"], [2]),
        (['"泵', "阀", '管 2"'], ["阀", '管 2"'], [2]),
        (['"泵\n壳"', '"阀', "管"], ["泵 壳", "管"], [4]),
    ],
)
def test_a_stray_quote_spoils_at_most_its_own_line(run_json, write, cells, good, bad_lines):
    result = run_json("import_records", write(text(having("部件", *cells))), "--skip-bad-rows")
    assert [row[3] for row in stored()] == good
    assert [row["line"] for row in result["bad_rows"]] == bad_lines


def test_quoted_lines_across_the_end_of_a_block(run_json, write):
    rows = [f'2026-09-01,L{n},yes,"a\nb\nc"' for n in range(700)]
    assert run_json("import_records", write("date,locomotive,fault,part", *rows))["added"] == 700
    assert Component.objects.get().name == "a b c"


def test_a_damaged_character_spoils_only_its_line_once_the_encoding_is_given(run_json, write):
    lines = [f"2026-09-01,L{n},增压器,yes\n".encode("gbk") for n in range(9)]
    lines[6] = lines[6].replace(b"\xf7", b"")
    path = write(b"date,locomotive,part,fault\n" + b"".join(lines))
    with pytest.raises(CommandError, match=r"--encoding gb18030.*增压器"):
        run_json("import_records", path, "--skip-bad-rows")
    result = run_json("import_records", path, "--skip-bad-rows", "--encoding", "GBK")
    assert (result["added"], [row["line"] for row in result["bad_rows"]]) == (8, [8])


def test_cells_that_only_stand_for_a_value_are_bad(run_json, write):
    workbook = openpyxl.load_workbook(io.BytesIO(book(having("班组", "同上", "=A1", "#CALC!"))))
    workbook.active.append([*ROWS[0][:5], 10**12])
    workbook.active.append(ROWS[0])
    workbook.active["F5"].number_format = "[h]:mm"
    workbook.active.row_dimensions[6].hidden = True
    result = run_json("import_records", write(saved(workbook)), "--skip-bad-rows")
    causes = ["no cell above", "formula has no result", "formula's error", "too large"]
    assert [w in row["cause"] for w, row in zip(causes, result["bad_rows"], strict=True)] == [
        True
    ] * 4
    assert "Hidden rows, which were read like the others: 1." in result["notes"]


def test_data_is_not_taken_for_the_header_and_another_line_can_be_chosen(run_json, write):
    path = write(
        "a,b,c,d", "2026-09-01,1,泵,正常", "2026-09-02,2,机车,故障", "2026-09-03,3,阀,正常"
    )
    pairs = ["--map=date=a", "--map=locomotive=b", "--map=fault=d"]
    with pytest.raises(CommandError, match="Choose one of: a, b, c, d"):
        run_json("import_records", path)
    assert run_json("import_records", path, *pairs)["added"] == 3
    path = write("date,locomotive,fault", "a,b,d", "2026-09-04,1,yes")
    assert run_json("import_records", path, *pairs, "--header-line=2")["added"] == 1


def test_a_ledgers_three_texts_classes_worker_and_cost_are_kept(run_json, write):
    path = write(
        "日期,机车号,故障现象,原因分析,处理方法,修程,施修人,费用(万元),故障状态",
        "2026-09-01,A,渗油,油封老化,更换油封,临修,甲,0.12,有",
        "2026-09-02,A,异响,,,C1,,,有",
    )
    run_json("import_records", path)
    first, second = Record.objects.order_by("pk")
    texts = [str(each) for each in (first.symptom, first.cause, first.content, second.level)]
    assert texts == ["渗油", "油封老化", "更换油封", "C1"]
    assert (first.work_class, first.level, first.worker, first.cost) == (
        "unplanned",
        None,
        "甲",
        1200,
    )
    assert Level.objects.count() == 1
    contents = run_json("paths")["paths"][0]["contents"]
    assert {each["content"] for each in contents} == {"更换油封", "异响"}


def test_an_unreadable_cost_spoils_its_row_only_if_its_column_was_asked_for(run_json, write):
    path = write("date,loco,fault,cost", "2026-09-01,A,yes,5", "2026-09-01,B,yes,warranty")
    with pytest.raises(CommandError, match=r"Line 3.*warranty"):
        run_json("import_records", path, "--map=cost=cost")
    assert "Line 3 is imported without this value" in run_json("import_records", path)["notes"][0]
    assert list(Record.objects.order_by("pk").values_list("cost", flat=True)) == [5, None]


def test_a_column_called_class_is_taken_only_if_it_holds_classes(run_json, write):
    result = run_json("import_records", write("date,loco,fault,class", "2026-09-01,A,yes,66"))
    assert "class" not in result["columns"]


def test_spellings_are_one_locomotive_only_after_a_known_model(run_json, write, depot):
    path = write(text(having("机车号", "DF4B-0123", "DF4B 0123", "df4b0123")))
    unsure = run_json("import_records", path, "--dry-run")
    assert (unsure["created"]["locomotive"], len(unsure["lookalikes"])) == (3, 2)
    LocomotiveModel.objects.obtain(depot, "DF4B")
    assert run_json("import_records", path)["created"]["locomotive"] == 1


def test_a_number_alone_must_fit_one_locomotive(run_json, write, depot):
    load(depot, "locomotives", "车型,车号\nDF4B,0123\nHXD3,0123\nHXD3,0456")
    result = run_json(
        "import_records",
        write(text(having("机车号", "0123", "0456", "HXD3 0123"))),
        "--skip-bad-rows",
    )
    assert "DF4B-0123, HXD3-0123" in result["bad_rows"][0]["cause"]
    assert [row[1] for row in stored()] == ["HXD3-0456", "HXD3-0123"]


@pytest.mark.parametrize(
    "name",
    [
        *("model-and-number.csv", "number-format.xlsx", "ditto.xlsx", "numbered-blank-rows.xlsx"),
        *("minutes.csv", "year-in-title.xlsx", "clock-hours.xlsx", "web-page.xls"),
        *("half-swapped-dates.xlsx", "spellings.csv"),
    ],
)
def test_the_reference_files_that_are_clean(run_json, depot, name):
    for model in ("DF4B", "HXD3") if name == "spellings.csv" else ():
        LocomotiveModel.objects.obtain(depot, model)
    answer = ["--swapped-dates=yes"] * name.startswith("half")
    assert (
        run_json("import_records", reference_file(f"examples/awkward/{name}"), *answer)["added"]
        == 4
    )
    assert (
        run_json("import_records", reference_file("examples/awkward/clean.csv"))["already_stored"]
        == 4
    )
    assert Locomotive.objects.count() == 2


@pytest.mark.parametrize(
    ("name", "km"), [("km-run-each-day.csv", [1950]), ("km-month-sheet.xlsx", [15_000, 6000])]
)
def test_the_reference_files_of_km_run(run_json, depot, name, km):
    path = reference_file(f"examples/awkward/{name}")
    load(depot, "mileage", "locomotive,date,km\nW12,2026-10-31,100000\nW13,2026-10-31,100000")
    with pytest.raises(CommandError, match="--km run"):
        run_json("import_fleet", "mileage", path)
    run_json("import_fleet", "mileage", path, "--km", "run")
    latest = [Reading.objects.filter(locomotive__name=n).latest("date").km for n in ("W12", "W13")]
    assert [each - 100_000 for each in latest[: len(km)]] == km
