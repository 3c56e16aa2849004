"""The plan solver beside the greedy rule, on simulated fleets.

    python -m benchmarks.plan [--seeds 3] [--locomotives 300] [--seconds 10]

Both get the same limits, levels, bays and hours. The greedy rule takes the most urgent repair
first and runs in two forms, into its latest free slot and into the free slot nearest its nominal
limit; the table shows whichever did better. Load is the work that falls due over what the shop
can do.
"""

import argparse
import math
import random
import time
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from maintenance.scheduling.due import Mileage, Repair, Rule, assess
from maintenance.scheduling.plan import greedy
from maintenance.scheduling.plan.problem import Calendar, Level, Locomotive, Problem, Shop, Work
from maintenance.scheduling.plan.solver import solve, solve_greedily

START, DAYS = date(2027, 3, 1), 90
HOLIDAYS = frozenset({date(2027, 4, 5), *(date(2027, 5, day) for day in range(1, 6))})
TEAMS = ("engine", "bogie", "electric", "brake")


def work(days: int, *hours: float) -> Work:
    return Work(days, dict(zip(TEAMS, hours, strict=True)))


FLEETS = {
    "C1–C4": [
        (Rule("C1", 1, 70_000, 10, months=3), work(1, 6, 4, 6, 3)),
        (Rule("C2", 2, 130_000, 10, months=6), work(2, 14, 12, 16, 6)),
        (Rule("C3", 3, 250_000, 10, months=12), work(4, 40, 36, 32, 16)),
        (Rule("C4", 4, 500_000, 10, months=36), work(8, 96, 104, 80, 40)),
    ],
    "92/368-day": [
        (Rule("92-day", 1, days=92), work(1, 8, 4, 6, 4)),
        (Rule("368-day", 2, days=368), work(3, 30, 18, 27, 24)),
    ],
    "monthly": [
        (Rule("辅修", 1, 23_000, 10), work(1, 6, 3, 4, 2)),
        (Rule("小修", 2, 69_000, 10), work(2, 20, 12, 14, 8)),
        (Rule("中修", 3, 276_000, 10), work(8, 120, 80, 72, 32)),
    ],
}


def locomotive(name: str, levels: list[tuple[Rule, Work]], rng: random.Random) -> Locomotive:
    """One that was kept to its rules, at a random point of its highest level's cycle."""
    daily_km = rng.uniform(450, 1000)
    repairs, since = [], math.inf
    for rule, _ in reversed(levels):
        interval = min(
            rule.km / daily_km if rule.km else math.inf,
            rule.days or (rule.months or math.inf) * 30,
        )
        since = rng.uniform(0, interval) if since == math.inf else since % interval
        ago = int(since)
        repairs.append(Repair(rule.rank, START - timedelta(ago), round(2e6 - ago * daily_km)))
    mileage = Mileage(START, 2_000_000, daily_km)
    dues = assess([rule for rule, _ in levels], repairs, mileage, START)
    w = rng.uniform(0.5, 1)
    return Locomotive(
        name, [Level(due, each, w) for due, (_, each) in zip(dues, levels, strict=True)], mileage
    )


def simulate(fleet: str, size: int, load: float, seed: int) -> Problem:
    rng = random.Random(seed)
    calendar = Calendar(holidays=HOLIDAYS)
    locomotives = [locomotive(f"L{n:04}", FLEETS[fleet], rng) for n in range(size)]
    unlimited = Problem(START, DAYS, Shop(size, {}, calendar=calendar), locomotives)
    visits = solve_greedily(unlimited, greedy.cheapest_slot).visits
    hours: Counter[str] = Counter()
    for visit in visits:
        hours.update(visit.work.hours)
    offered = load * sum(calendar.works_on(START + timedelta(n)) for n in range(DAYS))
    bays = math.ceil(sum(visit.work.days for visit in visits) / offered)
    team_hours = {team: math.ceil(hours[team] / offered) for team in TEAMS}
    return replace(unlimited, shop=Shop(bays, team_hours, calendar=calendar))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--locomotives", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--loads", type=float, nargs="+", default=[0.75, 0.9, 1.05])
    parser.add_argument("--fleets", nargs="+", choices=FLEETS, default=list(FLEETS))
    options = parser.parse_args()

    print(f"{options.locomotives} simulated locomotives over {DAYS} days\n")
    print(
        "| rules | load | seed | repairs | overdue days: greedy | solver | at least "
        "| km given up: greedy | solver | gap | seconds |"
    )
    print("|---" + "|--:" * 10 + "|")
    for fleet in options.fleets:
        for load in options.loads:
            for seed in range(options.first_seed, options.first_seed + options.seeds):
                problem = simulate(fleet, options.locomotives, load, seed)
                rule = min(
                    (solve_greedily(problem, each) for each in greedy.PREFERENCES),
                    key=lambda plan: (plan.overdue_days, plan.km_given_up),
                )
                began = time.perf_counter()
                plan = solve(problem, options.seconds)
                seconds = time.perf_counter() - began
                gap = "unknown" if plan.gap is None else f"{plan.gap:.1%}"
                print(
                    f"| {fleet} | {load:.0%} | {seed} | {len(plan.visits)} | {rule.overdue_days} "
                    f"| {plan.overdue_days} | {plan.overdue_bound} | {rule.km_given_up:,} "
                    f"| {plan.km_given_up:,} | {gap} | {seconds:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
