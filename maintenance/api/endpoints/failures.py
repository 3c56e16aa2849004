import datetime as dt
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from depots.models import Locomotive
from depots.toolkit.dates import require_in_order
from maintenance.api.endpoints.common import (
    ApiRequest,
    Body,
    Day,
    Name,
    Page,
    Paging,
    Text,
    Whole,
    answers,
    known,
    name_of,
)
from maintenance.planning.failures import services
from maintenance.planning.failures.models import Failure
from maintenance.planning.failures.register import failed_orders, failure_of

router = Router(tags=["Failures in service"])


class ActionOut(Schema):
    id: int
    text: str
    owner: str
    deadline: dt.date
    done_on: dt.date | None


class EntryOut(Schema):
    event: str
    user: str = Field(validation_alias="user.username")
    at: dt.datetime
    change: str
    reason: str


class FailureSummary(Schema):
    number: int = Field(validation_alias="order.number", description="Its work order's.")
    edition: int = Field(description="The failure's own, apart from its order's.")
    failed_at: dt.datetime = Field(validation_alias="order.raised_at")
    locomotive: str = name_of("order.locomotive")
    component: str | None = name_of("order.component")
    description: str = Field(validation_alias="order.description")
    train: str
    place: str
    delay_minutes: int | None
    cause: str
    responsibility: str
    closed_on: dt.date | None
    actions: list[ActionOut] = Field(validation_alias="all_actions")


class FailureOut(FailureSummary):
    history: list[EntryOut] = Field(validation_alias="trail")


class Change(Body):
    edition: Whole = Field(description="As last read. Refused if the failure has changed since.")


class Correction(Change):
    """What is left out stays as it is."""

    reason: Text = Field("", description="Needed to change something that was already entered.")

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"edition"})


class FailureDetails(Correction):
    train: Name = ""
    place: Name = ""
    delay_minutes: Whole | None = None
    cause: Text = ""
    responsibility: Name = ""


class NewAction(Body):
    text: Text
    owner: Name
    deadline: Day
    done_on: Day | None = None


class ActionChange(Correction):
    text: Text = ""
    owner: Name = ""
    deadline: Day | None = None
    done_on: Day | None = None


class Closing(Change):
    date: Day | None = Field(None, description="By default, today.")
    note: Text = ""


class ReasonedChange(Change):
    reason: Text


@router.get("/failures", response=answers(Page[FailureSummary]))
def list_failures(
    request: ApiRequest,
    paging: Query[Paging],
    status: Literal["all", "open", "late", "closed"] = "all",
    locomotive: Name | None = None,
    first: Annotated[Day | None, Query(alias="from")] = None,
    last: Annotated[Day | None, Query(alias="to")] = None,
) -> dict[str, Any]:
    """The latest first. Those that are `late` have an action past its deadline."""
    depot = request.auth.depot
    require_in_order(first, last)
    chosen = known(Locomotive, depot, locomotive)
    page = paging.page(failed_orders(depot, status, first=first, last=last, locomotive=chosen))
    return page | {"items": [failure_of(order) for order in page["items"]]}


@router.get("/failures/{number}", response=answers(FailureOut))
def get_failure(request: ApiRequest, number: int) -> Failure:
    return failure_of(get_object_or_404(failed_orders(request.auth.depot), number=number))


def _as_seen(request: ApiRequest, number: int, body: Change) -> Failure:
    failure = get_failure(request, number)
    failure.edition = body.edition
    return failure


@router.post("/failures/{number}/details", response=answers(FailureOut))
def describe_failure(request: ApiRequest, number: int, body: FailureDetails) -> Failure:
    return services.describe(request.auth, _as_seen(request, number, body), **body.given())


@router.post("/failures/{number}/actions", response=answers(FailureOut))
def add_action(request: ApiRequest, number: int, body: NewAction) -> Failure:
    """The same action twice is stored once."""
    return services.add_action(request.auth, get_failure(request, number), **body.model_dump())


@router.post("/failures/{number}/actions/{pk}", response=answers(FailureOut))
def change_action(request: ApiRequest, number: int, pk: int, body: ActionChange) -> Failure:
    """Give `done_on` to mark it as done."""
    return services.change_action(request.auth, _as_seen(request, number, body), pk, **body.given())


@router.post("/failures/{number}/actions/{pk}/withdraw", response=answers(FailureOut))
def withdraw_action(request: ApiRequest, number: int, pk: int, body: ReasonedChange) -> Failure:
    return services.withdraw_action(request.auth, _as_seen(request, number, body), pk, body.reason)


@router.post("/failures/{number}/close", response=answers(FailureOut))
def close_failure(request: ApiRequest, number: int, body: Closing) -> Failure:
    return services.close(request.auth, _as_seen(request, number, body), body.date, body.note)


@router.post("/failures/{number}/reopen", response=answers(FailureOut))
def reopen_failure(request: ApiRequest, number: int, body: ReasonedChange) -> Failure:
    return services.reopen(request.auth, _as_seen(request, number, body), body.reason)
