"""`import_fleet` and `due` on random fleets, beside a plain calculation that shares no code."""

import csv
import datetime as dt
import io
import math
import os
import random
from fractions import Fraction

import pytest
import xlsxwriter

DAY = dt.timedelta(1)
SEEDS = int(os.environ.get("RANDOM_FLEETS", 10))
FIRST = dt.date(2023, 8, 1)
AWKWARD = ["2023-08-31", "2023-11-30", "2023-12-31", "2024-01-31", "2024-02-29", "2024-03-31"]
X = {"good": (0.3, 0.5, 0.7), "medium": (0.45, 0.65, 0.85), "poor": (0.6, 0.8, 1.0)}
CHINESE = {
    "model": "车型",
    "level": "修程",
    "rank": "等级",
    "km": "走行公里（万公里）",
    "tolerance_percent": "允差(%)",
    "days": "周期(天)",
    "months": "周期(月)",
    "locomotive": "车号",
    "condition": "车况",
    "route": "线路",
    "date": "日期",
    "good": "良好",
    "medium": "中等",
    "poor": "较差",
}


def random_fleet(draw):
    rules, locomotives, repairs, mileage = [], [], [], []
    for model in ("HXD3", "DF4"):
        for rank in (1, 2, 3):
            km = draw.choice([None, 30_000, 70_000]) if rank > 1 else 20_000
            days, months = draw.choice([(92, None), (None, 1), (None, 3), (None, 12), (91, 3)])
            timed = km is None or draw.random() < 0.7
            rules.append(
                {"model": model, "level": f"C{rank}", "rank": rank, "km": km}
                | {"tolerance_percent": draw.choice([None, 2.5, 7, 10])}
                | {"days": days if timed else None, "months": months if timed else None}
            )
    for number in range(25):
        name, grades = f"HXD3-{number:04}", draw.choices(list(X), k=2)
        model = draw.choice(["HXD3", "DF4"])
        locomotives.append(
            {"locomotive": name, "model": model, "condition": grades[0], "route": grades[1]}
        )
        # Round figures, so that the km often land on a limit or an edge of its window exactly.
        km, meter = 100_000, {}
        for age in range(400):
            km += draw.choice([0, 100, 500]) if number % 7 else 0
            meter[FIRST + age * DAY] = km
        days = [*map(dt.date.fromisoformat, AWKWARD), *draw.sample(list(meter), 6)]
        read = {day: meter[day] for day in draw.sample(days, draw.choice([0, 1, 2, 8]))}
        for day in set(draw.sample(days, draw.randrange(4))):
            for rank in draw.sample([1, 2, 3], draw.choice([1, 1, 2, 3])):
                km = meter[day] if draw.random() < 0.75 else None
                repairs.append({"locomotive": name, "level": f"C{rank}", "date": day, "km": km})
        own = [each for each in repairs if each["locomotive"] == name and each["km"]]
        if own and number % 2:
            last = max(own, key=lambda each: each["date"])
            rule = next(each for each in rules if each["model"] == model)
            edge = draw.choice([-1, 0, 1]) * int(200 * (rule["tolerance_percent"] or 0))
            read = {day: km for day, km in read.items() if day <= last["date"]}
            read[last["date"] + 20 * DAY] = last["km"] + 20_000 + edge + draw.choice([-1, 0, 1])
        mileage += [{"locomotive": name, "date": day, "km": km} for day, km in read.items()]
    return {"rules": rules, "locomotives": locomotives, "repairs": repairs, "mileage": mileage}


def months_after(day, months):
    year, month = day.year, day.month + months
    while month > 12:
        year, month = year + 1, month - 12
    first = dt.date(year, month, 1)
    return max(each for n in range(day.day) if (each := first + n * DAY).month == month)


