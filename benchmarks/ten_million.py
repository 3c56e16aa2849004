"""Page times at one and ten million simulated records, on PostgreSQL with two servers.

It starts its own PostgreSQL on loopback. Each page is opened just after a record was saved through
the other server, so its counts must catch up, and then opened again.
"""

import argparse
import datetime as dt
import re
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.users import User, load_installation, yesterday
from tests.project.installation import Installation
from tools.postgres import running_postgres

# The settings that docs/operations.md suggests for a server with 16 GB.
TUNING = {
    "shared_buffers": "4GB",
    "work_mem": "64MB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "8GB",
    "random_page_cost": "1.1",
    "jit": "off",
}
SETTLING_SECONDS = 10


def pages_of(user):
    team, component, locomotive = (user.choices[n][0] for n in ("team", "component", "locomotive"))
    filtered = {
        "Repair paths, last year": f"paths/?from={yesterday() - dt.timedelta(365)}",
        "Repair paths, busiest team": f"paths/?team={team}",
        "Repair paths, one locomotive": f"paths/?locomotive={locomotive}",
        "Records, one path": f"records/?team={team}&component={component}&fault=1",
        "Records, search": "records/?q=repair+1234",
        "Records, by component": "records/?sort=component",
        "Entry form's suggestion": f"records/suggest/?component={component}",
    }
    return user.menu() | {name: user.home + path for name, path in filtered.items()}


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    if not result:
        raise RuntimeError(f"{work.__name__}{arguments} gave {result}")
    return time.perf_counter() - start


def database_for(cluster_url, rows):
    name = f"records_{rows}"
    with psycopg.connect(cluster_url, autocommit=True) as cluster:
        if not cluster.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            cluster.execute(f"CREATE DATABASE {name}")
    return f"{cluster_url.rpartition('/')[0]}/{name}"


def time_pages(site, depot_id, repeats, only):
    urls = [server.url for server in (site.serve(), site.serve())]
    user = User(urls[0], depot_id, 0)
    times, saves = {}, []
    for user.url in urls:  # a server that has just started is busy reading the history
        for name in ("Forecast", "Watch list", "Reliability"):
            timed(user.get, user.menu()[name])
    time.sleep(SETTLING_SECONDS)
    for name, path in pages_of(user).items():
        if not re.search(only, name, re.IGNORECASE):
            continue
        runs = []
        # Each server's first view loads code and reads the history, so it is left out.
        for turn in range(repeats + 2):
            user.url = urls[turn % 2]
            saves.append(timed(user.save))
            user.url = urls[1 - turn % 2]
            runs.append((timed(user.get, path), timed(user.get, path)))
        times[name] = [statistics.median(each) for each in zip(*runs[2:], strict=True)]
        print(f"  {name}: first {runs[0][0]:.2f} s, then {times[name][0]:.2f} s", file=sys.stderr)
    return times | {"Saving a record": [statistics.median(saves)] * 2}


def measure(folder, cluster_url, rows, options):
    url, start = database_for(cluster_url, rows), time.perf_counter()
    with Installation(folder / "site", url) as site:
        depot_id = load_installation(site, rows, users=1)
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("VACUUM ANALYZE")  # as autovacuum would within minutes
            (stored,) = database.execute("SELECT count(*) FROM records_record").fetchone()
        if stored < rows:
            sys.exit(f"An earlier load stopped at {stored:,} records. Remove {folder}.")
        print(f"{stored:,} records ready in {time.perf_counter() - start:.0f} s", file=sys.stderr)
        return time_pages(site, depot_id, options.repeats, options.only)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000_000, 10_000_000])
    parser.add_argument("--keep", metavar="FOLDER", help="keep the databases here, and reuse them")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", default="", metavar="PATTERN", help="pages whose name matches")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else TemporaryDirectory() as name:
        folder = Path(name).resolve()
        with running_postgres(folder, **TUNING) as url:
            small, large = (measure(folder, url, rows, options) for rows in options.rows)

    few, many = (f"{rows:,}" for rows in options.rows)
    print(f"| Page | {few} | {many} | Growth | Again, {few} | Again, {many} |")
    print("|---|--:|--:|--:|--:|--:|")
    for page in small:
        (a, a_again), (b, b_again) = small[page], large[page]
        print(
            f"| {page} | {a * 1000:.0f} ms | {b * 1000:.0f} ms | {b / a:.1f}× "
            f"| {a_again * 1000:.0f} ms | {b_again * 1000:.0f} ms |"
        )


if __name__ == "__main__":
    main()
