import datetime as dt
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from depots.access import Access
from maintenance.imports.models import Batch, Upload, UploadPart
from maintenance.imports.services import import_file
from maintenance.records.models import Record
from maintenance.tabular import read_table
from tests.browsing import accessibility_faults
from tests.imports.wizard import submit
from tests.tabular.files import EXAMPLES, saved, xlsx

HEADER = "date,locomotive,fault\n"


@pytest.fixture
def client(client_of, dispatcher):
    return client_of(dispatcher)


@pytest.fixture
def upload(client, depot):
    def send(data, kind="records"):
        file = SimpleUploadedFile("log.csv", data if isinstance(data, bytes) else data.encode())
        return client.post(
            reverse("imports:list", args=[depot.pk]), {"file": file, "kind": kind}, follow=True
        )

    return send


def test_nothing_is_stored_before_accepting_and_twice_stores_once(upload):
    preview = upload((EXAMPLES / "ledger-gbk.csv").read_bytes())
    assert (preview.context["check"]["added"], preview.context["encoding"]) == (60, "GBK / GB18030")
    assert not Record.objects.exists()
    for _click in range(2):
        assert submit(preview, accept=1).context["batch"].added == Record.objects.count() == 60
    assert not UploadPart.objects.exists()


def test_a_mapping_is_remembered_but_the_date_order_is_asked_again(upload):
    preview = upload("when,unit,kind\n01/09/2026,A,broke\n")
    assert "No column was found" in preview.context["problem"]
    columns = {"column-date": "when", "column-locomotive": "unit", "column-fault": "kind"}
    preview = submit(preview, **columns)
    assert "Choose the date order" in preview.context["problem"]
    submit(submit(submit(preview, date_order="dmy"), **{"word-0": "yes"}), accept=1)
    assert Record.objects.values_list("date", "fault").get() == (dt.date(2026, 9, 1), True)

    again = upload("Kind,When,Unit\nbroke,2026-09-02,A\nsnapped,2026-09-02,A\n").context
    assert (again["check"]["added"], again["check"]["bad"]) == (1, 1)
    assert [word["mark"] for word in again["words"]["words"]] == ["yes", ""]
    assert "date order" in upload("when,unit,kind\n02/09/2026,A,broke\n").context["problem"]


def test_accepting_with_other_choices_checks_again_instead(upload):
    preview = submit(upload(HEADER + "2026-09-01,A,no"), accept=1, all_faults="on")
    assert preview.context["check"]["first_rows"][0]["cells"][-1] == "Fault"
    assert not Record.objects.exists()


def test_the_encoding_can_be_chosen(upload):
    preview = upload("日期,机车,故障\n2026-09-01,甲,是".encode("gbk"))
    preview = submit(preview, encoding="utf_8")
    assert "encoding is unclear" in preview.context["problem"]
    assert submit(preview, encoding="gb18030").context["check"]["added"] == 1


def test_sheets_can_be_chosen(upload):
    preview = submit(upload((EXAMPLES / "ledger-merged.xlsx").read_bytes()), sheets=["10月"])
    submit(preview, accept=1)
    assert {record.date.month for record in Record.objects.all()} == {10}


def test_bad_rows_need_consent_and_download_with_their_causes(upload, client, depot):
    preview = upload(HEADER + "2026-09-01,A,1\n2026-09-02,=B,maybe\n")
    assert "agree to leave them out" in submit(preview, accept=1).text
    assert not Record.objects.exists()
    done = submit(preview, accept=1, skip_bad_rows="on")
    url = reverse("imports:bad_rows", args=[depot.pk, done.context["upload"].pk])
    for file_format in ("xlsx", "csv"):
        table = read_table(client.get(url, {"export": file_format}).getvalue())
        *cells, cause = (column.texts()[0] for column in table.columns)
        assert cells == ["2026-09-02", "=B", "maybe", cells[3], "Line 3"]
        assert "“maybe” is not marked" in cause


def test_each_change_can_have_its_own_verdict(upload):
    log = "date,locomotive,ticket,fault\n2026-09-01,A,1,{0}\n2026-09-01,A,2,{0}\n"
    submit(upload(log.format("yes")), accept=1)
    preview = upload(log.format("no"))
    assert "Choose what to do" in submit(preview, accept=1).text
    kept = Record.objects.get(ticket="2")
    submit(preview, accept=1, changes="update", **{f"verdict-{kept.pk}": "keep"})
    assert dict(Record.objects.values_list("ticket", "fault")) == {"1": False, "2": True}


def test_the_preview_points_out_lookalikes_and_escapes_text(paper, upload):
    preview = upload("日期,机车,部件,班组,故障\n2026-09-01,DF4B1001,牵引电机,<b>x</b>,是")
    assert "“DF4B1001” looks like “DF4B-1001”" in preview.text
    assert "“牵引电机” looks like “牵引电动机”" in preview.text
    assert "<b>x" not in preview.text


def test_an_unreadable_file_says_why(upload):
    assert "damaged" in upload(xlsx({"a": [[1]]})[:200]).context["problem"]


def test_uploads_and_batches_are_private(upload, client_of, admin, outsider, depot, other_depot):
    preview = upload(HEADER + "2026-09-01,A,1")
    assert client_of(admin).get(preview.request["PATH_INFO"]).status_code == 404
    batch = submit(preview, accept=1).context["batch"]
    url = reverse("imports:undo", args=[other_depot.pk, batch.pk])
    assert client_of(outsider).post(url).status_code == 404


def test_old_uploads_are_cleared(upload):
    upload(HEADER)
    Upload.objects.update(created_at=timezone.now() - dt.timedelta(days=3))
    upload(HEADER)
    assert Upload.objects.count() == UploadPart.objects.count() == 1


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_filled_template_imports(client_of, dispatcher, depot, write, language):
    response = client_of(dispatcher, language).get(
        reverse("imports:template", args=[depot.pk, "records"])
    )
    book = openpyxl.load_workbook(io.BytesIO(response.getvalue()))
    assert book.active.column_dimensions["B"].number_format == "@"
    row = [dt.date(2026, 9, 1), "0123", *"ctsx", "有故障", "T1", "机统-6", "C1", 2.5]
    book.active.append([*row, "DF4B", "leak", "worn", "临修", "Li", 12.5])
    import_file(Access.of_command(depot), write(saved(book)))
    assert all(Record.objects.get().values().values())


def test_import_and_undo_in_a_browser(page_of, dispatcher, depot, write):
    page = page_of(dispatcher)
    page.goto(reverse("imports:list", args=[depot.pk]))
    ledger = (EXAMPLES / "paper_example.csv").read_text("utf-8") + "soon,A,,,,,是"
    page.get_by_label("File", exact=True).set_input_files(write(ledger))
    page.get_by_role("button", name="Upload and check").click()
    page.get_by_label("Leave out the bad rows").check()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Accept and import").click()
    expect(page.get_by_text("The file is imported.")).to_be_visible()
    assert Record.objects.count() == 60

    page.get_by_role("link", name="Undo this import").click()
    page.get_by_role("button", name="Undo this import").click()
    expect(page.get_by_text("This import was undone")).to_be_visible()
    assert not Record.objects.exists()
    assert Batch.objects.get().undone_by == dispatcher
