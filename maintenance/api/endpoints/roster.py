import datetime as dt
from typing import Annotated, Any, Literal

from django.http import Http404
from django.utils.translation import gettext as _
from ninja import Field, Path, Query, Router, Schema

from depots.access import Access, access_to
from depots.errors import Refusal
from depots.models import Locomotive, Role, StateChange
from depots.state_changes import save_state, withdraw_state
from maintenance.api.endpoints.common import (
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
from maintenance.api.endpoints.fleet import StateName, Status
from maintenance.api.tokens import find_token
from maintenance.planning.roster.moving import earlier_records, move_locomotive
from maintenance.planning.roster.open_work import open_work
from maintenance.planning.roster.rows import RosterRow, roster_rows

router = Router(tags=["Fleet"])
Remark = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class NextDue(Schema):
    level: str
    status: Status
    expected_date: dt.date | None


class RosterOut(Schema):
    locomotive: str
    model: str | None
    state: StateName
    since: dt.date | None
    in_shop: bool
    km: int | None
    km_since: dict[str, int | None] = Field(description="By repair level.")
    next_due: NextDue | None
    open_defects: int


class StateOut(Schema):
    id: int
    locomotive: str = name_of("locomotive")
    date: dt.date
    state: StateName
    note: str


class SavedState(StateOut):
    open_orders: list[int] = Field(description="The locomotive's, which a state does not cancel.")

    @staticmethod
    def resolve_open_orders(change: StateChange) -> list[int]:
        return [order.number for order in open_work(change.locomotive).orders]


class StateValues(Body):
    date: Day
    state: StateName
    note: Remark = ""


class NewState(StateValues):
    locomotive: Name


class Withdrawal(Body):
    reason: Remark


class Correction(StateValues, Withdrawal):
    pass


class Withdrawn(Schema):
    withdrawn: Literal[True] = True


class NewMove(Body):
    locomotive: Name
    date: Day
    destination_token: Remark = Field(description="A token of yours that may write there.")
    name: Name = Field("", description="Its number there, if that changes.")


class MoveOut(Schema):
    locomotive: str = name_of("destination")
    depot: str = name_of("destination.depot")
    date: dt.date


class EarlierRecordOut(Schema):
    date: dt.date
    depot: str = name_of("depot")
    component: str | None = name_of("component")
    symptom: str | None = name_of("symptom")
    content: str | None = name_of("content")
    fault: bool
    work_class: str
    level: str | None = name_of("level")


@router.get("/roster", response=answers(Page[RosterOut]))
def roster(
    request: ApiRequest, paging: Query[Paging], state: StateName | None = None
) -> dict[str, Any]:
    """One row for each locomotive, also for those that have left."""
    rows = roster_rows(request.auth.depot)
    page = paging.page([row for row in rows if state in (None, row.standing.state)])
    return page | {"items": list(map(_summary, page["items"]))}


@router.get("/states", response=answers(Page[StateOut]))
def list_states(
    request: ApiRequest, paging: Query[Paging], locomotive: Name | None = None
) -> dict[str, Any]:
    """Newest first. Each holds from its date until that locomotive's next."""
    changes = _changes(request.auth)
    if locomotive:
        changes = changes.filter(locomotive=required(Locomotive, request.auth.depot, locomotive))
    return paging.page(changes.order_by("-date", "-pk"))


@router.post("/states", response=answers(SavedState))
def add_state(request: ApiRequest, body: NewState) -> StateChange:
    """The same state for the same day changes nothing, so a retry is safe."""
    locomotive = required(Locomotive, request.auth.depot, body.locomotive)
    return save_state(request.auth, locomotive, body.date, body.state, body.note)


@router.put("/states/{id}", response=answers(SavedState))
def correct_state(request: ApiRequest, id: Path[Whole], body: Correction) -> StateChange:
    """A new date gives the entry a new id."""
    old = _change(request.auth, id)
    values = old.locomotive, body.date, body.state, body.note
    return save_state(request.auth, *values, correcting=old, reason=body.reason)


@router.post("/states/{id}/withdraw", response=answers(Withdrawn))
def withdraw(request: ApiRequest, id: Path[Whole], body: Withdrawal) -> Withdrawn:
    withdraw_state(request.auth, _change(request.auth, id), body.reason)
    return Withdrawn()


@router.post("/moves", response=answers(MoveOut))
def move(request: ApiRequest, body: NewMove) -> Any:
    """To another depot. A token opens one depot only, so this takes one for each."""
    access = request.auth
    access.require(Role.ADMIN)
    token = find_token(body.destination_token)
    if not token or not token.may_write or token.user != access.user:
        raise Refusal(_("The new depot needs a token of your own that may write."))
    there = access_to(token.depot_id, token.user, Role.ADMIN)
    locomotive = required(Locomotive, access.depot, body.locomotive)
    return move_locomotive(access, locomotive, there, body.date, body.name)


@router.get("/earlier-records", response=answers(Page[EarlierRecordOut]))
def list_earlier_records(
    request: ApiRequest, locomotive: Name, paging: Query[Paging]
) -> dict[str, Any]:
    """What other depots recorded of a locomotive before it moved here, newest first."""
    records = earlier_records(required(Locomotive, request.auth.depot, locomotive))
    names = "depot", "component", "symptom", "content", "level"
    return paging.page(records.select_related(*names).order_by("-date", "-pk"))


def _changes(access: Access) -> Any:
    return StateChange.objects.filter(locomotive__depot=access.depot).select_related("locomotive")


def _change(access: Access, pk: int) -> StateChange:
    if change := _changes(access).filter(pk=pk).first():
        return change
    raise Http404


def _summary(row: RosterRow) -> dict[str, Any]:
    model, run, item = row.locomotive.model, row.standing.mileage, row.next_due
    return {
        "locomotive": row.locomotive.name,
        "model": model and model.name,
        "state": row.standing.state,
        "since": row.since,
        "in_shop": row.in_shop,
        "km": run and run.km,
        "km_since": row.km_since,
        "next_due": item and item.summary(),
        "open_defects": row.open_defects,
    }
