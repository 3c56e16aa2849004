"""Undoing in any order, filling in, and corrected bad rows."""

import datetime as dt
from collections import Counter

import pytest
from django.core.management import CommandError
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from depots.access import Access
from depots.models import Component, Locomotive
from maintenance.imports import names
from maintenance.imports.choices import Decisions
from maintenance.imports.models import Batch
from maintenance.imports.services import import_file
from maintenance.imports.undo import undo_batch
from maintenance.records.models import Content, Record, RecordVersion
from maintenance.records.services import correct_record, void_record
from tests.factories import make_record

HEADER = "date,locomotive,component,fault"
ROWS = [f"2026-09-0{n},L{n % 2},Part {n},yes" for n in range(1, 5)]
WITH_FIXTURES = settings(
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture
def access(depot):
    return Access.of_command(depot)


def load(access, header, *rows, **decisions):
    return import_file(access, "\n".join([header, *rows]).encode(), None, Decisions(**decisions))


def parts():
    return sorted(Record.objects.values_list("component__name", flat=True))


@WITH_FIXTURES
@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4) | st.integers(0, 9), max_size=9)
)
def test_the_records_are_always_those_of_the_standing_imports(access, steps):
    standing = {}
    with transaction.atomic():
        for step in [*steps, *[0] * len(steps)]:
            if isinstance(step, list):
                standing[load(access, HEADER, *(ROWS[n] for n in step))] = Counter(step)
            elif standing:
                undo_batch(access, batch := list(standing)[step % len(standing)])
                del standing[batch]
            most = {n: max((rows[n] for rows in standing.values()), default=0) for n in range(4)}
            assert parts() == [f"Part {n + 1}" for n, count in most.items() for _ in range(count)]
            for batch in Batch.objects.filter(undone_at=None):
                assert batch.added == Record.objects.filter(batch=batch.pk).count()
        assert (Component.objects.count(), Locomotive.objects.count()) == (0, 0)
        transaction.set_rollback(True)


@WITH_FIXTURES
@given(st.lists(st.integers(10, 12), min_size=1, max_size=4), st.randoms())
def test_a_value_is_always_that_of_the_last_standing_update(access, updates, random):
    header, row = "date,locomotive,ticket,fault,hours,note", "2026-09-01,A,T1,yes,{},{}"
    with transaction.atomic():
        load(access, header, row.format(1, ""))
        standing = {}
        for note, hours in enumerate(updates):
            batch = load(access, header, row.format(hours, note), changes="update")
            standing[batch] = Record.objects.get().hours
        for batch in random.sample(list(standing), len(standing)):
            undo_batch(access, batch)
            del standing[batch]
            if len(set(updates)) == len(updates):
                assert Record.objects.get().hours == [1, *standing.values()][-1]
        assert (Record.objects.get().hours, RecordVersion.objects.count()) == (1, 0)
        transaction.set_rollback(True)


def test_an_update_is_undone_although_a_later_file_without_that_column_holds_the_record(access):
    load(access, f"{HEADER},ticket,hours", f"{ROWS[0]},T1,1")
    batch = load(access, f"{HEADER},ticket,hours", f"{ROWS[0]},T1,11", changes="update")
    load(access, f"{HEADER},ticket,worker", f"{ROWS[0]},T1,Li", fill_in=True)
    undo_batch(access, batch)
    assert Record.objects.values_list("hours", "worker").get() == (1, "Li")


def test_corrected_records_are_named_and_stay_unless_chosen(access, depot, client_of, admin):
    batch = load(access, HEADER, *ROWS)
    first, second, third, _fourth = Record.objects.order_by("pk")
    for record in (first, second):
        correct_record(access, record, {"hours": 2})
    void_record(access, third, "twice")
    client, url = client_of(admin), reverse("imports:undo", args=[depot.pk, batch.pk])
    assert [each.key for each in client.get(url).context["corrected"]] == [first.pk, second.pk]
    done = client.post(url, {"remove": second.pk}, follow=True)
    assert list(Record.with_voided.all()) == [first]
    assert f"#{first.pk} 2026-09-01 L1 Part 1" in done.text


@pytest.mark.parametrize(("options", "left"), [([], 1), (["--with-corrected"], 0)])
def test_the_undo_command(access, run_json, write, options, left):
    number = run_json("import_records", write(HEADER, *ROWS))["batch"]
    correct_record(access, Record.objects.first(), {"hours": 2})
    assert len(run_json("undo_import", number, *options)["kept"]) == Record.objects.count() == left
    for wrong, cause in ((number, "already been undone"), (10**30, "no import number")):
        with pytest.raises(CommandError, match=cause):
            run_json("undo_import", wrong)


