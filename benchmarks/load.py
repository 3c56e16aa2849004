"""Fifty users read and save on SQLite with a million simulated records, while an import runs.

The import goes through the same server's pages. The run fails on any error, or any acknowledged
record that is missing. With ROUNDHOUSE_BENCHMARK_DIR set, the loaded depot is copied from there.
"""

import argparse
import os
import random
import shutil
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import requests

from benchmarks.users import User, load_installation, write_ledger
from tests.project.installation import Installation

# What a user does next, and how often.
ACTIONS = {"Save": 5, "records/new/": 4, "records/": 4, "": 3, "paths/": 3, "tree/": 1}
NAMES = {"records/new/": "Entry form", "records/": "Records", "": "Today", "paths/": "Paths"}
QUIET_SECONDS = 20


class Run:
    def __init__(self, pause):
        self.pause, self.over = pause, Event()
        self.phase, self.seconds, self.errors = "no import", defaultdict(list), []

    def work(self, user):
        dice = random.Random(user.number)
        while not self.over.wait(dice.uniform(0, 2 * self.pause)):
            (action,) = dice.choices(list(ACTIONS), list(ACTIONS.values()))
            phase, start = self.phase, time.perf_counter()
            try:
                answer = user.save() if action == "Save" else user.get(user.home + action)
                if not answer or "/sign-in/" in getattr(answer, "url", ""):
                    self.errors.append(f"{action}: {answer}")
            except requests.RequestException as cause:
                self.errors.append(f"{action}: {cause}")
            name = NAMES.get(action, action.strip("/").title())
            self.seconds[phase, name].append(time.perf_counter() - start)

    def import_file(self, user, depot_id, file):
        self.phase, start = "import running", time.perf_counter()
        preview = user.follow_job(user.upload(depot_id, file), poll_seconds=0.5)
        user.follow_job(user.accept(preview), poll_seconds=0.5)
        return time.perf_counter() - start


def stored_tickets(site, prefix):
    with closing(sqlite3.connect(site.folder / "roundhouse.sqlite3")) as database:
        query = "SELECT ticket FROM records_record WHERE ticket LIKE ?"
        return Counter(ticket for (ticket,) in database.execute(query, [f"{prefix}%"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--import-rows", type=int, default=100_000)
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--pause", type=float, default=5, help="mean seconds between a user's acts")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Installation(Path(folder, "site")) as site:
        kept = os.environ.get("ROUNDHOUSE_BENCHMARK_DIR")
        depot_id = load_installation(Installation(kept or site.folder), options.rows, options.users)
        if kept:
            shutil.copytree(kept, site.folder, dirs_exist_ok=True)
        ledger = write_ledger(Path(folder, "ledger.csv"), options.import_rows, "imported")
        server, run = site.serve(), Run(options.pause)
        with ThreadPoolExecutor(options.users) as pool:
            users = list(pool.map(lambda n: User(server.url, depot_id, n), range(options.users)))
            importer = User(server.url, depot_id, 0)
            for page in ACTIONS.keys() - {"Save"}:
                importer.get(importer.home + page)  # loads the server's code
            working = pool.map(run.work, users)
            try:
                time.sleep(QUIET_SECONDS)
                import_seconds = run.import_file(importer, depot_id, ledger)
            finally:
                run.over.set()
            list(working)
        server.stop()
        saved, imported = stored_tickets(site, "saved"), stored_tickets(site, "imported")
        said = server.said

    print("| While | Action | Count | Median | 95% | Slowest |\n|---|---|--:|--:|--:|--:|")
    for (phase, action), seconds in sorted(run.seconds.items()):
        figures = " | ".join(f"{s:.2f} s" for s in np.percentile(seconds, [50, 95, 100]))
        print(f"| {phase} | {action} | {len(seconds)} | {figures} |")
    acknowledged = [ticket for user in users for ticket in user.acknowledged]
    faults = {
        "Failed requests": len(run.errors),
        "Errors in the log": said.count(" ERROR "),
        "“database is locked”": said.count("database is locked"),
        "Acknowledged records not stored exactly once": sum(saved[t] != 1 for t in acknowledged),
        "Imported rows missing or doubled": abs(imported.total() - options.import_rows),
    }
    print(
        f"\n{options.users} users on {options.rows:,} records saved {len(acknowledged)} more. "
        f"Importing {options.import_rows:,} rows took {import_seconds:.0f} s.\n"
    )
    print("\n".join(f"- {name}: {count}" for name, count in faults.items()))
    if any(faults.values()) or not acknowledged:
        sys.exit("\n".join([*run.errors[:10], said[-3000:]]))


if __name__ == "__main__":
    main()
