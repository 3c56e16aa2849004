"""Nothing lost, nothing doubled."""

import datetime as dt

import pytest
from django.urls import reverse

from depots.access import Access
from depots.errors import Refusal
from depots.models import Component, Locomotive, LocomotiveModel, Subgroup, Team
from maintenance.imports.choices import Choices, Decisions
from maintenance.imports.ledger import coding
from maintenance.imports.ledger.holding import records_of
from maintenance.imports.ledger.kind import Ledger
from maintenance.imports.services import accept, check, import_columns, import_file
from maintenance.imports.source import read_source
from maintenance.imports.undo import undo_batch
from maintenance.records.models import VALUE_FIELDS, Content, Record
from maintenance.records.services import correct_record, void_record
from tests.factories import make_record

HEADER = "date,locomotive,component,team,subgroup,content,fault,ticket"
A = "2026-09-01,L1,Pump,Engine,Top,seal,yes,"
B = "2026-09-02,L2,Fan,Engine,Top,belt,no,"


@pytest.fixture(params=["values listed", "range scanned"])
def load(request, monkeypatch, depot, write):
    """Small and large files look up their stored records in different ways."""
    if request.param == "range scanned":
        monkeypatch.setattr(coding, "LISTED_IN_QUERY", 0)

    def run(*rows, header=HEADER, into=depot, **decisions):
        return import_file(
            Access.of_command(into), write(header, *rows), None, Decisions(**decisions)
        )

    return run


def contents():
    return sorted(str(record.content) for record in Record.objects.all())


def test_identical_rows_are_separate_repairs_and_only_the_surplus_is_new(load):
    assert [load(*rows).added for rows in ([A, A], [A, A], [A, B, A, A], [B])] == [2, 0, 2, 0]


def test_spelling_does_not_make_a_row_new(load):
    load(A + "T-1")
    assert load("2026/9/1,ｌ１, PUMP ,engine,top,Seal,是,ｔ-1").already_stored == 1


def test_another_depots_records_do_not_count(load, other_depot):
    load(B, into=other_depot)
    load(A + "T1")
    assert load(A + "T1", into=other_depot).added == 1


def test_only_mapped_fields_are_compared(load):
    load(A + "T1")
    assert load("2026-09-01,L1,Top,yes", header="date,locomotive,subgroup,fault").added == 0
    assert load("2026-09-01,L1,,yes", header="date,locomotive,subgroup,fault").added == 1


def test_corrected_and_voided_records_do_not_come_back(depot, load):
    load(A, B)
    first, second = Record.objects.order_by("pk")
    correct_record(
        Access.of_command(depot), first, {"date": dt.date(2025, 1, 1), "content": "gasket"}
    )
    void_record(Access.of_command(depot), second, "entered twice")
    assert load(A, B).already_stored == 2
    assert load("2025-01-01,L1,Pump,Engine,Top,gasket,yes,").already_stored == 1


def test_a_corrected_record_stands_for_one_row_only(depot, load):
    load(A)
    correct_record(Access.of_command(depot), Record.objects.get(), {"content": "gasket"})
    assert load(A, A.replace("seal", "gasket")).added == 1


def test_an_alias_matches_and_stores_as_its_target(load, depot):
    load(A)
    Team.objects.create(depot=depot, name="Motor", merged_into=Team.objects.get())
    Subgroup.objects.create(
        depot=depot,
        name="Up",
        team=Team.objects.find(depot, "Engine"),
        merged_into=Subgroup.objects.get(),
    )
    batch = load(*(row.replace("Engine,Top", "Motor,Up") for row in (A, B)))
    assert (batch.added, batch.already_stored) == (1, 1)
    assert {(str(r.team), str(r.subgroup)) for r in Record.objects.all()} == {("Engine", "Top")}


@pytest.mark.parametrize(
    ("verdict", "expected"), [("keep", ["seal"]), ("update", ["rotor"]), ("add", ["rotor", "seal"])]
)
def test_a_changed_row_of_a_ticket_waits_for_a_verdict(load, verdict, expected):
    load(A + "T1")
    changed = "2025-03-03,L1,Pump,Engine,Top,rotor,yes,t1"
    assert load(changed, changes=verdict).unconfirmed == (verdict == "keep")
    assert contents() == expected
    assert load(A + "T1").already_stored == 1


def test_one_ticket_covers_many_records(load):
    load(A + "T1")
    more = [A.replace("Pump", "Fan") + "T1", A.replace("seal", "rotor") + "T1"]
    batch = load(A + "T1", *more)
    assert (batch.added, batch.unconfirmed) == (2, 0)


