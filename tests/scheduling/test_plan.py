from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plan import simulate
from maintenance.scheduling.due import Mileage, Repair, Rule, assess
from maintenance.scheduling.plan.problem import (
    Calendar,
    Cause,
    Fixed,
    Level,
    Locomotive,
    Problem,
    Shop,
    Work,
)
from maintenance.scheduling.plan.solver import solve, solve_greedily
from tests.scheduling.plan_checker import check

MONDAY = date(2028, 2, 7)  # so that plans cross a leap day
EVERY_DAY = Calendar(frozenset(range(7)))
ONE_BAY = Shop(1, {}, calendar=EVERY_DAY)
ONE_DAY = Work(1, {"engine": 8})


def day(n):
    return MONDAY + timedelta(n)


def build(name, levels, repairs, daily_km=1000, w=0.5):
    mileage = Mileage(MONDAY, 10**6, daily_km)
    dues = assess([rule for rule, _ in levels], repairs, mileage, MONDAY)
    works = [work for _, work in levels]
    return Locomotive(name, [Level(*each, w) for each in zip(dues, works, strict=True)], mileage)


def due_on(name, limit, work=ONE_DAY, every=200, **more):
    return build(name, [(Rule("C1", 1, days=every), work)], [Repair(1, day(limit - every))], **more)


def two_levels(c1_limit, c2_limit):
    levels = [(Rule("C1", 1, days=80), ONE_DAY), (Rule("C2", 2, days=200), Work(3))]
    return build("A", levels, [Repair(1, day(c1_limit - 80)), Repair(2, day(c2_limit - 200))])


def planned(*locomotives, shop=ONE_BAY, fixed=(), days=60):
    problem = Problem(MONDAY, days, shop, locomotives, fixed)
    plan = solve(problem, 60)
    check(problem, plan)
    return plan


def listed(plan):
    return [(each.locomotive, each.level, (each.start - MONDAY).days) for each in plan.visits]


def test_an_empty_fleet_gives_an_empty_plan():
    assert planned().visits == []


def test_a_repair_comes_in_on_its_limit_and_the_plan_is_proven_best():
    plan = planned(due_on("A", 9), due_on("far", 61))
    assert (listed(plan), plan.km_given_up, plan.gap) == ([("A", "C1", 9)], 0, 0)


def test_weekends_holidays_and_extra_working_days():
    calendar = Calendar(holidays=frozenset({day(4)}), extra_days=frozenset({day(13)}))
    plan = planned(due_on("A", 6, Work(2)), due_on("B", 13), shop=Shop(1, {}, calendar=calendar))
    assert [(each.start, each.end) for each in plan.visits] == [
        (day(3), day(7)),
        (day(13), day(13)),
    ]
    assert plan.km_given_up == 3000


def test_the_locomotive_that_runs_less_is_the_one_brought_forward():
    plan = planned(due_on("busy", 9, w=1), due_on("idle", 9, daily_km=200, w=0))
    assert listed(plan) == [("idle", "C1", 8), ("busy", "C1", 9)]


@pytest.mark.parametrize("limit", [0, 9])
@pytest.mark.parametrize(("a", "b", "first"), [(0.9, 0.8, "A"), (0.8, 0.9, "B")])
def test_the_higher_w_goes_first(limit, a, b, first):
    assert planned(due_on("A", limit, w=a), due_on("B", limit, w=b)).visits[0].locomotive == first


def test_the_tolerance_is_used_only_when_it_saves_km():
    def by_km(name):
        return build(name, [(Rule("C1", 1, 70_000, 10), ONE_DAY)], [Repair(1, day(-60), 940_000)])

    assert listed(planned(by_km("A"))) == [("A", "C1", 10)]
    assert [each.start for each in planned(by_km("A"), by_km("B")).visits] == [day(10), day(11)]


def test_a_higher_level_due_soon_after_covers_the_lower():
    assert listed(planned(two_levels(10, 15))) == [("A", "C2", 10)]
    assert listed(planned(two_levels(10, 55))) == [("A", "C1", 10), ("A", "C2", 55)]


