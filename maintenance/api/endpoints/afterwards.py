"""What is entered or put right after the fact: paper tickets, the times of steps, and stays."""

import datetime as dt
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from depots.models import Component, Locomotive, Subgroup, Team
from maintenance.api.endpoints.common import (
    ApiRequest,
    Body,
    Moment,
    Name,
    Page,
    Paging,
    RequestId,
    Text,
    answers,
    known,
    name_of,
    required,
)
from maintenance.api.endpoints.orders import OrderOut
from maintenance.planning.orders import services
from maintenance.planning.orders.models import Stay, Step, WorkOrder

router = Router(tags=["Work orders"], by_alias=True)


class PaperTicketIn(Body):
    request_id: RequestId
    locomotive: Name
    description: Text
    component: Name | None = None
    work_class: Literal["running", "unplanned", "failure"] = Field("unplanned", alias="class")
    team: Name
    subgroup: Name | None = None
    fault: bool = True
    content: Text = ""
    cause: Text = ""
    hours: float | None = None
    found_by: Name = ""
    worker: Name
    inspector: Name
    found_at: Moment | None = None
    began_at: Moment
    finished_at: Moment
    accepted_at: Moment | None = None
    released_at: Moment | None = None


class Reason(Body):
    reason: Text


class StepCorrection(Reason):
    happened_at: Moment | None = None
    done_by: Name | None = None


class StayChange(Body):
    """What is left out stays as it is. A change to when it came in or left needs a reason."""

    bay: Name = ""
    promised_at: Moment | None = None
    came_in_at: Moment | None = None
    released_at: Moment | None = None
    reason: Text = ""


class StayOut(Schema):
    id: int
    locomotive: str = name_of("locomotive")
    order: int = Field(validation_alias="order.number")
    bay: str
    came_in_at: dt.datetime
    promised_at: dt.datetime | None
    released_at: dt.datetime | None


@router.post("/paper-tickets", response=answers(OrderOut))
def enter_paper_ticket(request: ApiRequest, body: PaperTicketIn) -> WorkOrder:
    depot, values = request.auth.depot, body.model_dump(exclude={"request_id"})
    outcome = {name: values.pop(name) for name in ("fault", "content", "cause", "hours")}
    outcome["component"] = known(Component, depot, values.pop("component"))
    values["locomotive"] = required(Locomotive, depot, body.locomotive)
    values["team"] = required(Team, depot, body.team)
    values["subgroup"] = known(Subgroup, depot, body.subgroup, team=values["team"])
    ticket = services.PaperTicket(outcome=services.Outcome(**outcome), **values)
    return services.enter_paper_ticket(request.auth, ticket, body.request_id)


@router.patch("/orders/{number}/steps/{pk}", response=answers(OrderOut))
def correct_step(request: ApiRequest, number: int, pk: int, body: StepCorrection) -> WorkOrder:
    step = get_object_or_404(Step, order__depot=request.auth.depot, order__number=number, pk=pk)
    done_by = step.done_by if body.done_by is None else body.done_by
    return services.retime(
        request.auth.entering(body.happened_at or step.at, done_by), step, body.reason
    )


@router.get("/stays", response=answers(Page[StayOut]))
def list_stays(request: ApiRequest, paging: Query[Paging], in_shop: bool = False) -> dict[str, Any]:
    """Times out of service, newest first."""
    stays = Stay.objects.filter(depot=request.auth.depot).select_related("locomotive", "order")
    return paging.page(
        (stays.filter(released_at=None) if in_shop else stays).order_by("-came_in_at", "pk")
    )


@router.patch("/stays/{pk}", response=answers(StayOut))
def change_stay(request: ApiRequest, pk: int, body: StayChange) -> Stay:
    stay = get_object_or_404(Stay, depot=request.auth.depot, pk=pk)
    given = body.model_dump(exclude_unset=True)
    facts = {
        name: value for name, value in given.items() if value is not None or name == "promised_at"
    }
    return services.change_stay(request.auth, stay, **facts)


@router.post("/stays/{pk}/take-back-release", response=answers(StayOut))
def take_back_release(request: ApiRequest, pk: int, body: Reason) -> Stay:
    stay = get_object_or_404(Stay, depot=request.auth.depot, pk=pk)
    services.take_back_release(request.auth, stay, body.reason)
    return stay
