"""A throwaway installation with a simulated log, and timers for its pages.

Call `open_site` before importing any model. With ROUNDHOUSE_BENCHMARK_DIR set, the installation is
kept there and reused, which saves loading it again. DATABASE_URL is used only if it is passed in.
"""

import atexit
import os
import shutil
import statistics
import tempfile
import time
from itertools import cycle

import django
import numpy as np

from benchmarks.tree_fit import skewed_log

YEARS = 5
LOCOMOTIVES = 500
CONTENTS_PER_COMPONENT = 8
ROWS_PER_IMPORT = 1_000_000


def open_site(database_url=""):
    folder = os.environ.get("ROUNDHOUSE_BENCHMARK_DIR")
    if not folder:
        folder = tempfile.mkdtemp(prefix="roundhouse-benchmark-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ.update(
        DJANGO_SETTINGS_MODULE="maintenance.project.settings",
        ROUNDHOUSE_DATA_DIR=folder,
        DATABASE_URL=database_url,
    )
    django.setup()
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    return folder


def simulated_columns(rows, last_day, seed=0):
    """`skewed_log` as named columns, in date order, with locomotives and repair contents."""
    codes, faults = skewed_log(rows, seed=seed)
    random = np.random.default_rng(seed + 1)
    ages = np.sort(random.integers(YEARS * 365, size=rows))[::-1]
    kinds = (CONTENTS_PER_COMPONENT * random.random(rows) ** 2).astype(int)

    def named(prefix, numbers):
        return np.array([f"{prefix} {n}" for n in range(numbers.max() + 1)], dtype=object)[numbers]

    repairs = named("Repair", codes[:, 1] * CONTENTS_PER_COMPONENT + kinds)
    return {
        "date": (np.datetime64(last_day) - ages).astype(str),
        "locomotive": named("Loco", (LOCOMOTIVES * random.random(rows) ** 1.5).astype(int)),
        "team": named("Team", codes[:, 0]),
        "component": named("Component", codes[:, 1]),
        "subgroup": named("Subgroup", codes[:, 2]),
        "content": np.where(faults, repairs, "Routine inspection"),
        "fault": faults,
    }


def simulated_depot(rows):
    """The depot that holds `rows` simulated records, loaded through the product's own import."""
    from depots.access import Access
    from depots.models import Depot
    from maintenance.imports.services import import_columns

    depot, created = Depot.objects.get_or_create(name=f"{rows} records", simulated=True)
    if created:
        # Each part has locomotives of its own, or the import would match some rows as stored.
        for part, start in enumerate(range(0, rows, ROWS_PER_IMPORT)):
            columns = simulated_columns(min(ROWS_PER_IMPORT, rows - start), depot.today(), part)
            columns["locomotive"] += f"-{part}" if part else ""
            import_columns(Access.of_command(depot), "Simulated", columns)
        depot.refresh_from_db()
    return depot


def admin_client():
    from django.test import Client

    from depots.models import User

    client = Client(headers={"host": "localhost"})
    user, _created = User.objects.get_or_create(username="benchmark", is_superuser=True)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def median_seconds(work, *, before=None, repeats=5):
    """Wall time, after one run that loads the code and the templates."""
    times = []
    for _ in range(repeats + 1):
        if before:
            before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def saving_in(depot):
    """A function that saves one more fault, like one of the depot's earlier ones."""
    from depots.access import Access
    from maintenance.records.models import Record
    from maintenance.records.services import add_records

    earlier = cycle(Record.objects.filter(depot=depot, fault=True)[:100])

    def save():
        add_records(Access.of_command(depot), [next(earlier).values() | {"date": depot.today()}])

    return save


def page_seconds(client, url, *, before=None, repeats=5):
    """The whole request, database and rendering included."""

    def fetch():
        response = client.get(url)
        if response.status_code != 200:
            raise RuntimeError(f"{url} answered {response.status_code}")
        response.getvalue()

    return median_seconds(fetch, before=before, repeats=repeats)
