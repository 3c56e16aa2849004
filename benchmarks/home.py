"""The home page beside the paths page, and the dashboard's other pages, on simulated depots.

    python -m benchmarks.home [RECORDS...]

Each depot has 500 locomotives with six repair levels, and five years of weekly mileage.
"""

import datetime as dt
import sys

import numpy as np

from benchmarks.site import (
    YEARS,
    admin_client,
    median_seconds,
    open_site,
    saving_in,
    simulated_depot,
)

PAGES = {
    "Repair paths": "analysis:paths",
    "Home": "dashboard:home",
    "Alerts": "alerts:list",
    "Reliability": "reports:reliability",
    "Component lives": "reports:lives",
    "Compare depots": "reports:compare",
}
DAILY_KM = 500


def add_fleet(depot):
    from depots.mileage import store_readings
    from depots.models import Level, Locomotive, LocomotiveModel
    from maintenance.planning.fleet.models import CompletedRepair, Rule

    if Rule.objects.filter(depot=depot).exists():
        return
    random, today, fleet = np.random.default_rng(0), depot.today(), Locomotive.objects.of(depot)

    def then(age):
        return today - dt.timedelta(age), (YEARS * 365 - age) * DAILY_KM

    with depot.writing():
        model = LocomotiveModel.objects.obtain(depot, "Simulated")
        fleet.update(model=model)
        for rank in range(6):
            level, days = Level.objects.obtain(depot, f"C{rank + 1}"), 50 * 2**rank
            Rule.objects.create(
                depot=depot, model=model, level=level, rank=rank, km=days * DAILY_KM, days=days
            )
            done = ((each, *then(int(random.integers(days + 2)))) for each in fleet)
            CompletedRepair.objects.bulk_create(
                CompletedRepair(locomotive=each, level=level, date=day, km=km)
                for each, day, km in done
            )
        ages = range(0, YEARS * 365, 7)
        store_readings(None, [(each.pk, *then(age), None) for each in fleet for age in ages])
        depot.touch()


def timings(depot, client):
    from django.urls import reverse

    from depots.toolkit.cache import cache
    from maintenance.alerts.services import check_alerts

    save = saving_in(depot)

    def opening(name):
        def fetch():
            response = client.get(reverse(name, args=[depot.pk]))
            if response.status_code != 200:
                raise RuntimeError(f"{name} answered {response.status_code}")

        return fetch

    work = {"One check for alerts": lambda: check_alerts(depot)}
    work |= {title: opening(name) for title, name in PAGES.items()}
    for title, each in work.items():
        yield title, [median_seconds(each, before=step) for step in (save, cache.clear, None)]


def main(sizes):
    open_site()
    depots = [simulated_depot(size) for size in sizes]
    print("| Records | Work | After a new record (ms) | Cache emptied (ms) | Unchanged (ms) |")
    print("|---|---|---|---|---|")
    for size, depot in zip(sizes, depots, strict=True):
        add_fleet(depot)
        for title, times in timings(depot, admin_client()):
            print(f"| {size:,} | {title} | {' | '.join(f'{1000 * t:.0f}' for t in times)} |")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [60, 100_000, 1_000_000])
