import datetime as dt
from typing import Any

from ninja import Field, Router, Schema

from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import active_factors
from maintenance.api.endpoints.common import ApiRequest, answers, name_of
from maintenance.api.endpoints.failures import FailureSummary
from maintenance.dashboard.morning import MOST_PATHS, Engine, ModelCount, morning_sheet

router = Router(tags=["Morning sheet"])


class ModelOut(Schema):
    model: str | None
    total: int
    available: list[str] = Field(description="In service or in reserve, and not in the shop.")
    overdue: list[str] = Field(description="Among the available.")
    reserve: list[str] = Field(description="Among the available.")
    in_shop: list[str]
    away: dict[str, list[str]] = Field(description="By state.")


class OrderBrief(Schema):
    number: int
    locomotive: str = name_of("locomotive")
    state: str
    subject: str
    reason: str
    planned_date: dt.date | None
    review_date: dt.date | None


class StayBrief(Schema):
    locomotive: str = name_of("locomotive")
    bay: str
    came_in_at: dt.datetime
    promised_at: dt.datetime | None
    released_at: dt.datetime | None


class WaitOut(Schema):
    locomotive: str = name_of("locomotive")
    stay: StayBrief | None
    orders: list[OrderBrief]


class PathBrief(Schema):
    steps: dict[str, str | None]
    faults: int


class MorningOut(Schema):
    day: dt.date
    fleet: list[ModelOut]
    failures_since: dt.date
    failures: list[FailureSummary]
    open_failures: int
    late_failures: int = Field(description="Those with an action past its deadline.")
    to_come_in: list[OrderBrief]
    came_in: list[StayBrief]
    to_go_out: list[WaitOut] = Field(description="Promised by tonight, or with no work left.")
    went_out: list[StayBrief]
    waiting: list[WaitOut]
    paths: list[PathBrief]


@router.get("/morning-sheet", response=answers(MorningOut))
def get_morning_sheet(request: ApiRequest) -> dict[str, Any]:
    depot = request.auth.depot
    sheet = morning_sheet(depot)
    paths = PathReport(depot, {}, active_factors(depot)).paths(limit=MOST_PATHS)
    return vars(sheet) | {"fleet": [_model(count) for count in sheet.fleet], "paths": paths}


def _model(count: ModelCount) -> dict[str, Any]:
    groups = ("available", "overdue", "reserve", "in_shop")
    return {
        "model": count.model,
        "total": count.total,
        "away": {state.value: _names(engines) for state, engines in count.away.items()},
        **{group: _names(getattr(count, group)) for group in groups},
    }


def _names(engines: list[Engine]) -> list[str]:
    return [engine.name for engine in engines]