def answer(fleet, locomotive, rule, today):
    """Status, due km, time limit, expected date and W, with Z at 0.5."""

    def own(table):
        name = locomotive["locomotive"]
        return [row for row in fleet[table] if row["locomotive"] == name and row["date"] <= today]

    done = [row["date"] for row in own("repairs") if int(row["level"][1]) >= rule["rank"]]
    if not done:
        return "unknown", None, None, None, None
    since = max(done)
    km = {row["date"]: row["km"] for row in own("mileage") + own("repairs") if row["km"]}
    limits = [since + rule["days"] * DAY] if rule["days"] else []
    limits += [months_after(since, rule["months"])] if rule["months"] else []
    due_date, due_km = min(limits, default=None), None
    shares = [(today - since) / (due_date - since)] if due_date else []
    overdue, in_window = bool(due_date and today > due_date), False
    if rule["km"] and since in km:
        last = max(km)
        first = min(day for day in km if last - day <= 90 * DAY)
        pace = Fraction(km[last] - km[first], (last - first).days) if first < last else 500
        due_km = km[since] + rule["km"]
        tolerance = rule["km"] * Fraction(str(rule["tolerance_percent"] or 0)) / 100
        overdue |= km[last] > due_km + tolerance
        in_window = km[last] >= due_km - tolerance
        shares.append((km[last] - km[since]) / rule["km"])
        if pace:
            limits.append(max(last + math.ceil((due_km - km[last]) / pace) * DAY, since))
        elif km[last] >= due_km:
            limits.append(last)
    expected = min(limits, default=None)
    status = "soon" if in_window or (expected and expected - today <= 14 * DAY) else "ok"
    status = "overdue" if overdue else "unknown" if rule["km"] and not due_km else status
    x = X[locomotive["condition"]][list(X).index(locomotive["route"])]
    w = pytest.approx(0.2 * x + 0.5 * max(shares) + 0.15) if shares else None
    return status, due_km, due_date and str(due_date), expected and str(expected), w


def save(rows, path, style):
    def cell(name, value):
        if value is None or style == "plain":
            return value
        if style == "semicolons":
            is_day = isinstance(value, dt.date)
            return f"{value:%d.%m.%Y}" if is_day else str(value).replace(".", ",")
        if name == "date" and style == "gbk":
            return f"{value.year}/{value.month}/{value.day}"
        return value / 10_000 if name == "km" else CHINESE.get(value, value)

    header = [CHINESE[name] if style in ("gbk", "xlsx") else name for name in rows[0]]
    table = [header, *([cell(*each) for each in row.items()] for row in rows)]
    if style == "xlsx":
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate([["机务段台账"], *table]):
                sheet.write_row(line, 0, row)
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=";" if style == "semicolons" else ",").writerows(table)
        path.write_bytes(text.getvalue().encode("gbk" if style == "gbk" else "utf-8-sig"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_order_and_format_gives_the_plain_answer(run_json, tmp_path, seed):
    draw = random.Random(seed)
    fleet = random_fleet(draw)
    for kind in draw.sample(list(fleet), 4):
        style = draw.choice(["plain", "semicolons", "gbk", "xlsx"])
        path = tmp_path / f"{kind}.{'xlsx' if style == 'xlsx' else 'csv'}"
        save(draw.sample(fleet[kind], len(fleet[kind])), path, style)
        run_json("import_fleet", kind, path, *["--encoding=gbk"] * (style == "gbk"))

    month_ends = [dt.date(2024, month, 1) - back * DAY for month in (3, 5, 6) for back in (0, 1)]
    for today in [*month_ends, *(FIRST + draw.randrange(600) * DAY for _ in range(6))]:
        keys = ("status", "due_km", "due_date", "expected_date", "w")
        found = {
            (item["locomotive"], item["level"]): tuple(item[key] for key in keys)
            for item in run_json("due", "--as-of", today)["items"]
        }
        assert found == {
            (locomotive["locomotive"], rule["level"]): answer(fleet, locomotive, rule, today)
            for locomotive in fleet["locomotives"]
            for rule in fleet["rules"]
            if rule["model"] == locomotive["model"]
        }, today
