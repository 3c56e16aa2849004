import datetime as dt
from collections.abc import Callable
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from depots.access import Access
from depots.models import Component, Level, Locomotive, Subgroup, Team
from maintenance.api.endpoints.common import (
    ApiRequest,
    Body,
    ClassName,
    Day,
    Moment,
    Name,
    Page,
    Paging,
    RequestId,
    Text,
    Whole,
    answers,
    known,
    name_of,
    required,
)
from maintenance.planning.orders import flow, services
from maintenance.planning.orders.models import OrderKind, State, WorkOrder

router = Router(tags=["Work orders"], by_alias=True)


class LineOut(Schema):
    id: int
    component: str | None = name_of("component")
    team: str | None = name_of("team")
    subgroup: str | None = name_of("subgroup")
    stage: str
    record_id: int | None


class StepOut(Schema):
    id: int
    action: str
    user: str = Field(validation_alias="user.username", description="Who entered it.")
    entered_at: dt.datetime
    at: dt.datetime = Field(description="When it happened.")
    done_by: str = Field(validation_alias="doer")
    taken_back: bool
    note: str


class OrderSummary(Schema):
    number: int
    edition: int
    kind: OrderKind
    state: State
    locomotive: str = name_of("locomotive")
    component: str | None = name_of("component")
    level: str | None = name_of("level")
    description: str
    blocking: bool
    class_of_work: str = Field(serialization_alias="class")
    planned_date: dt.date | None
    raised_at: dt.datetime
    finished_at: dt.datetime | None


class OrderOut(OrderSummary):
    lines: list[LineOut] = Field(validation_alias="checklist")
    steps: list[StepOut]


class Timed(Body):
    happened_at: Moment | None = Field(None, description="With its offset. By default, now.")
    done_by: Name = Field("", description="Any name. By default, the token's user.")

    def by(self, access: Access) -> Access:
        return access.entering(self.happened_at, self.done_by)


class NewOrder(Timed):
    request_id: RequestId
    locomotive: Name
    description: Text
    component: Name | None = None
    kind: Literal["defect", "inspection"] = "defect"
    blocking: bool = False
    work_class: ClassName = Field("", alias="class")


class NewRepair(Body):
    locomotive: Name
    level: Name
    date: Day


class Release(Timed):
    locomotive: Name


class Released(Schema):
    locomotive: str


class Step(Timed):
    edition: Whole = Field(description="As last read. Refused if the order has changed since.")


class LineStep(Step):
    lines: list[Whole] | None = Field(None, description="By default, every line that is open.")

    def line_ids(self, order: WorkOrder) -> list[int]:
        return self.lines or [task.pk for task in order.checklist() if not task.is_closed]


class AssignTeam(LineStep):
    action: Literal["assign_team"]
    team: Name

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        team = required(Team, access.depot, self.team)
        return services.assign_team(access, order, team, self.line_ids(order))


class AssignSubgroup(LineStep):
    action: Literal["assign_subgroup"]
    subgroup: Name | None = Field(description="Null gives the work to the team as a whole.")

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        teams = {task.pk: task.team for task in order.checklist()}
        subgroups = {
            line: known(Subgroup, access.depot, self.subgroup, team=teams.get(line))
            for line in self.line_ids(order)
        }
        return services.assign_subgroups(access, order, subgroups)


class Close(LineStep):
    action: Literal["close"]
    fault: bool
    content: Text = ""
    hours: float | None = Field(None, description="For each line.")
    cause: Text | None = None

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        outcome = services.Outcome(self.fault, self.content, self.hours, cause=self.cause)
        own = [t.pk for t in order.checklist() if not t.is_closed and flow.may_close(access, t)]
        lines = self.lines or own or self.line_ids(order)
        return services.close_tasks(access, order, dict.fromkeys(lines, outcome))


class Accept(Step):
    action: Literal["accept"]
    note: Text = ""
    km: Whole | None = Field(None, description="The meter's, for a scheduled repair.")

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return services.accept(access, order, self.note, km=self.km)


class SetAside(Step):
    action: Literal["hold", "watch"]
    reason: Text
    review_date: Day | None = None

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return _service(self.action)(access, order, self.reason, self.review_date)


