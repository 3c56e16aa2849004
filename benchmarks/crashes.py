"""Kill the server during imports and saves, and fill its disk. Nothing acknowledged may be lost.

It runs on Linux, on SQLite. The disk is a small tmpfs that it mounts itself, which needs root.
"""

import argparse
import random
import re
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import requests

from benchmarks.users import User, load_installation, write_ledger
from tests.project.installation import Installation

SAVERS = 3
DISK_MEGABYTES = 120
MOST_SAVES = 2000

# Each finds what a write that stopped halfway would leave.
HALF_WRITTEN = {
    "an import whose count is not its records'": """
        SELECT id FROM imports_batch LEFT JOIN
        (SELECT batch, count(*) AS n FROM records_record GROUP BY batch) ON batch = id
        WHERE added IS NOT n""",
    "a record without its import": """
        SELECT id FROM records_record WHERE batch NOT IN (SELECT id FROM imports_batch)""",
    "a locomotive that no record brought": """
        SELECT id FROM depots_locomotive EXCEPT SELECT locomotive_id FROM records_record""",
    "a repair content that no record brought": """
        SELECT id FROM records_content EXCEPT SELECT content_id FROM records_record""",
    "a change without its history": """
        SELECT id FROM records_record WHERE edition != (voided_at IS NOT NULL)
        OR edition != (SELECT count(*) FROM records_recordversion
                       WHERE record_id = records_record.id)""",
    "a broken link": "PRAGMA foreign_key_check",
    "a damaged file": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
}


class Depot:
    """An installation, its users, and what they have been told is stored."""

    def __init__(self, site, ledgers, import_rows):
        self.site, self.ledgers, self.import_rows = site, ledgers, import_rows
        self.id = load_installation(site, 2000, SAVERS + 1)
        self.server = site.serve()
        self.importer, *self.savers = (User(self.server.url, self.id, n) for n in range(SAVERS + 1))
        self.voided, self.imported, self.faults = [], set(), []

    def restart(self):
        self.server = self.site.serve()
        for user in (self.importer, *self.savers):
            user.url = self.server.url

    def connect(self, timeout=60):
        return closing(sqlite3.connect(self.site.folder / "roundhouse.sqlite3", timeout=timeout))

    def keep_saving(self, user, over):
        with suppress(requests.RequestException):
            while not over.wait(0.05) and (page := user.save()):
                if user.attempts % 2:
                    user.post(f"{page}void/", {"edition": 0, "reason": "x"}, allow_redirects=False)
                    if "Reinstate" in user.get(page).text:
                        self.voided.append(user.acknowledged[-1])

    def start_import(self, label, by_command):
        """Returns the process that does the import, and a function that waits for its answer."""
        file = write_ledger(self.ledgers / f"{label}.csv", self.import_rows, label)
        user = self.importer

        def through_pages():
            with suppress(requests.RequestException):
                page = user.follow_job(user.upload(self.id, file))
                page = user.follow_job(user.accept(page)) if "/uploads/" in page.url else page
                return bool(re.search(r"/imports/\d+/$", page.url))

        if not by_command:
            return self.server.process, through_pages
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self.site.start("import_records", file, **quiet)
        return process, lambda: process.wait() == 0

    def long_write_under_way(self):
        with self.connect(timeout=0) as database:
            for _probe in range(30):
                with suppress(sqlite3.OperationalError):
                    database.execute("BEGIN IMMEDIATE")
                    return False
                time.sleep(0.01)
        return True

    def check(self, moment):
        """Note all that is wrong, and return how many records each import has."""
        with self.connect() as database:
            found = [name for name, sql in HALF_WRITTEN.items() if database.execute(sql).fetchone()]
            query = "SELECT ticket, voided_at FROM records_record WHERE ticket != ''"
            rows = database.execute(query).fetchall()
        stored, voided = Counter(ticket for ticket, _at in rows), {t for t, at in rows if at}
        sizes = Counter(t.split("-")[0] for t in stored.elements() if not t.startswith("saved"))
        found += [f"lost {t}" for user in self.savers for t in user.acknowledged if stored[t] != 1]
        found += [f"lost the voiding of {t}" for t in self.voided if t not in voided]
        found += [f"lost {label}" for label in self.imported if label not in sizes]
        found += [f"part of {label}" for label, size in sizes.items() if size != self.import_rows]
        self.faults += [f"{moment}: {fault}" for fault in found]
        return sizes

    def acknowledged(self):
        return sum(len(user.acknowledged) for user in self.savers) + len(self.voided)


