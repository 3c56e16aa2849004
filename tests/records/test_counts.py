"""Counts that caught up with writes equal those counted afresh."""

import datetime as dt
import threading
from collections import Counter
from contextlib import suppress

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from depots.access import Access
from depots.catalogue import merge_names, save_name
from depots.errors import Refusal
from depots.models import Depot, Locomotive, LocomotiveModel, Team
from depots.toolkit.cache import cache
from maintenance.imports.services import import_columns
from maintenance.imports.undo import undo_batch
from maintenance.records import changes, services
from maintenance.records.counts import COLUMNS, count_faults, tally
from maintenance.records.models import Record
from maintenance.records.selection import select
from maintenance.records.snapshot import snapshot_of
from tests.factories import make_record, make_records, record_values

DAY = dt.date(2026, 9, 1)
VALUES = st.fixed_dictionaries(
    {
        "locomotive": st.sampled_from(["L1", "L2"]),
        "team": st.sampled_from(["", "T1", "T2"]),
        "component": st.sampled_from(["", "C1"]),
        "content": st.sampled_from(["", "x", "y"]),
        "fault": st.booleans(),
        "date": st.integers(0, 3).map(lambda days: DAY + dt.timedelta(days)),
    }
)
WRITES = "add add correct correct void reinstate import undo merge model rollback elsewhere".split()  # noqa: SIM905


class Scene:
    def __init__(self, depot, other):
        self.depot, self.other, self.access = depot, other, Access.of_command(depot)
        self.model = LocomotiveModel.objects.obtain(depot, "M")
        self.batches = []

    def write(self, what, values, pick):
        access, depot = self.access, self.depot
        records = list(Record.with_voided.filter(depot=depot).order_by("pk"))
        record = records[pick % len(records)] if records else make_record(depot)
        match what:
            case "add":
                make_record(depot, **values)
            case "correct":
                services.correct_record(access, record, record_values(depot, **values))
            case "void":
                services.void_record(access, record, "wrong")
            case "reinstate":
                services.reinstate_record(access, record)
            case "import":
                columns = {name: [value] * 2 for name, value in values.items()}
                self.batches.append(import_columns(access, "file", columns))
            case "undo" if self.batches and self.batches[-1].pk:
                undo_batch(access, self.batches.pop())
            case "merge":
                merge_names(access, *(Team.objects.obtain(depot, name) for name in ("T1", "T2")))
            case "model":
                locomotive = Locomotive.objects.get(pk=record.locomotive_id)
                locomotive.model = None if locomotive.model else self.model
                save_name(access, locomotive)
            case "rollback":
                with transaction.atomic():
                    make_record(depot, **values)
                    self.check()
                    raise Refusal
            case "elsewhere":
                make_record(self.other, **values)

    def check(self):
        since = DAY + dt.timedelta(2)
        for selection, fields in [
            ({}, ["component", "team", "fault"]),
            ({"fault": True, "to": since}, ["team", "content"]),
            ({"team": None, "from": since}, ["fault", "model"]),
            ({"model": self.model.pk}, ["fault"]),
        ]:
            rows = select(self.depot, selection).values_list("date", *map(COLUMNS.get, fields))
            groups = [(day, tuple(int(pk or 0) for pk in key)) for day, *key in rows]
            every = Counter(key for _day, key in groups)
            late = Counter(key for day, key in groups if day >= since)
            expected = [[*key, every[key], late[key]] for key in sorted(every)]
            assert tally(self.depot, selection, fields, [since]).tolist() == expected
        stored = select(self.depot, {}).order_by("date", "pk").values_list("pk", "team", "fault")
        columns = snapshot_of(self.depot).columns
        known = zip(columns["id"], columns["team"], columns["fault"], strict=True)
        assert list(known) == [(pk, team or 0, fault) for pk, team, fault in stored]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(st.sampled_from(WRITES), VALUES, st.integers(0, 3), st.booleans()),
        min_size=6,
        max_size=16,
    )
)
def test_counts_are_right_after_any_run_of_writes(depot, other_depot, steps):
    cache.clear()
    with transaction.atomic():
        scene = Scene(Depot.objects.get(pk=depot.pk), other_depot)
        for what, values, pick, look in steps:
            with suppress(Refusal):
                scene.write(what, values, pick)
            if look:
                scene.check()
        scene.check()
        transaction.set_rollback(True)


def test_after_a_save_only_the_new_records_are_counted(depot):
    last = make_records(depot, 3)[-1]
    assert count_faults(depot, {}) == 3
    make_record(depot)
    with CaptureQueriesContext(connection) as queries:
        assert count_faults(depot, {}) == 4
    (counting,) = [query["sql"] for query in queries if "COUNT(" in query["sql"]]
    assert f'"id" > {last.pk}' in counting


def test_many_corrections_are_counted_afresh(depot, monkeypatch):
    monkeypatch.setattr(changes, "MOST_VERSIONS", 1)
    records = make_records(depot, 3)
    assert count_faults(depot, {}) == 3
    for record in records[:2]:
        services.void_record(Access.of_command(depot), record, "wrong")
    assert count_faults(depot, {}) == 1


@pytest.mark.django_db(transaction=True)
def test_a_save_during_the_counting_is_counted_once(depot):
    make_record(depot)

    def save():
        make_record(depot)
        connection.close()

    def save_before_counting(execute, sql, *arguments):
        if "COUNT(" in sql:
            (colleague := threading.Thread(target=save)).start()
            colleague.join()
        return execute(sql, *arguments)

    with connection.execute_wrapper(save_before_counting):
        assert count_faults(depot, {}) == 1
    assert count_faults(depot, {}) == 2
