import datetime as dt
from decimal import Decimal
from functools import cache
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema

from depots.access import Access
from depots.errors import Refusal
from depots.models import Locomotive, Subgroup
from depots.names import clean_name, name_key
from depots.roster import find_locomotive
from maintenance.api.endpoints.common import (
    MOST_ROWS,
    ApiRequest,
    Body,
    ClassName,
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
from maintenance.api.endpoints.selection import Selection
from maintenance.api.models import Receipt
from maintenance.api.tokens import digest
from maintenance.records import services
from maintenance.records.models import CLASSES_AS_LEVELS, MAX_COST, TEXT_FIELDS, Content, Record
from maintenance.records.selection import DIMENSIONS, in_date_order, records_by_id, select

router = Router(tags=["Records"], by_alias=True)
# A program that does not know these must not wipe them with a correction.
KEPT_UNLESS_GIVEN = {"symptom", "cause", "work_class", "worker", "cost"}


class RecordIn(Body):
    date: dt.date
    locomotive: Name
    fault: bool
    component: Name | None = None
    team: Name | None = None
    subgroup: Name | None = None
    content: Text | None = None
    ticket: Name = ""
    form: Literal["", "6", "28"] = ""
    level: Name | None = None
    hours: float | None = None
    symptom: Text | None = None
    cause: Text | None = None
    work_class: ClassName = Field("", alias="class")
    worker: Name = ""
    cost: float | None = Field(None, ge=-MAX_COST, le=MAX_COST)


class NewRecords(Body):
    request_id: RequestId
    records: list[RecordIn] = Field(min_length=1, max_length=MOST_ROWS)


class Added(Schema):
    ids: list[int]
    repeated: bool


class Change(Body):
    edition: Whole = Field(description="As last read. Refused if the record has changed since.")
    reason: Text = ""


class Correction(Change):
    record: RecordIn


class RecordOut(Schema):
    id: int
    edition: int
    date: dt.date
    locomotive: str = name_of("locomotive")
    fault: bool
    component: str | None = name_of("component")
    team: str | None = name_of("team")
    subgroup: str | None = name_of("subgroup")
    content: str | None = name_of("content")
    ticket: str
    form: str
    level: str | None = name_of("level")
    hours: float | None
    symptom: str | None = name_of("symptom")
    cause: str | None = name_of("cause")
    work_class: str = Field(serialization_alias="class")
    worker: str
    cost: float | None
    voided_at: dt.datetime | None


@router.get("/records", response=answers(Page[RecordOut]))
def list_records(
    request: ApiRequest, selection: Query[Selection], paging: Query[Paging], voided: bool = False
) -> dict[str, Any]:
    """Oldest first. With `voided`, only the voided ones."""
    depot = request.auth.depot
    records = in_date_order(select(depot, selection.resolved(depot), voided=voided), voided=voided)
    page = paging.page(records.values_list("pk", flat=True))
    return page | {"items": records_by_id(page["items"])}


@router.post("/records", response=answers(Added))
def add_records(request: ApiRequest, body: NewRecords) -> dict[str, Any]:
    """Stores all or none. As in the pages, only dispatchers and admins create unknown names."""
    access, sent = request.auth, digest(body.model_dump_json(exclude_defaults=True))
    with access.depot.writing():
        receipt = Receipt.objects.filter(depot=access.depot, request_id=body.request_id).first()
        if receipt and receipt.digest != sent:
            raise Refusal(_("That request_id was used for other records."))
        if receipt:
            return {"ids": receipt.record_ids, "repeated": True}
        added = services.add_records(access, _values(access, body.records))
        ids = [record.pk for record in added]
        Receipt.objects.create(
            depot=access.depot, request_id=body.request_id, digest=sent, record_ids=ids
        )
    return {"ids": ids, "repeated": False}


@router.get("/records/{pk}", response=answers(RecordOut))
def get_record(request: ApiRequest, pk: int) -> Record:
    return get_object_or_404(Record.with_voided, depot=request.auth.depot, pk=pk)


@router.put("/records/{pk}", response=answers(RecordOut))
def correct_record(request: ApiRequest, pk: int, body: Correction) -> Record:
    access, record = request.auth, get_record(request, pk)
    record.edition = body.edition
    with access.depot.writing():
        (values,) = _values(access, [body.record])
        return services.correct_record(access, record, values, body.reason)


@router.post("/records/{pk}/void", response=answers(RecordOut))
def void_record(request: ApiRequest, pk: int, body: Change) -> Record:
    record = get_record(request, pk)
    record.edition = body.edition
    return services.void_record(request.auth, record, body.reason)


def _values(access: Access, rows: list[RecordIn]) -> list[dict[str, Any]]:
    @cache
    def named(model: Any, text: str | None, **scope: Any) -> Any:
        if access.is_dispatcher or model is Content:
            found = model is Locomotive and find_locomotive(access.depot, text or "")
            return found or model.objects.obtain(access.depot, text or "", **scope)
        return known(model, access.depot, text, **scope)

    resolved = []
    for row in rows:
        values = row.model_dump()
        omitted = KEPT_UNLESS_GIVEN - row.model_fields_set
        if work_class := CLASSES_AS_LEVELS.get(name_key(row.level or "")):
            values |= {"level": None, "work_class": row.work_class or work_class}
            omitted -= {"work_class"}
        for key in ("locomotive", "component", "team", "level", *TEXT_FIELDS):
            values[key] = named(DIMENSIONS.get(key, Content), values[key])
        values["cost"] = None if row.cost is None else Decimal(f"{row.cost:.2f}")
        values["subgroup"] = named(Subgroup, row.subgroup, team=values["team"])
        values["locomotive"] = values["locomotive"] or required(Locomotive, access.depot, "")
        values |= {"ticket": clean_name(row.ticket), "worker": clean_name(row.worker)}
        resolved.append({key: value for key, value in values.items() if key not in omitted})
    return resolved
