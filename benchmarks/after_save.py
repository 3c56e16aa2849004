"""Today, the paths and the tree just after a record is saved, beside scikit-learn's fit.

Each depot has 500 locomotives with six repair levels, and five years of weekly mileage.
"""

from sklearn.tree import DecisionTreeClassifier

from benchmarks.home import add_fleet
from benchmarks.site import (
    admin_client,
    median_seconds,
    open_site,
    page_seconds,
    saving_in,
    simulated_depot,
)
from benchmarks.tree_fit import skewed_log

PAGES = {"Today": "", "Paths": "paths/", "Tree": "tree/"}
SMALL, LARGE = 100_000, 1_000_000
REPEATS = 15


def timings(rows):
    depot, client = simulated_depot(rows), admin_client()
    add_fleet(depot)
    save = saving_in(depot)
    return {
        name: page_seconds(client, f"/d/{depot.pk}/{path}", before=save, repeats=REPEATS)
        for name, path in PAGES.items()
    }


def main():
    open_site()
    small, large = timings(SMALL), timings(LARGE)
    codes, faults = skewed_log(LARGE)
    peer = median_seconds(lambda: DecisionTreeClassifier(criterion="entropy").fit(codes, faults))
    print(f"scikit-learn's fit on {LARGE:,} rows in memory: {peer * 1000:.0f} ms\n")
    print(f"| Page | {SMALL:,} | {LARGE:,} | Growth | Share of that fit |\n|---|--:|--:|--:|--:|")
    for name in PAGES:
        few, many = small[name], large[name]
        times = f"{few * 1000:.0f} ms | {many * 1000:.0f} ms"
        print(f"| {name} | {times} | {many / few:.2f}× | 1/{peer / many:.0f} |")


if __name__ == "__main__":
    main()