def test_the_next_limit_follows_from_the_planned_day():
    blocked = [Fixed("other", None, day(8), Work(3))]
    plan = planned(due_on("A", 10, every=20), fixed=blocked)
    assert [start for name, _, start in listed(plan) if name == "A"] == [7, 27, 47]


def test_a_pin_after_the_limit_stays_and_is_named():
    plan = planned(due_on("A", 10), fixed=[Fixed("A", "C1", day(13), ONE_DAY)])
    assert listed(plan) == [("A", "C1", 13)]
    assert [(each.cause, each.overdue_days) for each in plan.shortfalls] == [(Cause.FIXED, 3)]


def test_pinning_a_later_visit_leaves_the_earlier_one_in_the_plan():
    plan = planned(due_on("A", 10, every=30), fixed=[Fixed("A", "C1", day(38), ONE_DAY)])
    assert (len(plan.visits), plan.overdue_days) == (2, 0)


def test_pins_that_overbook_the_shop_stay_and_nothing_joins_them():
    plan = planned(due_on("C", 2), fixed=[Fixed(name, None, day(2), ONE_DAY) for name in "AB"])
    assert listed(plan) == [("C", "C1", 1), ("A", None, 2), ("B", None, 2)]


def test_work_in_the_shop_holds_its_bay_and_resets_its_level():
    plan = planned(due_on("A", -5), due_on("B", 1), fixed=[Fixed("A", "C1", MONDAY, Work(4))])
    assert listed(plan) == [("A", "C1", 0), ("B", "C1", 4)]
    [late] = plan.shortfalls
    assert (late.locomotive, late.cause, late.bays, late.teams) == ("B", Cause.FULL, True, ())


def test_the_reserve_is_held_back_and_the_short_team_named():
    shop = Shop(5, {"engine": 16, "brake": 16}, {"engine": 1}, EVERY_DAY)
    [late] = planned(due_on("A", 0), due_on("B", 0), shop=shop).shortfalls
    assert (late.cause, late.bays, late.teams, late.start) == (
        Cause.FULL,
        False,
        ("engine",),
        day(1),
    )


def test_a_repair_too_big_for_its_team_is_named():
    [late] = planned(due_on("A", 50), shop=Shop(1, {"engine": 7})).shortfalls
    assert (late.cause, late.teams, late.start) == (Cause.TOO_BIG, ("engine",), None)


def test_the_load_is_levelled_where_it_costs_nothing():
    rule = Rule("C1", 1, 70_000, 10)
    fleet = [build(name, [(rule, ONE_DAY)], [Repair(1, day(-60), 940_000)]) for name in "AB"]
    plan = planned(*fleet, shop=Shop(2, {"engine": 16}, calendar=EVERY_DAY))
    assert ([each.start for each in plan.visits], plan.km_given_up) == ([day(10), day(11)], 0)


@pytest.mark.parametrize("first", "AB")
def test_planning_again_keeps_days_that_are_as_good(first):
    fleet = [
        replace(due_on(name, 9), previous=frozenset({("C1", day(8 if name == first else 9))}))
        for name in "AB"
    ]
    assert planned(*fleet).visits[0].locomotive == first


def test_with_no_time_the_answer_is_still_a_plan_and_claims_no_gap():
    problem = simulate("C1–C4", 40, 1, seed=1)
    plan = solve(problem, 0)
    check(problem, plan)
    assert plan.visits and plan.gap is None


