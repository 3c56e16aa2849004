"""The logs that forecasts are scored on: public ones, cut and grouped, and simulated ones."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from maintenance.mining.forecasting.history import FaultLog, Visits

KINDS = ("steady", "jumps", "shutdown", "renaming", "turnover", "clumps", "growth")
PATH = ("team", "component")
VEHICLE = ("vehicle",)


class Case(NamedTuple):
    name: str
    log: FaultLog
    end: int
    windows: int = 12


@cache
def _records(folder: Path, source: str) -> pd.DataFrame:
    if source == "Cincinnati":
        table = pd.read_csv(folder / "cincinnati.csv.gz")
        columns = ["date", "asset_id", "location_name", "department_name", "repair_reason_desc"]
        fault = table["job_type"] == "REPAIR"
    elif source == "Excavators":
        table, fault = pd.read_csv(folder / "excavators.csv"), True
        columns = ["BscStartDate", "Asset", "MajorSystem", "Part", "OriginalShorttext"]
    else:
        sheets = pd.read_excel(folder / "toronto-2018.xlsx", sheet_name=None, engine="calamine")
        table, fault = pd.concat(sheets.values(), ignore_index=True).assign(Content=""), True
        columns = ["Date", "Vehicle", "Line", "Code", "Content"]
    records = table[columns].set_axis(["date", "vehicle", "team", "component", "content"], axis=1)
    records = records.assign(date=pd.to_datetime(records["date"]), fault=fault)
    return records.sort_values("date", kind="stable")


def _case(name: str, records: pd.DataFrame, by: tuple[str, ...], windows: int = 12) -> Case:
    def codes(*columns: str) -> np.ndarray:
        return records.groupby(list(columns), dropna=False).ngroup().to_numpy()

    if "vehicle" in by:
        records = records[records["vehicle"] != 0]  # Toronto's placeholder
    unit, fault = codes(*by), records["fault"].to_numpy()
    day = (records["date"] - records["date"].min()).dt.days.to_numpy()
    labels = map(codes, ("team", "component", "content"))
    visits = Visits(unit, day, fault, *labels) if by == VEHICLE else None
    log = FaultLog(unit[fault], day[fault], int(unit.max()) + 1, 0, visits)
    return Case(name, log, int(day.max()), windows)


def headline(folder: Path) -> Iterator[Case]:
    """The method's fixed constants were chosen with these in view."""
    for source, since, windows in (
        ("Cincinnati", "2017", 12),
        ("Excavators", "", 12),
        ("Toronto", "", 6),
    ):
        records = _records(folder, source)
        name = f"{source} from {since}" if since else source
        records = records[records["date"] >= (since or "1900")]
        yield _case(f"{name}, by path", records, PATH, windows)
        yield _case(f"{name}, by vehicle", records, VEHICLE, windows)


def other_cuts(folder: Path) -> Iterator[Case]:
    """Other periods and groupings of the same logs."""
    for source, first, last, by in (
        ("Cincinnati", "2008-01", "2010-06", PATH),
        ("Cincinnati", "2008-01", "2014-01", VEHICLE),
        ("Cincinnati", "2012-01", "2017-01", VEHICLE),
        ("Cincinnati", "2019-01", "2021-02", VEHICLE),
        ("Cincinnati", "2013-01", "2019-01", ("team", "content")),
        ("Cincinnati", "2015-01", "2021-01", ("team",)),
        ("Cincinnati", "2021-06", "2022-03", PATH),
        ("Excavators", "2001-01", "2004-03", PATH),
        ("Excavators", "2001-01", "2008-06", PATH),
        ("Excavators", "2001-01", "2005-06", VEHICLE),
        ("Excavators", "2001-01", "2009-06", VEHICLE),
        ("Excavators", "2005-01", "2011-01", ("vehicle", "team")),
        ("Toronto", "2018-01", "2018-07", ("component",)),
        ("Toronto", "2018-05", "2019-01", ("vehicle", "team")),
    ):
        records = _records(folder, source)
        records = records[records["date"].between(first, last, inclusive="left")]
        yield _case(f"{source} {first} to {last}, by {' and '.join(by)}", records, by)


def draw(rates: np.ndarray, rng: np.random.Generator) -> FaultLog:
    """Poisson faults from daily rates shaped (units, days)."""
    counts = rng.poisson(rates.T)
    day, unit = np.nonzero(counts)
    return FaultLog(unit.repeat(counts[day, unit]), day.repeat(counts[day, unit]), len(rates), 0)


def simulated(kind: str, units: int = 200, days: int = 800) -> Case:
    rng = np.random.default_rng([100, KINDS.index(kind)])
    rates = rng.lognormal(-3, 1.3, (units, 1)) * np.ones(days)
    day = np.arange(days)
    moment = rng.integers(0, days, (units, 1))
    if kind == "jumps":
        rates *= np.where(day > moment, rng.choice([0.25, 1, 1, 4], (units, 1)), 1)
    elif kind == "shutdown":
        rates[:, -220:-130] *= 0.1
    elif kind == "renaming":
        rates[0::4, -170:], rates[1::4, :-170] = 0, 0
    elif kind == "turnover":
        rates *= np.where(np.arange(units)[:, None] % 2, day > moment, day < moment + 200)
    elif kind == "clumps":
        rates *= rng.gamma(0.05, 20, rates.shape)
    elif kind == "growth":
        rates *= 2 ** (day / 365)
    return Case(f"Simulated: {kind}", draw(rates, rng), days - 1)
