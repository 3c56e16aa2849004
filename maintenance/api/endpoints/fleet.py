import datetime as dt
from functools import cache, partial
from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from depots.errors import Refusal
from depots.models import Locomotive, Reading
from depots.states import states_on
from maintenance.api.endpoints.common import (
    MOST_ROWS,
    ApiRequest,
    Body,
    Day,
    Name,
    Page,
    Paging,
    Whole,
    answers,
    name_of,
    required,
)
from maintenance.planning.fleet import logbook
from maintenance.planning.fleet.lines import Entry
from maintenance.planning.fleet.status import due_items

router = Router(tags=["Fleet"])
Status = Literal["overdue", "unknown", "soon", "ok"]
StateName = Literal["in_service", "reserve", "stored", "leased", "at_works", "left"]
PROBLEMS_NAMED = 10


class LocomotiveOut(Schema):
    name: str
    model: str | None = name_of("model")
    condition: str
    route: str
    state: StateName
    is_active: bool = Field(description="False once it has left.")


class ReadingIn(Body):
    locomotive: Name
    date: dt.date
    km: Whole = Field(description="As the meter shows, or with `run` those run on that day.")
    run: bool = Field(False, description="Km run add to the latest km known before their day.")


class NewReadings(Body):
    readings: list[ReadingIn] = Field(min_length=1, max_length=MOST_ROWS)


class ReadingOut(Schema):
    date: dt.date
    km: int
    run_km: int | None


class Tally(Schema):
    added: int
    changed: int
    unchanged: int


class DueOut(Schema):
    locomotive: str
    model: str
    level: str
    status: Status
    state: StateName
    due_km: int | None
    due_date: dt.date | None
    expected_date: dt.date | None
    km_left: int | None
    days_left: int | None
    days_paused: int
    binds: str | None
    w: float | None
    x: float | None
    y: float | None
    z: float | None
    stale: bool


@router.get("/locomotives", response=answers(Page[LocomotiveOut]))
def list_locomotives(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    depot = request.auth.depot
    page = paging.page(Locomotive.objects.of(depot).select_related("model"))
    states = states_on(depot, depot.today())
    for locomotive in page["items"]:
        locomotive.state = states[locomotive.pk] if locomotive.is_active else "left"
    return page


@router.get("/mileage", response=answers(Page[ReadingOut]))
def list_readings(request: ApiRequest, locomotive: Name, paging: Query[Paging]) -> dict[str, Any]:
    """One locomotive's meter readings, newest first."""
    found = required(Locomotive, request.auth.depot, locomotive)
    return paging.page(Reading.objects.filter(locomotive=found).order_by("-date"))


@router.post("/mileage", response=answers(Tally))
def save_readings(request: ApiRequest, body: NewReadings) -> dict[str, int]:
    """Stores all or none. A reading replaces that locomotive's for the day, so a retry is safe."""
    access = request.auth
    locomotive = cache(partial(required, Locomotive, access.depot))
    entries = [
        Entry(place, locomotive(each.locomotive).pk, each.date, each.km, is_run=each.run)
        for place, each in enumerate(body.readings, start=1)
    ]
    try:
        return logbook.save_entries(access, entries)._asdict()
    except logbook.RowsRefused as refused:
        problems = list(refused.problems.items())[:PROBLEMS_NAMED]
        raise Refusal(" ".join(f"#{place}: {cause}" for place, cause in problems)) from None


@router.get("/due", response=answers(Page[DueOut]))
def due_list(
    request: ApiRequest,
    paging: Query[Paging],
    as_of: Day | None = None,
    status: Status | None = None,
) -> dict[str, Any]:
    """Every level of every locomotive that has not left, the most urgent first."""
    items = due_items(request.auth.depot, as_of)
    page = paging.page([item for item in items if status in (None, item.due.status)])
    return page | {"items": [item.summary() for item in page["items"]]}
