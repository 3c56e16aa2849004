"""Work order pages and steps, in a young depot and in one with years of simulated orders.

python -m benchmarks.orders [--records N ...]
"""

import argparse
import datetime as dt
import random

from benchmarks.site import (
    admin_client,
    median_seconds,
    open_site,
    page_seconds,
    saving_in,
    simulated_depot,
)

RECORDS_PER_ORDER = 10
OPEN_DEFECTS = 100
CHECKLIST_LINES = 100


def add_history(depot, user):
    """Finished defects, stored directly, each with its line, five steps and a stay."""
    from django.db import connection

    from maintenance.planning.orders.figures import start_of
    from maintenance.planning.orders.flow import MAIN_STEPS
    from maintenance.planning.orders.models import Stay, Step, Task, WorkOrder
    from maintenance.records.models import Record

    rows = Record.objects.filter(depot=depot).order_by("pk").values_list("pk", flat=True)
    chosen = Record.objects.in_bulk(list(rows)[::RECORDS_PER_ORDER]).values()
    orders, tasks, stays = [], [], []
    for number, record in enumerate(chosen, 1):
        at, shared = start_of(depot, record.date), {"locomotive_id": record.locomotive_id}
        order = WorkOrder(depot=depot, number=number, kind="defect", state="accepted", **shared)
        order.component_id, order.description = record.component_id, f"Symptom {number}"
        order.raised_at, order.finished_at = at, at + dt.timedelta(hours=5)
        orders.append(order)
        crew = {name: getattr(record, name) for name in ("component_id", "team_id", "subgroup_id")}
        tasks.append(Task(order=order, record=record, stage="closed", **crew))
        stays.append(
            Stay(depot=depot, order=order, came_in_at=at, released_at=order.finished_at, **shared)
        )
    with depot.writing(), connection.cursor() as cursor:
        for model, objects in ((WorkOrder, orders), (Task, tasks), (Stay, stays)):
            model.objects.bulk_create(objects)
        for action in MAIN_STEPS:
            cursor.execute(
                f"INSERT INTO {Step._meta.db_table} (order_id, action, user_id, at, note)"
                f" SELECT id, %s, %s, raised_at, '' FROM {WorkOrder._meta.db_table}"
                " WHERE depot_id = %s",
                [action.value, user.pk, depot.pk],
            )


def add_open_work(access):
    """Defects in work, one that needs a team, and a scheduled repair with a long checklist."""
    from depots.models import Component, Level, Locomotive, LocomotiveModel, Subgroup
    from maintenance.planning.fleet.models import ChecklistItem, Rule
    from maintenance.planning.orders import services

    depot, pick = access.depot, random.Random(0).choice
    locomotives, components, subgroups = (
        list(model.objects.of(depot)) for model in (Locomotive, Component, Subgroup)
    )
    with depot.writing():
        for _ in range(OPEN_DEFECTS):
            order = services.raise_order(access, pick(locomotives), "x", component=pick(components))
            subgroup = pick(subgroups)
            order = services.assign_team(access, order, subgroup.team)
            services.assign_subgroup(access, order, subgroup)
        locomotive = locomotives[0]
        locomotive.model = LocomotiveModel.objects.obtain(depot, "Model")
        locomotive.save()
        level = Level.objects.obtain(depot, "C4")
        rule = Rule.objects.create(
            depot=depot, model=locomotive.model, level=level, rank=4, days=1000
        )
        for component in components[:CHECKLIST_LINES]:
            subgroup = pick(subgroups)
            ChecklistItem.objects.create(
                rule=rule, component=component, team=subgroup.team, subgroup=subgroup
            )
        repair = services.schedule_repair(access, locomotive, level, depot.today())
        services.bring_in(access, repair)
        services.raise_order(access, locomotive, "x", component=components[0])


def measure(records):
    from depots.access import access_to
    from depots.models import User
    from maintenance.planning.orders import board, figures, services
    from maintenance.planning.orders.models import WorkOrder

    depot, client = simulated_depot(records), admin_client()
    access = access_to(depot.pk, User.objects.get(username="benchmark"))
    if not WorkOrder.objects.filter(depot=depot).exists():
        add_history(depot, access.user)
        add_open_work(access)
    defect = figures.open_orders(depot).defects().filter(state="raised").first()
    repair = figures.open_orders(depot).scheduled().get()
    team = repair.tasks.first().team
    root, year = f"/d/{depot.pk}", (depot.today() - dt.timedelta(365), depot.today())
    month = depot.today() - dt.timedelta(30)
    pages = {
        f"Shop board, {OPEN_DEFECTS} locomotives in": f"{root}/board/",
        "Open orders": f"{root}/orders/",
        "All orders": f"{root}/orders/?state=all",
        "All orders, by locomotive": f"{root}/orders/?state=all&sort=locomotive",
        "One team's orders": f"{root}/orders/?state=all&team={team.pk}",
        "Search": f"{root}/orders/?state=all&q=symptom+77",
        "A month of orders as CSV": f"{root}/orders/?state=all&from={month}&export=csv",
        "Time out of service": f"{root}/board/stays/",
        "A defect, with its suggested team": defect.get_absolute_url(),
        f"A checklist of {repair.tasks.count()} lines": repair.get_absolute_url(),
        "One team's work sheets": f"{root}/board/print/?team={team.pk}",
    }
    times = {
        name: page_seconds(client, url, before=saving_in(depot), repeats=3)
        for name, url in pages.items()
    }
    times["The board's check for changes"] = median_seconds(lambda: board.stamp(depot))
    times["A year's downtime, plan kept and acceptance"] = median_seconds(
        lambda: [
            figure(depot, *year)
            for figure in (figures.downtime, figures.plan_kept, figures.first_time_acceptance)
        ]
    )

    def raise_and_cancel():
        services.cancel(access, services.raise_order(access, defect.locomotive, "x"), "x")

    times["Raising and cancelling an order"] = median_seconds(raise_and_cancel)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 1_000_000])
    sizes = parser.parse_args().records
    open_site()
    results = [measure(size) for size in sizes]
    headings = [f"{size:,} records, {size // RECORDS_PER_ORDER:,} orders (ms)" for size in sizes]
    print("| Work |", " | ".join(headings), "|")
    print("|---|" + "---:|" * len(sizes))
    for row in zip(*(result.items() for result in results), strict=True):
        print(f"| {row[-1][0]} |", " | ".join(f"{1000 * took:.0f}" for _, took in row), "|")


if __name__ == "__main__":
    main()
