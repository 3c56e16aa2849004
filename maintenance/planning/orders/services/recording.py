"""Keeping an order's records as the order has them.

A defect has its record from the day when it is found. Any other line gets one when it is closed.
"""

from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from depots.access import Access
from depots.models import Role
from depots.names import name_key
from maintenance.planning.orders.models import OrderKind, Task, WorkOrder
from maintenance.records import services as records
from maintenance.records.models import Content, Record

NO_WORK = {"content": None, "cause": None, "hours": None, "worker": ""}


def lines_of(order: WorkOrder) -> QuerySet[Task]:
    """With the line of a defect that is on a scheduled repair."""
    lines = Task.objects.filter(Q(order=order) | Q(origin=order), replaced_by=None)
    return lines.select_related(
        "order__level", "origin", "record__symptom", "component", "team", "subgroup"
    )


def earlier_records(task: Task) -> QuerySet[Record]:
    """Voided ones too, which the relation itself leaves out."""
    links = Task.earlier_records.through.objects.filter(task=task)
    return Record.with_voided.filter(pk__in=links.values("record")).order_by("pk")


def records_of(task: Task) -> list[Record]:
    return [*earlier_records(task), *filter(None, [task.record])]


def follow_order(access: Access, order: WorkOrder, reason: str = "") -> None:
    for task in lines_of(order):
        is_uncounted = task.ticket.kind == OrderKind.DEFECT and not task.record_id
        if task.record or (is_uncounted and not task.earlier_records.exists()):
            write_record(access, task, reason=reason)


def write_record(access: Access, task: Task, *, reason: str = "", **outcome: Any) -> None:
    ticket, record = task.ticket, task.record
    access = _as_staff(access)
    values: dict[str, Any] = {
        "component": task.component,
        "team": task.team,
        "subgroup": task.subgroup,
        "ticket": str(ticket),
        "form": task.order.form.value,
        "level": task.order.level,
        "work_class": ticket.class_of_work,
    }
    is_defect = ticket.kind == OrderKind.DEFECT
    if is_defect and not (
        record and record.symptom and record.symptom.key == name_key(ticket.description)
    ):
        values["symptom"] = Content.objects.obtain(access.depot, ticket.description)
    if record is None:
        is_first = is_defect and not task.earlier_records.exists()
        found = (
            timezone.localdate(ticket.raised_at, access.depot.zone) if is_first else access.day()
        )
        new = {"date": found, "locomotive": ticket.locomotive, "fault": True} | values | outcome
        task.record = records.add_record(access, new)
        task.save(update_fields=["record"])
        return
    if record.voided_at:
        record = records.reinstate_record(access, record, by_owner=True)
    if outcome or any(_differs(record, name, value) for name, value in values.items()):
        record = change(access, record, values | outcome, reason or str(ticket))
    task.record = record


def change(access: Access, record: Record, values: dict[str, Any], reason: str) -> Record:
    return records.correct_record(_as_staff(access), record, values, reason, by_owner=True)


def void(access: Access, task: Task, reason: str) -> None:
    for record in records_of(task):
        if not record.voided_at:
            records.void_record(_as_staff(access), record, reason, by_owner=True)


def unwork(access: Access, task: Task, reason: str) -> None:
    """The work on a defect never happened. That it was found stays on record."""
    first, *rest = records_of(task)
    for record in rest:
        records.void_record(access, record, reason, by_owner=True)
    task.earlier_records.clear()
    if not first.voided_at:
        first = change(access, first, NO_WORK | {"fault": True}, reason)
    task.record = first


def _differs(record: Record, name: str, value: Any) -> bool:
    return record.serializable_value(name) != getattr(value, "pk", value)


def _as_staff(access: Access) -> Access:
    """A driver's report writes a record too."""
    return replace(access, role=max(access.role, Role.STAFF))
