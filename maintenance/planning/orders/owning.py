"""What a correction on a record's own page does to the order that wrote the record."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot
from maintenance.planning.orders import figures, queues
from maintenance.planning.orders.models import (
    TICKET_PREFIX,
    Action,
    OrderKind,
    State,
    Task,
    WorkOrder,
)
from maintenance.planning.orders.services.changing import note_step
from maintenance.planning.orders.services.correcting import change_facts
from maintenance.planning.orders.services.retiming import retime
from maintenance.records.models import Record

# These live in the record alone.
OWN = {"content", "cause", "hours", "worker", "cost"}
CREW = {"team", "subgroup"}
AS_FACTS = {
    "locomotive": "locomotive",
    "component": "component",
    "work_class": "work_class",
    "symptom": "description",
}


class Orders:
    def of(self, record: Record) -> WorkOrder | None:
        if task := _line_of(record):
            return task.ticket
        # A voided record that its order has since replaced, or whose line was taken off.
        number = record.ticket.removeprefix(TICKET_PREFIX)
        if record.voided_at and record.ticket != number and number.isdecimal() and not record.batch:
            return WorkOrder.objects.filter(depot=record.depot_id, number=int(number[:9])).first()
        return None

    def record_ids(self, depot: Depot) -> Iterable[int]:
        lines = Task.objects.filter(order__depot=depot).values_list("record", "earlier_records")
        return (pk for pair in lines for pk in pair if pk)

    def open_on(self, depot: Depot, locomotive: Any, component: Any) -> list[WorkOrder]:
        orders = (
            figures.open_orders(depot).filter(locomotive=locomotive).exclude(state=State.PLANNED)
        )
        return list(orders.filter(queues.involving(component=component))[:5]) if component else []

    def follow(self, access: Access, record: Record, changed: set[str], reason: str) -> None:
        task, changed = _line_of(record), changed - OWN
        if not (task and changed):
            return
        order, is_defect = task.ticket, task.ticket.kind == OrderKind.DEFECT
        following = {"fault", *CREW} if task.is_closed or task.record != record else set()
        if task.record == record:
            following |= {"component", "symptom"}
            following |= set() if order.is_scheduled else AS_FACTS.keys()
            following |= {"date"} if is_defect and not task.earlier_records.exists() else set()
        following -= set() if record.team_id else CREW
        if fixed := sorted(changed - following):
            label = Record._meta.get_field(fixed[0]).verbose_name  # type: ignore[union-attr]
            message = _("This record is %(order)s's. Correct “%(field)s” on that order.")
            raise Refusal(message % {"order": order, "field": label})
        if task.record != record:
            return
        for name in changed & {*CREW, "component"}:
            setattr(task, name, getattr(record, name))
        task.save()
        shared = set() if order.is_scheduled else changed & AS_FACTS.keys()
        facts = {AS_FACTS[n]: getattr(record, n) for n in shared if is_defect or n != "symptom"}
        if "description" in facts:
            facts["description"] = str(facts["description"] or "")
        said = change_facts(access, order, facts)
        note = "\n".join(filter(None, [f"{_('Record')} #{record.pk}", *said, reason]))
        note_step(access, order, Action.EDIT, note)
        if "date" in changed:
            step = order.steps.get(action=Action.RAISE)
            at = timezone.localtime(step.at, access.depot.zone)
            at = min(
                at.replace(record.date.year, record.date.month, record.date.day), timezone.now()
            )
            retime(access.entering(at, step.done_by), step, reason or note)


def _line_of(record: Record) -> Task | None:
    earlier = Task.earlier_records.through.objects.filter(record=record.pk).values("task")
    return Task.objects.filter(Q(record=record.pk) | Q(pk__in=earlier)).first()
