"""The due list and the mileage pages on a simulated fleet, beside the paths page of that depot."""

import argparse
import datetime as dt
import io
import itertools
import subprocess
import sys
import time

import numpy as np

from benchmarks.site import (
    admin_client,
    median_seconds,
    open_site,
    page_seconds,
    saving_in,
    simulated_depot,
)

MODELS = 8
DAYS_BETWEEN_REPAIRS = 84
# Every second repair is a C2, every fourth a C3, and so on.
LEVEL_EVERY = {"C4": 12, "C3": 4, "C2": 2, "C1": 1}


def fleet_tables(names, days, today):
    """Locomotives, repairs and mileage as CSV. Readings are in date order, as they are entered."""
    random = np.random.default_rng(0)
    pace = random.uniform(300, 800, len(names))
    km = (random.uniform(0, 2, (days, len(names))) * pace).cumsum(axis=0).astype(int)
    dates = [today - dt.timedelta(days - day) for day in range(days)]
    locomotives = [f"{name},M{place % MODELS}" for place, name in enumerate(names)]
    repairs = []
    for place, name in enumerate(names):
        for count, day in enumerate(range(random.integers(100), days, DAYS_BETWEEN_REPAIRS)):
            level = next(level for level, every in LEVEL_EVERY.items() if count % every == 0)
            repairs.append(f"{name},{level if count else 'C6'},{dates[day]},{km[day, place]}")
    mileage = (
        "\n".join(f"{name},{date},{each}" for name, each in zip(names, row.tolist(), strict=True))
        for date, row in zip(map(str, dates), km, strict=True)
    )
    return {
        "locomotives": "\n".join(["locomotive,model", *locomotives]),
        "repairs": "\n".join(["locomotive,level,date,km", *repairs]),
        "mileage": "\n".join(["locomotive,date,km", *mileage]),
    }


def load_fleet(depot, count, years):
    """Through the product's own import. Returns a row of the results for each table."""
    from depots.access import Access
    from depots.models import Locomotive, LocomotiveModel
    from maintenance.imports.services import import_file
    from maintenance.planning.fleet.rulebook import add_examples

    for number in range(MODELS):
        add_examples(
            Access.of_command(depot), LocomotiveModel.objects.obtain(depot, f"M{number}"), "c1-c6"
        )
    names = [f"Loco {number}" for number in range(count)]
    results = {}
    for kind, text in fleet_tables(names, years * 365, depot.today()).items():
        start = time.perf_counter()
        rows = import_file(Access.of_command(depot), text.encode(), kind=kind)
        count = rows.added + rows.updated + rows.already_stored
        results[f"Import {count:,} rows of {kind}"] = time.perf_counter() - start
    Locomotive.objects.filter(depot=depot, model=None).update(is_active=False)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomotives", type=int, default=2000)
    parser.add_argument("--years", type=int, default=5)
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    open_site()
    from django.core.management import call_command

    from depots.models import Locomotive
    from depots.toolkit.cache import cache
    from maintenance.planning.fleet.status import standings

    depot, client = simulated_depot(options.records), admin_client()
    results = {}
    if not Locomotive.objects.filter(depot=depot).exclude(model=None).exists():
        results = load_fleet(depot, options.locomotives, options.years)
    site, fleet = f"/d/{depot.pk}/", standings(depot)
    first = fleet[0].locomotive.pk
    results["Paths page, for comparison"] = page_seconds(
        client, site + "paths/", before=saving_in(depot)
    )
    results["Due list, first view after the whole fleet's km change"] = median_seconds(
        lambda: client.get(site + "due/"), before=cache.remember((depot.pk, "dues"), dict).clear
    )
    for name, path in {
        "Due list, later views": "due/",
        "Due list, sorted by km left": "due/?sort=km_left",
        "Due list, as of a year ago": f"due/?as_of={depot.today() - dt.timedelta(365)}",
        "Due list as CSV": "due/?export=csv",
        "Locomotive page": f"locomotives/{first}/?km=5000",
        "One locomotive's readings": f"mileage/{first}/",
        "Mileage grid": "mileage/",
    }.items():
        results[name] = page_seconds(client, site + path, before=saving_in(depot))

    extra_km = itertools.count(100)

    def save_grid():
        more = next(extra_km)
        typed = {f"km-{each.locomotive.pk}": each.meter_km + more for each in fleet}
        response = client.post(f"{site}mileage/", {"date": depot.today(), "unit": 1, **typed})
        if response.status_code != 302:
            raise RuntimeError("The grid refused the readings")

    arguments = ["due", "--depot", depot.name, "--format", "json"]
    results["Saving the whole grid"] = median_seconds(save_grid, repeats=3)
    results["`due`, in a running process"] = median_seconds(
        lambda: call_command(*arguments, stdout=io.StringIO()), repeats=3
    )
    command = [sys.executable, "manage.py", *arguments]
    results["`due`, from start to exit"] = median_seconds(
        lambda: subprocess.run(command, check=True, capture_output=True), repeats=1
    )
    print(f"{len(fleet):,} locomotives with {sum(len(each.rules) for each in fleet):,} limits,")
    print(f"{options.years} years of daily readings and {options.records:,} records, simulated.\n")
    print("| Work | Time |\n|---|--:|")
    for name, seconds in results.items():
        print(f"| {name} | {seconds * 1000:,.0f} ms |")


if __name__ == "__main__":
    main()