def test_a_change_goes_to_the_likest_record_of_its_ticket(load):
    rotor = A.replace("seal", "rotor")
    load(A + "T1", rotor + "T1")
    load(rotor.replace("yes", "no") + "T1", changes="update")
    assert str(Record.objects.get(fault=False).content) == "rotor"
    assert contents() == ["rotor", "seal"]


def test_a_changed_team_takes_the_subgroup_along(load):
    load(A + "T1")
    load("2026-09-01,L1,Bogie,yes,T1", header="date,locomotive,team,fault,ticket", changes="update")
    subgroup = Record.objects.get().subgroup
    assert (str(subgroup.team), str(subgroup)) == ("Bogie", "Top")


def ledger_of(depot, path):
    return Ledger(read_source(depot, Ledger, path.read_bytes(), "late.csv", Choices()))


def test_rows_stored_after_the_check_are_not_stored_again(load, depot, write):
    ledger = ledger_of(depot, write(HEADER, A, B))
    load(A)
    assert accept(Access.of_command(depot), ledger, Decisions())[0].added == 1


def test_changes_that_were_not_previewed_are_not_applied(load, depot, write):
    ledger = ledger_of(depot, write(HEADER, A + "T1"))
    shown = check(Access.of_command(depot), ledger, Decisions())
    load(A.replace("seal", "rotor") + "T1")
    decisions = Decisions(changes="update", previewed=shown.fingerprint)
    with pytest.raises(Refusal, match="Check the file again"):
        accept(Access.of_command(depot), ledger, decisions)


def test_undo_removes_the_batch_and_the_names_only_it_used(load, depot):
    load(A)
    batch = load(A, B, B.replace("L2", "L3"))
    correct_record(Access.of_command(depot), records_of(batch).first(), {"fault": True})
    make_record(depot, locomotive="L1", component="Fan", content="typed")
    Locomotive.objects.filter(name="L3").update(model=LocomotiveModel.objects.obtain(depot, "DF4"))
    revision = depot.revision

    undo_batch(Access.of_command(depot), batch, chosen=None)

    assert contents() == sorted(map(str, Content.objects.all())) == ["seal", "typed"]
    assert list(map(str, Locomotive.objects.all())) == ["L1", "L3"]
    assert Component.objects.count() == 2
    depot.refresh_from_db()
    assert depot.revision != revision
    with pytest.raises(Refusal, match="already"):
        undo_batch(Access.of_command(depot), batch)
    assert load(A, B).added == 1


def test_undo_takes_back_updates_unless_they_were_built_on(depot, load):
    load(A + "T1", B + "T2")
    changed = [A.replace("seal", "rotor") + "T1", B.replace("belt", "blade") + "T2"]
    batch = load(*changed, changes="update")
    correct_record(Access.of_command(depot), Record.objects.get(ticket="T2"), {"hours": 2})
    undo_batch(Access.of_command(depot), batch)
    assert contents() == ["blade", "seal"]
    assert load(*changed).unconfirmed == 1


def test_values_from_a_program_get_the_same_checks(depot):
    columns = {"date": [dt.date(2026, 9, 1)] * 2, "fault": [True, False], "hours": [None, 1.5]}
    with pytest.raises(Refusal, match="Line 2"):
        import_columns(Access.of_command(depot), "made", columns | {"locomotive": ["A", ""]})
    import_columns(Access.of_command(depot), "made", columns | {"locomotive": ["A", "B"]})
    assert set(Record.objects.values_list("fault", "hours")) == {(True, None), (False, 1.5)}


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_export_imports_again_with_nothing_changed(
    paper, other_depot, staff, client_of, write, file_format, language
):
    texts = ["=1+1", "+1", "-x", "@a", "'=b", "'c", '="7"', 'a,"b";c', "0123", "合计", "1e5", "😀"]
    for text in [*texts, "1234567890123456789"]:
        names = dict.fromkeys(["locomotive", "team", "subgroup", "content", "ticket"], text)
        more = {"symptom": text, "cause": text, "worker": text, "work_class": "failure", "cost": -2}
        make_record(paper, **names, level="C1", form="28", hours=1.125, **more)
    url = reverse("records:list", args=[paper.pk])
    path = write(client_of(staff, language).get(url, {"export": file_format}).getvalue())

    assert import_file(Access.of_command(paper), path).already_stored == 73
    import_file(Access.of_command(other_depot), path)

    def everything(depot):
        records = Record.objects.filter(depot=depot)
        return sorted([str(getattr(record, name)) for name in VALUE_FIELDS] for record in records)

    assert everything(other_depot) == everything(paper)
