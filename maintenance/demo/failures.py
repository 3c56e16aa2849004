"""Simulated failures in service, made of defects that the demo depot already has."""

import datetime as dt
from itertools import cycle
from typing import NamedTuple

from django.utils import timezone

from depots.access import Access
from maintenance.planning.failures import services
from maintenance.planning.failures.register import failure_of
from maintenance.planning.orders.models import State, WorkOrder
from maintenance.records.models import Record, WorkClass
from maintenance.records.services import correct_record

PAST_FAILURES = 6
STILL_OPEN = 2
DELAYS = (47, 18, 95, 32, 64, 26, 41)


class Words(NamedTuple):
    report: str
    place: str
    causes: tuple[str, ...]
    actions: tuple[str, str]
    owners: tuple[str, str]
    supplier: str


ENGLISH = Words(
    report="Failed on the line, and the train needed assistance",
    place="Main line, km %d",
    causes=("A fastening was not locked at the last repair", "A flaw in the part's material"),
    actions=("Check the same part on every locomotive of this model", "Add it to the checklist"),
    owners=("Team foreman", "Technical office"),
    supplier="Supplier",
)
CHINESE = Words(
    report="运行途中故障，请求救援",
    place="正线 K%d",
    causes=("上次检修时紧固件未做防松", "配件材质不良"),
    actions=("对同型机车该部件进行普查", "纳入检修范围"),
    owners=("班组工长", "技术科"),
    supplier="配件厂家",
)


def load_demo(dispatcher: Access, language: str) -> None:
    words = CHINESE if language.startswith("zh") else ENGLISH
    blocking = WorkOrder.objects.defects().filter(depot=dispatcher.depot, blocking=True)
    finished = list(blocking.filter(state=State.ACCEPTED).order_by("-raised_at"))
    past = finished[3 :: max(len(finished) // PAST_FAILURES, 1)][:PAST_FAILURES]
    latest = list(blocking.open().order_by("raised_at")[:1])
    for place, (order, delay) in enumerate(zip([*latest, *past], cycle(DELAYS))):
        order.work_class, order.description = WorkClass.FAILURE, words.report
        order.save(update_fields=["work_class", "description"])
        for record in Record.objects.filter(pk__in=order.tasks.values("record")):
            correct_record(dispatcher, record, {"work_class": WorkClass.FAILURE})
        services.describe(
            dispatcher,
            failure_of(order),
            train=str(41001 + 14 * place),
            place=words.place % (3 * delay),
            delay_minutes=delay,
        )
        if not order.is_open:
            _inquire(dispatcher, WorkOrder.objects.get(pk=order.pk), place, words)


def _inquire(dispatcher: Access, order: WorkOrder, place: int, words: Words) -> None:
    failed_on = timezone.localdate(order.raised_at, dispatcher.depot.zone)
    done_on = min(failed_on + dt.timedelta(5), dispatcher.depot.today())
    is_settled = place > STILL_OPEN
    failure = services.describe(
        dispatcher,
        failure_of(order),
        cause=words.causes[place % 2],
        responsibility=words.supplier if place % 2 else str(order.checklist()[0].team),
    )
    for turn, (text, owner) in enumerate(zip(words.actions, words.owners, strict=True), start=1):
        failure = services.add_action(
            dispatcher,
            failure,
            text=text,
            owner=owner,
            deadline=failed_on + dt.timedelta(7 * turn),
            done_on=done_on if is_settled or turn == 1 else None,
        )
    if is_settled:
        services.close(dispatcher, failure, done_on)
