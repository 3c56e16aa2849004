"""Three simulated years of repair records.

Planted in them: turbochargers lead on the DF4B; traction motor faults have tripled in the last
weeks; air dryers fail in winter and radiators in summer; brake shoes wear out with age; and three
locomotives in poor condition keep coming back with one component each.
"""

import csv
import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np

from depots.models import Depot, Grade, Level, Locomotive, LocomotiveModel

DAYS = 3 * 365
# Model: how many, traction, usual km a day, and the first running number.
FLEET = {
    "DF4B": (34, "diesel", 420, 1101),
    "DF8B": (22, "diesel", 480, 5201),
    "HXN5": (16, "diesel", 560, 301),
    "HXD3": (28, "electric", 720, 101),
}
LEVELS = ("C1", "C2", "C3", "C4", "C5", "C6")
REPEAT_OFFENDERS = {"DF4B-1107": "water_pump", "DF8B-5213": "injector", "HXD3-0119": "converter"}
CONDITION_FACTOR = {Grade.GOOD: 0.85, Grade.MEDIUM: 1.1, Grade.POOR: 1.6}
DAYS_BETWEEN_INSPECTIONS = 90
WEAR_SHAPE = 3.0
NO_FAULT_FOUND = {"zh": "例行检查", "en": "Routine inspection"}


def create_fleet(depot: Depot, random: np.random.Generator) -> list[Locomotive]:
    for level in LEVELS:
        Level.objects.obtain(depot, level)
    fleet = []
    for name, (count, _traction, daily_km, first) in FLEET.items():
        model = LocomotiveModel.objects.create(depot=depot, name=name, usual_daily_km=daily_km)
        for number in range(first, first + count):
            running_number = f"{name}-{number:04d}"
            condition, route = map(str, random.choice(Grade.values, 2, p=[0.55, 0.37, 0.08]))
            fleet.append(
                Locomotive.objects.create(
                    depot=depot,
                    name=running_number,
                    model=model,
                    condition=Grade.POOR if running_number in REPEAT_OFFENDERS else condition,
                    route=route,
                )
            )
    return fleet


def simulate_records(
    fleet: Sequence[Locomotive], today: dt.date, language: str, random: np.random.Generator
) -> dict[str, list[Any]]:
    """Columns for `import_columns`, in date order."""
    suffix = language[:2]
    dates = [today - dt.timedelta(age) for age in range(DAYS - 1, -1, -1)]
    winter = np.cos(2 * np.pi * (np.array([day.timetuple().tm_yday for day in dates]) - 15) / 365)
    with (resources.files(__package__) / "components.csv").open(encoding="utf-8") as file:
        parts = list(csv.DictReader(file))

    events = []
    for locomotive in fleet:
        traction = FLEET[str(locomotive.model)][1]
        inspections = np.arange(random.integers(90), DAYS, DAYS_BETWEEN_INSPECTIONS)
        for part in parts:
            if part["traction"] in ("all", traction):
                checked = inspections[random.random(len(inspections)) < 0.55]
                events += [(day, locomotive, part, False) for day in checked]
                failed = _fault_days(locomotive, part, winter, random)
                events += [(day, locomotive, part, True) for day in failed]
    events.sort(key=lambda event: event[0])

    columns = defaultdict(list)
    for day, locomotive, part, fault in events:
        contents = part[f"contents_{suffix}"].split("|")
        hours = float(part["hours"]) * random.lognormal(0, 0.3) if fault else 0.5
        row = {
            "date": dates[day],
            "locomotive": locomotive.name,
            **{name: part[f"{name}_{suffix}"] for name in ("team", "subgroup", "component")},
            "content": contents[int(len(contents) * random.random() ** 2)]
            if fault
            else NO_FAULT_FOUND[suffix],
            "fault": fault,
            "form": "6" if fault and random.random() < 0.7 else "28",
            "hours": max(round(hours * 2) / 2, 0.5),
        }
        for name, value in row.items():
            columns[name].append(value)
    return dict(columns)


def _fault_days(
    locomotive: Locomotive, part: dict[str, str], winter: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    daily = float(part["faults_a_year"]) * CONDITION_FACTOR[Grade(locomotive.condition)] / 365
    if part["id"] == "shoe":
        days = (random.weibull(WEAR_SHAPE, 40) / daily).cumsum() - 2 * 365
        return days[(days >= 0) & (days < DAYS)].astype(int)
    rate = np.full(DAYS, daily)
    if part["id"] == "turbo":
        rate *= 1.5 if str(locomotive.model) == "DF4B" else 0.6
    elif part["id"] == "motor":
        rate[-35:] *= 3
    elif part["id"] in ("dryer", "radiator"):
        rate *= 1 + (0.9 if part["id"] == "dryer" else -0.9) * winter
    if REPEAT_OFFENDERS.get(locomotive.name) == part["id"]:
        rate[-150:] += 1 / 12
    return np.flatnonzero(random.random(DAYS) < rate)
