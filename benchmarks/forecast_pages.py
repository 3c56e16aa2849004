"""The forecast pages beside the paths page, on one simulated depot."""

import argparse
import time
from functools import partial

from benchmarks.site import admin_client, median_seconds, open_site, simulated_depot

PAGES = {
    "Paths": "paths/",
    "Forecast by path": "forecast/",
    "Forecast by team": "forecast/?by=team",
    "Forecast by locomotive": "forecast/?by=locomotive",
    "Forecast by path, 90 days": "forecast/?days=90",
    "Watch list": "watch-list/",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    open_site()
    from depots.access import Access
    from maintenance.records.models import Record
    from maintenance.records.services import add_record, correct_record

    depot, client = simulated_depot(rows), admin_client()
    latest = Record.objects.filter(depot=depot).latest("date")
    values = latest.values() | {"fault": True, "date": depot.today()}

    def add():
        return add_record(Access.of_command(depot), values)

    def correct():
        correct_record(Access.of_command(depot), add(), {"fault": False})

    def fetch(path):
        response = client.get(f"/d/{depot.pk}/{path}")
        if response.status_code != 200:
            raise RuntimeError(f"{path} answered {response.status_code}")
        response.getvalue()

    def once(path):
        start = time.perf_counter()
        fetch(path)
        return time.perf_counter() - start

    print(f"{rows:,} records. The first view also loads code, reads records or learns settings.\n")
    print("| Page | First view | After a new record | After a correction | Opened again |")
    print("|---|--:|--:|--:|--:|")
    for name, path in PAGES.items():
        times = [once(path)]
        for before, repeats in ((add, 5), (correct, 3), (None, 5)):
            times.append(median_seconds(partial(fetch, path), before=before, repeats=repeats))
        print(f"| {name} | " + " | ".join(f"{t * 1000:.0f} ms" for t in times) + " |", flush=True)
    print(f"\nThe forecast by path as CSV: {once('forecast/?export=csv'):.1f} s.")
    print(f"The track record by path: {once('forecast/track-record/?export=csv'):.1f} s.")


if __name__ == "__main__":
    main()
