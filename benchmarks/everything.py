"""Every page, reading command and API call, at 60, 100,000 and a million simulated records."""

import argparse
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count

from benchmarks.site import median_seconds, open_site, page_seconds, saving_in, simulated_depot

API_READS = ("records", "locomotives", "due", "orders", "paths", "tree", "forecast", "alerts")
COMMANDS = ("paths", "tree", "due", "forecast --by path", "forecast --by locomotive", "alerts")


def timings(rows):
    from django.test import Client

    from depots.access import access_to
    from depots.models import Depot, Role
    from maintenance.api.tokens import issue_token
    from tests.every_page import depot_pages
    from tests.factories import load_paper_example, make_member

    depot = simulated_depot(rows) if rows > 60 else Depot.objects.create(name="Paper")
    load_paper_example(depot)
    admin = make_member(depot, f"admin-{rows}", Role.ADMIN)
    secret = issue_token(access_to(depot.pk, admin), "benchmark", may_write=True)
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {secret}"})
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")

    for page in depot_pages(depot, admin):
        if page.method == "GET":
            yield page.name, page_seconds(client, page.url, before=saving_in(depot), repeats=3)
    for name in API_READS:
        yield (
            f"GET /{name}",
            page_seconds(client, f"/api/v1/{name}", before=saving_in(depot), repeats=3),
        )

    def add_records(number, request_ids):
        row = {"date": "2026-09-01", "locomotive": "DF4B-1001", "team": "台车", "fault": True}
        body = {"request_id": f"{number}-{next(request_ids)}", "records": [row] * number}
        answer = client.post("/api/v1/records", body, content_type="application/json")
        assert len(answer.json()["ids"]) == number

    for number in (1, 1000):
        yield f"POST /records, {number:,}", median_seconds(partial(add_records, number, count()))
    for command in COMMANDS:
        words = [sys.executable, "manage.py", *command.split(), "--depot", depot.name]
        run = partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL)
        yield f"`{command}`", median_seconds(run, repeats=1)


def in_new_installation(rows):
    open_site()
    return list(timings(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[60, 100_000, 1_000_000])
    sizes = parser.parse_args().rows
    os.environ.pop("ROUNDHOUSE_BENCHMARK_DIR", None)  # the pages' scenes can be set only once
    seconds = defaultdict(dict)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for rows, timed in zip(sizes, processes.map(in_new_installation, sizes), strict=True):
            for name, took in timed:
                seconds[name][rows] = max(took, seconds[name].get(rows, 0))
    print("| ms, slowest first |", *(f"{rows:,} |" for rows in sizes))
    print("|---|" + "--:|" * len(sizes))
    for name, taken in sorted(seconds.items(), key=lambda item: -item[1][sizes[-1]]):
        print(f"| {name} |", *(f"{taken[rows] * 1000:.0f} |" for rows in sizes))


if __name__ == "__main__":
    main()
