"""Judges a plan by living through it day by day. It shares no code with the planner or due.py."""

from collections import Counter, defaultdict
from datetime import timedelta

from dateutil.relativedelta import relativedelta


def is_working(calendar, day):
    if day in calendar.extra_days:
        return True
    return day.weekday() in calendar.weekdays and day not in calendar.holidays


def each_day(first, last):
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def check(problem, plan):
    """Raises AssertionError at the first thing wrong with the plan."""
    kept = [(visit.locomotive, visit.level, visit.start) for visit in plan.visits if visit.fixed]
    assert Counter(kept) == Counter((f.locomotive, f.level, f.start) for f in problem.fixed), "pin"
    check_capacity(problem, plan)
    overdue = 0
    for locomotive in problem.locomotives:
        visits = [visit for visit in plan.visits if visit.locomotive == locomotive.name]
        days = overdue_days(problem, locomotive, visits)
        named = [each for each in plan.shortfalls if each.locomotive == locomotive.name]
        assert days == sum(each.overdue_days for each in named), "overdue days"
        overdue += days
    assert plan.overdue_bound <= overdue


def check_capacity(problem, plan):
    shop = problem.shop
    works = {
        (locomotive.name, level.due.rule.level): level.work
        for locomotive in problem.locomotives
        for level in locomotive.levels
    }
    used, chosen = defaultdict(float), set()
    for visit in plan.visits:
        work = visit.fixed.work if visit.fixed else works[visit.locomotive, visit.level]
        days = [day for day in each_day(visit.start, visit.end) if is_working(shop.calendar, day)]
        assert len(days) == work.days and days[-1] == visit.end, "length"
        if not visit.fixed:
            assert days[0] == visit.start, "working day"
            assert 0 <= (visit.start - problem.start).days < problem.days, "horizon"
            for other in plan.visits:
                if other is not visit and other.locomotive == visit.locomotive:
                    assert other.end < visit.start or visit.end < other.start, "two at once"
        needs = {None: 1} | {team: hours / work.days for team, hours in work.hours.items() if hours}
        for day in days:
            for resource, amount in needs.items():
                used[day, resource] += amount
                if not visit.fixed:
                    chosen.add((day, resource))

    limits = {None: shop.bays} | {
        team: max(hours - shop.reserve_hours.get(team, 0), 0)
        for team, hours in shop.team_hours.items()
    }
    over = {key for key, amount in used.items() if amount > limits.get(key[1], amount) + 1e-6}
    assert not over & chosen, "capacity"


def overdue_days(problem, locomotive, visits):
    """Days that end with the locomotive still out of the shop, and a limit gone by next morning.

    It also checks the order of levels: no chosen visit leaves a higher level overdue behind it.
    """
    mileage = locomotive.mileage
    pace = (mileage.daily_km or 0) if mileage else 0
    rules = [level.due.rule for level in locomotive.levels]
    ranks = {rule.level: rule.rank for rule in rules}
    since = {}  # rule -> (day of its baseline, km used by a day, that day)
    for level in locomotive.levels:
        if baseline := level.due.baseline:
            known = mileage and baseline.km is not None
            km = (mileage.km - baseline.km, mileage.day) if known else (None, None)
            since[level.due.rule] = baseline.day, *km

    def passed(rule, day):
        if rule not in since:
            return False
        repaired, km, counted = since[rule]
        if rule.days and day > repaired + timedelta(rule.days):
            return True
        if rule.months and day > repaired + relativedelta(months=rule.months):
            return True
        if not rule.km or km is None:
            return False
        return km + pace * (day - counted).days > rule.km * (100 + rule.tolerance_percent) / 100

    overdue = 0
    for day in each_day(problem.start, problem.start + timedelta(problem.days - 1)):
        for visit in visits:
            if visit.start == day and visit.level:
                rank = ranks[visit.level]
                left_behind = [rule for rule in rules if rule.rank > rank and passed(rule, day)]
                assert visit.fixed or not left_behind, "order of levels"
                since |= {rule: (visit.end, 0, visit.end) for rule in rules if rule.rank <= rank}
        if not any(visit.start <= day <= visit.end for visit in visits):
            overdue += any(passed(rule, day + timedelta(1)) for rule in rules)
    return overdue