def test_a_fleet_is_planned_in_silence_with_progress(capfd):
    problem, shares = simulate("92/368-day", 60, 1, seed=1), []
    check(problem, solve(problem, 1, shares.append))
    assert capfd.readouterr() == ("", "")
    assert shares == sorted(shares) and 0 < shares[-1] <= 1


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda a, b: [a, replace(b, start=a.start, end=a.end)], "capacity"),
        (lambda a, b: [replace(a, start=day(1), end=day(1)), b], "pin"),
        (lambda a, b: [a], "overdue days"),
        (lambda a, b: [a, replace(b, level="C1", start=day(16), end=day(16))], "order of levels"),
    ],
)
def test_the_checker_catches_a_spoiled_plan(spoil, complaint):

    locomotive = two_levels(10, 15)
    levels = [replace(level, work=ONE_DAY) for level in locomotive.levels]
    pin = Fixed("other", None, day(2), ONE_DAY)
    problem = Problem(MONDAY, 60, ONE_BAY, [replace(locomotive, levels=levels)], [pin])
    plan = solve(problem)
    with pytest.raises(AssertionError, match=complaint):
        check(problem, replace(plan, visits=spoil(*plan.visits)))


teams = st.sampled_from(["engine", "brake", "unlimited"])
works = st.builds(Work, st.integers(1, 4), st.dictionaries(teams, st.integers(0, 20)))
some_days = st.frozensets(st.integers(0, 40).map(day), max_size=6)


@st.composite
def problems(draw):
    levels = []
    for rank in range(1, draw(st.integers(1, 3)) + 1):
        size = draw(st.integers(6, 25)) * rank
        limits = draw(
            st.sampled_from(
                [{"days": size}, {"km": size * 800}, {"km": size * 800, "months": rank}]
            )
        )
        tolerance = draw(st.sampled_from([0, 10]))
        levels.append((Rule(f"C{rank}", rank, tolerance_percent=tolerance, **limits), draw(works)))
    locomotives, fixed = [], []
    for name in "ABCDEFG"[: draw(st.integers(1, 7))]:
        daily_km = draw(st.sampled_from([None, 0, 450, 800, 1100]))
        ages = draw(st.dictionaries(st.integers(1, len(levels)), st.integers(0, 30), min_size=1))
        repairs = [Repair(rank, day(-age), 10**6 - 700 * age) for rank, age in ages.items()]
        locomotives.append(build(name, levels, repairs, daily_km, draw(st.floats(0, 2))))
        for start in draw(st.lists(st.integers(0, 45), max_size=2, unique=True)):
            rule, work = draw(st.sampled_from([*levels, (None, ONE_DAY)]))
            fixed.append(Fixed(name, rule and rule.level, day(start), work))
    weekdays = draw(st.sampled_from([range(5), range(7), (1, 3)]))
    shop = Shop(
        draw(st.integers(0, 4)),
        {"engine": draw(st.integers(0, 30)), "brake": draw(st.integers(8, 30))},
        {"engine": draw(st.floats(0, 8))},
        Calendar(frozenset(weekdays), draw(some_days), draw(some_days)),
    )
    return Problem(MONDAY, draw(st.integers(1, 40)), shop, locomotives, fixed)


@given(problems())
def test_no_plan_breaks_a_capacity_a_pin_or_the_order_of_levels(problem):
    plan, rule = solve(problem, 0.3), solve_greedily(problem)
    check(problem, plan)
    check(problem, rule)
    assert plan.overdue_days <= rule.overdue_days
    for each in plan.shortfalls:
        assert (each.bays or bool(each.teams)) == (each.cause in (Cause.FULL, Cause.TOO_BIG))


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 3), st.integers(1, 9)), max_size=4))
def test_small_plans_are_as_good_as_trying_every_day(jobs):
    horizon, outcomes = 8, []
    for starts in product(range(horizon + 1), repeat=len(jobs)):  # the last is "not at all"
        pairs = list(zip(starts, jobs, strict=True))
        days = [start + n for start, job in pairs if start < horizon for n in range(job[1])]
        if len(days) == len(set(days)):
            late = sum(max(start - limit, 0) for start, (limit, _, _) in pairs)
            early = sum(max(limit - start, 0) * pace * 100 for start, (limit, _, pace) in pairs)
            outcomes.append((late, early))
    fleet = [
        due_on(str(n), limit, Work(days), daily_km=pace * 100)
        for n, (limit, days, pace) in enumerate(jobs)
    ]
    plan = planned(*fleet, days=horizon)
    assert (plan.overdue_days, plan.km_given_up) == min(outcomes)