class WithReason(Step):
    action: Literal["reject", "defer", "let_run", "take_back"]
    reason: Text

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return _service(self.action)(access, order, self.reason)


class Cancel(Step):
    action: Literal["cancel"]
    reason: Text
    void_records: bool = False

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return services.cancel(access, order, self.reason, void_records=self.void_records)


class AddLine(Step):
    action: Literal["add_task"]
    component: Name
    team: Name | None = None

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        component = required(Component, access.depot, self.component)
        return services.add_task(access, order, component, known(Team, access.depot, self.team))


class DropLines(Step):
    action: Literal["drop_task"]
    lines: list[Whole]
    reason: Text

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return services.drop_tasks(access, order, self.lines, self.reason)


class Edit(Step):
    """What is left out stays as it is."""

    action: Literal["edit"]
    reason: Text = ""
    locomotive: Name = ""
    level: Name = ""
    component: Name | None = None
    description: Text = ""
    work_class: ClassName = Field("", alias="class")
    blocking: bool = False
    km: Whole | None = None

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        facts = self.model_dump(exclude_unset=True, exclude={"action", *Step.model_fields})
        for name, model in (("locomotive", Locomotive), ("level", Level), ("component", Component)):
            if name in facts:
                facts[name] = (known if model is Component else required)(
                    model, access.depot, facts[name]
                )
        return services.edit(access.entering(), order, **facts)


class Start(Step):
    action: Literal["bring_in", "resume"]

    def take(self, access: Access, order: WorkOrder) -> WorkOrder:
        return _service(self.action)(access, order)


class StepIn(Body):
    step: Annotated[
        AssignTeam
        | AssignSubgroup
        | Close
        | Accept
        | SetAside
        | WithReason
        | Cancel
        | AddLine
        | DropLines
        | Edit
        | Start,
        Field(discriminator="action"),
    ]


def _service(action: str) -> Callable[..., WorkOrder]:
    return getattr(services, action)


@router.get("/orders", response=answers(Page[OrderSummary]))
def list_orders(
    request: ApiRequest,
    paging: Query[Paging],
    state: State | Literal["open", "all"] = "open",
    locomotive: Name | None = None,
) -> dict[str, Any]:
    """Newest first."""
    orders = WorkOrder.objects.filter(depot=request.auth.depot).order_by("-number")
    if state != "all":
        orders = orders.open() if state == "open" else orders.filter(state=state)
    if locomotive:
        orders = orders.filter(locomotive=required(Locomotive, request.auth.depot, locomotive))
    return paging.page(orders.select_related("locomotive", "component", "level"))


@router.post("/orders", response=answers(OrderOut))
def raise_order(request: ApiRequest, body: NewOrder) -> WorkOrder:
    """Raise a defect or an inspection."""
    access = request.auth
    return services.raise_order(
        body.by(access),
        required(Locomotive, access.depot, body.locomotive),
        body.description,
        component=known(Component, access.depot, body.component),
        kind=OrderKind(body.kind),
        blocking=body.blocking,
        work_class=body.work_class,
        token=body.request_id,
    )


@router.post("/scheduled-repairs", response=answers(OrderOut))
def schedule_repair(request: ApiRequest, body: NewRepair) -> WorkOrder:
    """Asking twice for the same repair makes one order."""
    access = request.auth
    locomotive = required(Locomotive, access.depot, body.locomotive)
    level = required(Level, access.depot, body.level)
    return services.schedule_repair(access, locomotive, level, body.date)


@router.get("/orders/{number}", response=answers(OrderOut))
def get_order(request: ApiRequest, number: int) -> WorkOrder:
    return get_object_or_404(WorkOrder, depot=request.auth.depot, number=number)


@router.post("/orders/{number}/steps", response=answers(OrderOut))
def take_step(request: ApiRequest, number: int, body: StepIn) -> WorkOrder:
    order = get_order(request, number)
    order.edition = body.step.edition
    return body.step.take(body.step.by(request.auth), order)


@router.post("/releases", response=answers(Released))
def release_locomotive(request: ApiRequest, body: Release) -> Release:
    """Return a locomotive to service. Refused while an open order blocks that."""
    services.release(
        body.by(request.auth), required(Locomotive, request.auth.depot, body.locomotive)
    )
    return body
