"""Real processes on one database: killed, racing, and read from meanwhile."""

import json
import os
import subprocess
import sys
from urllib.parse import quote

import pytest
from django.db import connection

from depots.models import Depot, Locomotive
from maintenance.imports.ledger.storing import INSERT_ROWS
from maintenance.imports.models import Batch
from maintenance.records.models import Record
from tests.tabular.files import EXAMPLES

pytestmark = pytest.mark.django_db(transaction=True)

ROWS = INSERT_ROWS + 1000
# The real import, made to wait in the middle of its write until it is sent a line.
PAUSING_IMPORT = """
import sys, django
django.setup()
from depots.models import Depot
from depots.access import Access
from maintenance.imports import choices, kinds, services, source
from maintenance.imports.ledger.storing import MATCHED

def pause(share, step):
    if share > MATCHED:
        print("writing", flush=True)
        sys.stdin.readline()

depot, kind, data = Depot.objects.get(), kinds.KINDS["records"], open(sys.argv[1], "rb").read()
file = kind(source.read_source(depot, kind, data, "log.csv", choices.Choices()))
services.accept(Access.of_command(depot), file, choices.Decisions(), pause)
"""
ONE_SAVE = """
import datetime, django
django.setup()
from depots.models import Depot
from tests.factories import make_record
depot = Depot.objects.get()
print("saving", flush=True)
make_record(depot, locomotive="typed")
"""


@pytest.fixture
def start():
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor == "postgresql":
        parts = {key: quote(str(value or ""), safe="") for key, value in database.items()}
        url = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**parts)
    settings = {"DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "maintenance.project.settings"}
    processes = []

    def run(*arguments):
        processes.append(
            subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                cwd=EXAMPLES.parent,
                env=os.environ | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
        )
        return processes[-1]

    yield run
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def log(write):
    return write("date,locomotive,fault", *(f"2026-09-01,L{n % 50},1" for n in range(ROWS)))


def has_its_indexes():
    with connection.cursor() as cursor:
        present = connection.introspection.get_constraints(cursor, Record._meta.db_table)
    return all(index.name in present for index in Record._meta.indexes)


def test_a_killed_import_leaves_nothing_and_can_be_run_again(start, depot, log, run_json):
    importing = start("-c", PAUSING_IMPORT, log)
    assert importing.stdout.readline() == "writing\n"
    importing.kill()
    importing.wait()
    assert (Record.objects.count(), Locomotive.objects.count(), Batch.objects.count()) == (0, 0, 0)
    assert has_its_indexes()
    assert run_json("import_records", log)["added"] == ROWS
    assert has_its_indexes()


def test_during_the_write_others_read_and_a_save_waits_its_turn(start, depot, log):
    importing = start("-c", PAUSING_IMPORT, log)
    assert importing.stdout.readline() == "writing\n"
    saving = start("-c", ONE_SAVE)
    assert saving.stdout.readline() == "saving\n"
    assert Record.objects.count() == 0
    importing.communicate("\n")
    assert (importing.returncode, saving.wait()) == (0, 0)
    assert Record.objects.count() == ROWS + 1


def test_simultaneous_first_imports_of_one_file_store_it_once(start, log):
    racers = [start("manage.py", "import_records", log, "--format", "json") for _ in range(3)]
    added = sorted(json.loads(racer.communicate()[0])["added"] for racer in racers)
    assert added == [0, 0, ROWS]
    assert (Depot.objects.count(), Record.objects.count()) == (1, ROWS)