def test_junk_names_go_however_many_records_there_are(access, monkeypatch):
    monkeypatch.setattr(names, "MOST_ROWS_READ", 0)
    load(access, HEADER, ROWS[0])
    undo_batch(access, load(access, f"{HEADER},content", *(f"{row},junk" for row in ROWS[1:])))
    assert (Component.objects.get().name, Content.objects.count()) == ("Part 1", 0)


def test_one_more_column_is_offered_as_filling_in(access, run_json, write):
    load(access, "date,locomotive,fault", "2026-09-01,L1,yes", "2026-09-02,L0,yes")
    path = write(f"{HEADER},hours", *(f"{row},2" for row in ROWS[:3]))
    offered = run_json("import_records", path, "--changes", "add")
    assert (offered["added"], offered["unconfirmed"]) == (1, 2)
    assert [field["file"] for field in offered["changes"][0]["fields"]] == ["Part 1", "2"]
    filled = run_json("import_records", path, "--fill-in")
    assert (filled["updated"], parts()) == (2, ["Part 1", "Part 2", "Part 3"])
    run_json("undo_import", filled["batch"])
    assert Record.objects.filter(hours=None, component=None).count() == 2


def test_filling_in_never_overwrites_or_takes_another_repairs_row(access, depot):
    make_record(depot, date=dt.date(2026, 9, 2), locomotive="L0", component="")
    load(access, HEADER, ROWS[0])
    correct_record(access, Record.objects.latest("pk"), {"hours": 5})
    batch = load(access, f"{HEADER},hours,worker", *(f"{r},2,Li" for r in ROWS[:2]), fill_in=True)
    assert (batch.added, batch.updated) == (1, 1)
    assert Record.objects.values_list("hours", "worker").get(component__name="Part 1") == (5, "Li")


@pytest.mark.parametrize("fixed_first", [False, True])
def test_corrected_bad_rows_join_their_import(db, run_json, write, tmp_path, fixed_first):
    header, good = "when,unit,state,ticket,hours", "2026-09-01,A,broke,T1,1"
    original = write(header, good, good.replace("A", ""), "2026-09-01,A,broke,T1,many")
    options = [
        "--map=date=when",
        "--map=locomotive=unit",
        "--map=fault=state",
        "--fault-values=broke",
    ]
    bad = tmp_path / "bad.csv"
    with pytest.raises(CommandError, match="2 rows are bad"):
        run_json("import_records", original, *options, "--bad-rows", bad)
    fixed = write(bad.read_text("utf-8").replace("01,,", "01,A,").replace("T1,many", "T1,3"))
    if fixed_first:
        run_json("import_records", fixed, *options)
    number = run_json("import_records", original, *options, "--skip-bad-rows")["batch"]
    for _again in range(2):
        result = run_json("import_records", fixed, "--changes=update", *options * fixed_first)
        run_json("import_records", original, *options, "--skip-bad-rows")
        assert sorted(Record.objects.values_list("hours", flat=True)) == [1, 1, 3]
    if not fixed_first:
        whole = Batch.objects.get(pk=number)
        assert (result["batch"], whole.added, whole.skipped) == (number, 3, 0)
        run_json("undo_import", number)
        assert not Record.objects.exists()


def as_the_first_release(access, headers, content, header, *rows):
    """Store `rows` as 0.1.0 read them from a file with those `headers`."""
    batch = load(access, header, *rows)
    batch.traces.all().delete()
    layout = batch.layout | {"headers": headers.split(","), "content": content}
    Batch.objects.filter(pk=batch.pk).update(digest="", layout=layout)


def test_what_the_first_release_misread_is_not_doubled_and_can_be_put_right(access):
    header = "日期,车型,车号,部件,故障现象,处理方法,故障,工时(分钟)"
    rows = ["2026-09-01,DF4B,0123,泵,漏,换,是,90", "2026-09-01,HXD3,0123,泵,响,紧,是,30"]
    misread = ["2026-09-01,0123,泵,漏,是,90", "2026-09-01,0123,泵,响,是,30"]
    as_the_first_release(access, header, "故障现象", "date,loco,part,content,fault,hours", *misread)
    again = load(access, header, *rows, changes="add")
    assert (again.added, Locomotive.objects.get().name) == (0, "0123")
    batch = load(access, header, *rows, "2026-09-01,DF4B,0123,泵,裂,焊,是,6", fill_in=True)
    fields = (
        "locomotive__name",
        "locomotive__model__name",
        "symptom__name",
        "content__name",
        "hours",
    )
    assert list(Record.objects.order_by("pk").values_list(*fields)) == [
        ("DF4B-0123", "DF4B", "漏", "换", 1.5),
        ("HXD3-0123", "HXD3", "响", "紧", 0.5),
        ("DF4B-0123", "DF4B", "裂", "焊", 0.1),
    ]
    undo_batch(access, batch)
    assert (Locomotive.objects.get().name, Record.objects.count()) == ("0123", 2)
