"""The paths, tree, record and tuning pages beside scikit-learn's fit on the same simulated log."""

import argparse
import datetime as dt
from urllib.parse import urlencode

from sklearn.tree import DecisionTreeClassifier

from benchmarks.site import (
    admin_client,
    median_seconds,
    open_site,
    page_seconds,
    saving_in,
    simulated_depot,
)
from benchmarks.tree_fit import skewed_log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    open_site()
    from depots.models import Component, Locomotive, Team
    from depots.toolkit.cache import cache
    from maintenance.analysis.forms import FactorsForm
    from maintenance.analysis.profiles import Factors

    depot, client = simulated_depot(rows), admin_client()
    codes, faults = skewed_log(rows)
    peer = median_seconds(lambda: DecisionTreeClassifier(criterion="entropy").fit(codes, faults))

    team = Team.objects.find(depot, "Team 0").pk
    component = Component.objects.find(depot, "Component 0").pk
    factors = urlencode(FactorsForm.data_for(Factors().overridden(alpha={"component": 0.01})))
    pages = {
        "Paths": "paths/",
        "Paths, last year": f"paths/?from={depot.today() - dt.timedelta(365)}",
        "Paths, busiest team": f"paths/?team={team}",
        "Paths, one locomotive": f"paths/?locomotive={Locomotive.objects.find(depot, 'Loco 0').pk}",
        "Tree": "tree/",
        "Rules": "paths/rules/",
        "Record list": "records/",
        "Record list, one path": f"records/?team={team}&component={component}&fault=1",
        "Record list, search": "records/?q=repair+1234",
        "Record list, by component": "records/?sort=component",
        "Entry form": "records/new/",
        "Entry form's suggestion": f"records/suggest/?component={component}",
        "Tuning preview": f"tuning/preview/?{factors}",
        "Tuning, plain ID3 pane": f"tuning/plain/?{factors}",
    }
    print(f"{rows:,} records. scikit-learn's fit on arrays in memory: {peer * 1000:.0f} ms\n")
    print("| Page | Cache emptied | After a save | Opened again |\n|---|--:|--:|--:|")
    for name, path in pages.items():
        url = f"/d/{depot.pk}/{path}"
        steps = (cache.clear, saving_in(depot), None)
        times = [page_seconds(client, url, before=step) for step in steps]
        print(f"| {name} |", *(f"{seconds * 1000:.0f} ms |" for seconds in times))


if __name__ == "__main__":
    main()
