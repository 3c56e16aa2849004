"""Whole imports and exports, beside django-import-export and bare `executemany`.

    python -m benchmarks.imports [--rows 1000000] [--file LOG.csv -- IMPORT OPTIONS]

The logs are simulated. Each case runs in a process of its own on a new SQLite file, with its code
already loaded. Peak memory is read with `resource`, so this needs Linux.
"""

import argparse
import csv
import datetime as dt
import io
import multiprocessing
import os
import re
import resource
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

HEADER = ["date", "locomotive", "component", "team", "subgroup", "content", "fault"]
PEER_ROWS = 100_000
WORKBOOK_ROWS = 100_000
SENTENCES = 300_000


def simulated_codes(size, seed=0):
    """Ten years in date order, 500 locomotives, 300 components, 12 teams and 60 subgroups."""
    random = np.random.default_rng(seed)
    weights = 1 / np.arange(1, 301)
    component = random.choice(300, size, p=weights / weights.sum())
    team = (component + (random.random(size) < 0.1)) % 12
    columns = [
        np.sort(random.integers(0, 3650, size)),
        random.integers(0, 500, size),
        component,
        team,
        team * 5 + random.integers(0, 5, size),
        component * 8 + random.integers(0, 8, size),
        (random.random(size) < 0.6).astype(int),
    ]
    days = [str(dt.date(2015, 1, 1) + dt.timedelta(day)) for day in range(3650)]
    return zip([days[day] for day in columns[0]], *(c.tolist() for c in columns[1:]), strict=True)


def simulated_rows(size, seed=0, tickets=False):
    yield HEADER + ["ticket"] * tickets
    for n, (day, unit, part, team, group, work, fault) in enumerate(simulated_codes(size, seed)):
        names = [f"HXD3-{unit:04}", f"部件{part}", f"班组{team}", f"小组{group}", f"检修内容{work}"]
        yield [day, *names, "有故障" if fault else "无故障"] + [f"T{seed}-{n:07}"] * tickets


def ledger_rows(size, sentences):
    """With a content of ordinary length, which is one of that many different sentences."""
    rows = simulated_rows(size)
    yield next(rows)
    for n, row in enumerate(rows):
        number = n % sentences
        row[5] = (
            f"检查发现第{number}号部位渗油，分解后更换密封件并紧固螺栓，试验良好（{number % 97}）"
        )
        yield row


