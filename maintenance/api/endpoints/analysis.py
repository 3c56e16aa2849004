import datetime as dt
from typing import Any, Literal

from django.http import JsonResponse
from ninja import Field, Query, Router, Schema

from maintenance.analysis.forms import parse_overrides
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import active_factors
from maintenance.analysis.trees import RepairTree
from maintenance.api.endpoints.common import ApiRequest, Day, Name, Page, Paging, answers
from maintenance.api.endpoints.selection import Selection
from maintenance.forecasts.expected import DEFAULT_DAYS, MOST_DAYS
from maintenance.forecasts.summary import forecast_summary
from maintenance.mining.paths import Basis

router = Router(tags=["Analysis"])


class Overrides(Schema):
    alpha: list[Name] = Field([], description="Such as subgroup=0.5")
    beta: list[Name] = Field([], description="Such as content=-inf")
    threshold: Name | None = Field(None, description="From 0 to 1; 0 gives every rule")
    basis: Basis | None = None


class ContentOut(Schema):
    content: str | None
    faults: int


class PathOut(Schema):
    steps: dict[str, str | None]
    records: int
    faults: int
    frequency: float
    contents: list[ContentOut]


class PathsOut(Schema):
    records: int
    faults: int
    count: int
    paths: list[PathOut]


class NodeOut(Schema):
    value: str | None
    records: int
    faults: int
    frequent: bool
    split: str | None
    children: list["NodeOut"]


class GainOut(Schema):
    plain: float
    adjusted: float | None


class TreeOut(NodeOut):
    gains: dict[str, GainOut]


class ExpectedOut(Schema):
    steps: dict[str, str | None] | None = None
    team: str | None = None
    locomotive: str | None = None
    expected: float
    low: float
    high: float
    hours: float | None


class ForecastOut(Page[ExpectedOut]):
    as_of: dt.date | None
    days: int
    cautions: list[str]


class Outlook(Schema):
    by: Literal["path", "team", "locomotive"] = "path"
    days: int = Field(DEFAULT_DAYS, ge=1, le=MOST_DAYS)
    as_of: Day | None = None


def _report(request: ApiRequest, selection: Selection, overrides: Overrides) -> PathReport:
    depot = request.auth.depot
    factors = parse_overrides(active_factors(depot), **overrides.dict())
    return PathReport(depot, selection.resolved(depot), factors)


@router.get("/paths", response=answers(PathsOut))
def paths(
    request: ApiRequest,
    selection: Query[Selection],
    factors: Query[Overrides],
    paging: Query[Paging],
) -> dict[str, Any]:
    """The frequent repair paths, best first."""
    report = _report(request, selection, factors)
    return report.as_json(paging.window) | {"count": report.frequent_count}


@router.get("/tree", response=answers(TreeOut))
def tree(
    request: ApiRequest, selection: Query[Selection], factors: Query[Overrides]
) -> JsonResponse:
    """The whole tree, with the gains at its root."""
    # Sent as it is: checking tens of thousands of nodes against the schema costs seconds.
    return JsonResponse(RepairTree(_report(request, selection, factors)).as_json())


@router.get("/forecast", response=answers(ForecastOut), exclude_unset=True)
def forecast(request: ApiRequest, outlook: Query[Outlook], paging: Query[Paging]) -> dict[str, Any]:
    """Expected faults, the most first. `low` and `high` bound an 80% interval."""
    return forecast_summary(request.auth.depot, **outlook.dict(), window=paging.window)