def kill_repeatedly(depot, kills):
    dice, outcomes, write_seconds = random.Random(0), Counter(), 0.0
    # The first round is left to finish, to learn how long an import writes for.
    for number in range(kills + 1):
        label, over = f"file{number}", Event()
        process, finish = depot.start_import(label, by_command=number % 2)
        with ThreadPoolExecutor(SAVERS + 1) as pool:
            answer = pool.submit(finish)
            saving = [pool.submit(depot.keep_saving, user, over) for user in depot.savers]
            while not (answer.done() or depot.long_write_under_way()):
                time.sleep(0.02)
            start = time.perf_counter()
            if number:
                time.sleep(dice.uniform(0, 1.3 * write_seconds))
                process.kill()
                depot.server.kill()
            else:
                answer.result()
                write_seconds = time.perf_counter() - start
            over.set()
        for each in saving:
            each.result()
        if answer.result():
            depot.imported.add(label)
        if number:
            depot.restart()
        stored = label in depot.check(f"kill {number}")
        outcomes["Imports stored whole" if stored else "Imports not stored at all"] += number > 0
    return {"Kills": kills, **outcomes, "Writes acknowledged": depot.acknowledged()}


def fill_disk(depot):
    site, user = depot.site, depot.savers[0]
    ballast = site.folder / "ballast"

    def leave_free(size):
        with suppress(OSError), ballast.open("ab", buffering=0) as file:
            for _megabyte in range(DISK_MEGABYTES):
                file.write(bytes(2**20))
        with ballast.open("ab") as file:
            file.truncate(ballast.stat().st_size - size)

    def imports(label, by_command):
        if stored := depot.start_import(label, by_command)[1]():
            depot.imported.add(label)
        return stored

    # Room for the upload, but not for its records.
    leave_free(150 * depot.import_rows)
    seen = {"An import from a page is refused": not imports("page", False)}
    seen["An import from the command is refused"] = not imports("command", True)
    leave_free(0)
    seen["Saves are refused"] = not all(user.save() for _ in range(MOST_SAVES))
    seen["Pages can still be read"] = all(user.get(user.home + p) for p in ("records/", "paths/"))
    seen["Health reports the disk"] = user.get("/health/").json()["problems"] == ["disk"]
    backup = site.run("backup", "backup.sqlite3")
    seen["A backup is refused, leaving no file"] = (
        backup.returncode != 0
        and "Traceback" not in backup.stderr
        and not [*site.folder.glob("backup.*"), *site.folder.glob("*.partial")]
    )
    depot.check("full disk")
    ballast.unlink()
    seen["Once there is room, work goes on with no restart"] = bool(
        user.save() and imports("page", False)
    )
    depot.server.kill()
    depot.check("after the full disk")
    depot.faults += [f"full disk: untrue that “{name}”" for name, held in seen.items() if not held]
    answers = {name: "yes" if held else "NO" for name, held in seen.items()}
    return answers | {"Writes acknowledged": depot.acknowledged()}


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", folder]
    if subprocess.run(mount).returncode:
        sys.exit("The full disk was not tried: a tmpfs could not be mounted.")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


def report(title, depot, figures):
    print(f"| {title} | |\n|---|--:|")
    for name, value in (figures | {"Lost or half-written": len(depot.faults)}).items():
        print(f"| {name} | {value} |")
    print(flush=True)
    if depot.faults:
        sys.exit("\n".join(depot.faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--import-rows", type=int, default=50_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        if options.kills:
            with Installation(folder / "killed") as site:
                depot = Depot(site, folder, options.import_rows)
                report("kill -9", depot, kill_repeatedly(depot, options.kills))
        with small_disk(folder / "disk") as disk, Installation(disk) as site:
            depot = Depot(site, folder, 20_000)
            report("Full disk", depot, fill_disk(depot))


if __name__ == "__main__":
    main()