def write_stray_cell(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(simulated_rows(5)):
            sheet.write_row(number, 0, row)
        sheet.write(49_000, 1000, "x")


def write_log(path, *how, source=simulated_rows):
    rows = source(*how)
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        import xlsxwriter

        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


# Each case prepares, then returns the work to time. That returns how many rows it handled.


def command(path, *options, count="added"):
    import json

    from django.core.management import call_command, load_command_class

    load_command_class("maintenance.imports", "import_records").create_parser("", "")

    def work():
        out = io.StringIO()
        call_command("import_records", path, *options, "--format=json", stdout=out)
        return json.loads(out.getvalue())[count]

    return work


def refused(path):
    from django.core.management import CommandError

    def work():
        with suppress(CommandError):
            return command(path)()
        return 0

    return work


def reimport(path):
    return command(path, count="already_stored")


def signed_in():
    from django.test import Client

    from depots.models import Depot, User

    client = Client(headers={"host": "localhost"})
    user = User.objects.get_or_create(username="benchmark", is_superuser=True)[0]
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client, Depot.objects.get_or_create(name="Depot")[0]


def pages(path):
    client, depot = signed_in()

    def finished(response):
        while (page := client.get(response.url)).status_code == 200:
            if "alert-danger" in page.text:
                raise RuntimeError(page.text)
            time.sleep(0.1)
        return page.url

    def work():
        with open(path, "rb") as file:
            url = finished(
                client.post(f"/d/{depot.pk}/imports/", {"file": file, "kind": "records"})
            )
        client.get(url)
        shown = {f"column-{name}": name for name in HEADER} | {"word-0": "yes", "word-1": "no"}
        finished(client.post(url, shown | {"accept": 1}))
        return depot_records(depot)

    return work


def depot_records(depot):
    from maintenance.records.models import Record

    return Record.objects.filter(depot=depot).count()


def undo():
    from depots.access import Access
    from maintenance.imports.models import Batch
    from maintenance.imports.undo import undo_batch

    batch = Batch.objects.earliest("pk")
    return lambda: undo_batch(Access.of_command(batch.depot), batch) or batch.added


def export(file_format):
    client, depot = signed_in()

    def work():
        for _chunk in client.get(f"/d/{depot.pk}/records/?export={file_format}"):
            pass
        return depot_records(depot)

    return work


def import_export(path):
    """At its best: bulk mode, no diffs, no lookups of rows, and every name cached beforehand."""
    import tablib
    from import_export import fields, resources, widgets

    from depots.models import Depot
    from maintenance.imports.ledger.fields import name_model
    from maintenance.records.models import Record

    depot, names, ids = Depot.objects.create(name="Depot"), HEADER[1:6], {}
    with depot.writing(), open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for name in names:
                if row[name] not in ids:
                    ids[row[name]] = name_model(name).objects.obtain(depot, row[name]).pk
    ids |= {"有故障": True, "无故障": False}

    # It describes each row with str(), which would otherwise query the locomotive.
    Record.__str__ = lambda record: ""

    class Cached(widgets.Widget):
        def clean(self, value, row=None, **kwargs):
            return ids[value]

    class Records(resources.ModelResource):
        fault = fields.Field("fault", "fault", Cached())
        locomotive, component, team, subgroup, content = (
            fields.Field(f"{name}_id", name, Cached()) for name in names
        )

        class Meta:
            model = Record
            fields = HEADER
            import_id_fields = []
            use_bulk = skip_diff = force_init_instance = True
            batch_size = 5000

        def init_instance(self, row=None):
            return Record(depot_id=depot.pk)

    def work():
        data = tablib.Dataset().load(Path(path).read_text(encoding="utf-8"), "csv")
        Records().import_data(data, raise_errors=True, use_transactions=True)
        return depot_records(depot)

    return work


def executemany(size):
    """Tuples that are already in memory, with names as integers, and no checks."""
    rows = list(simulated_codes(size))
    database = sqlite3.connect(Path(os.environ["ROUNDHOUSE_DATA_DIR"]) / "bare.sqlite3")
    database.execute("PRAGMA journal_mode=WAL")
    database.execute(f"CREATE TABLE log (id INTEGER PRIMARY KEY, {', '.join(HEADER)})")
    for column in HEADER[:4]:
        database.execute(f"CREATE INDEX by_{column} ON log ({column})")

    def work():
        with database:
            return database.executemany(
                "INSERT INTO log VALUES (NULL,?,?,?,?,?,?,?)", rows
            ).rowcount

    return work


def set_up(folder):
    os.environ.pop("DATABASE_URL", None)
    os.environ["ROUNDHOUSE_DATA_DIR"] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "maintenance.project.settings"
    import django

    django.setup()


def migrate(folder):
    from django.core.management import call_command

    set_up(folder)
    call_command("migrate", verbosity=0)


def measure(folder, case, *arguments):
    set_up(folder)
    work = case(*arguments)
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    rows = work()
    seconds, cpu = time.perf_counter() - started, sum(os.times()[:4]) - cpu
    # With the process that reads a workbook, if there was one.
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    return (
        rows,
        seconds,
        cpu,
        (peak + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024,
    )


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(folder, size, real_file, real_options):
    def log(name, *how, source=simulated_rows):
        in_new_process(partial(write_log, source=source), folder / name, *how)
        return str(folder / name)

    def once(database, case):
        if not (folder / database).exists():
            in_new_process(migrate, folder / database)
        return in_new_process(measure, folder / database, *case)

    def run(title, database, *case, repeats=1):
        """Repeats go into new databases, and the median one counts."""
        runs = [once(f"{database}{turn or ''}", case) for turn in range(repeats)]
        rows, seconds, cpu, memory = sorted(runs)[repeats // 2]
        cells = f"{rows:,} | {seconds:.2f} | {cpu:.2f} | {rows / seconds:,.0f} | {memory:.0f}"
        print(f"| {title} | {cells} |", flush=True)
        return np.array([seconds, cpu])

    print("| Case | Rows | Seconds | CPU seconds | Rows a second | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    medium, large = log("medium.csv", PEER_ROWS), log("large.csv", size)
    peer = run("django-import-export", "peer", import_export, medium, repeats=3)
    ours = run("`import_records`, the same file", "medium", command, medium, repeats=3)
    bare = run("Bare `executemany`, four indexes", "bare", executemany, size)
    whole = run("`import_records`, CSV", "large", command, large)
    run("The same file again", "large", reimport, large)
    run("A small file into those records", "large", command, log("small.csv", 100, 1, True))
    run("Export as CSV", "large", export, "csv")
    run("Undo", "large", undo)
    run("CSV with a ticket on each row", "tickets", command, log("tickets.csv", size, 0, True))
    run("In the browser: upload, check and accept", "pages", pages, large)
    run("`import_records`, .xlsx", "book", command, log("log.xlsx", WORKBOOK_ROWS))
    run("Export as .xlsx", "book", export, "xlsx")
    few, many = (
        run(title, str(n), command, log(f"{n}.csv", SENTENCES, n, source=ledger_rows))
        for title, n in (("Sentences, 2,000 different", 2000), ("Every one different", SENTENCES))
    )
    in_new_process(write_stray_cell, folder / "stray.xlsx")
    run("A stray cell at row 49,001, column 1,001", "stray", refused, folder / "stray.xlsx")
    if real_file:
        run(Path(real_file).name, "real", command, real_file, *real_options)
    print("\n{:.1f}× as fast as django-import-export ({:.1f}× in CPU time).".format(*peer / ours))
    print("Different sentences take {:.2f}× as long ({:.2f}× in CPU time).".format(*many / few))
    print("{:.2f}× the time of bare `executemany` ({:.2f}× in CPU time).".format(*whole / bare))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--file", help="a real log to time as well")
    parser.add_argument("options", nargs="*", help="options of import_records for that log")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), arguments.rows, arguments.file, arguments.options)


if __name__ == "__main__":
    main()
