"""The order list as a sheet, with who took each step and when."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from depots.models import User
from depots.toolkit.spreadsheets import Sheet
from maintenance.planning.orders.flow import MAIN_STEPS
from maintenance.planning.orders.models import (
    TICKET_PREFIX,
    OrderKind,
    State,
    Step,
    Task,
    WorkOrder,
)
from maintenance.records.models import WorkClass

ORDERS_PER_QUERY = 2000
FIELDS = (
    *("locomotive__name", "level__name", "component__name", "description", "reason"),
    *("first_planned_date", "planned_date", "started_on", "rejections"),
    *("finished_at", "work_class"),
)


def orders_sheet(orders: QuerySet[WorkOrder]) -> Sheet:
    header = [
        *(_("Work order"), _("Kind"), _("State"), _("Blocks release")),
        *(_("Locomotive"), _("Repair level"), _("Component"), _("Description"), _("Reason")),
        *(_("First planned for"), _("Planned for"), _("Brought in"), _("Times sent back")),
        *(_("Team"), _("Subgroup"), _("Repair content"), _("Labour hours")),
        *(heading % step.label for step in MAIN_STEPS for heading in (_("%s (by)"), _("%s (at)"))),
        *(_("Finished at"), _("Class of work")),
    ]
    # Translated now, since the rows may be read after the view has returned.
    words = {key: str(label) for key, label in [*OrderKind.choices, *State.choices]}
    classes = {key: str(label) for key, label in WorkClass.choices}
    return Sheet(_("Work orders"), header, _rows(orders, words, classes, _("Yes")))


def _rows(
    orders: QuerySet[WorkOrder], words: dict[str, str], classes: dict[str, str], yes: str
) -> Iterator[list[Any]]:
    people = {user.pk: str(user) for user in User.objects.all()}
    rows = iter(orders.values_list("pk", "number", "kind", "state", "blocking", *FIELDS))
    while batch := list(islice(rows, ORDERS_PER_QUERY)):
        ids = [row[0] for row in batch]
        lines = _lines(ids)
        steps = Step.objects.filter(order__in=ids, taken_back=False)
        trail = steps.values_list("order", "action", "done_by", "user", "at")
        latest = {
            (order, action): (by or people[user], at) for order, action, by, user, at in trail
        }
        for pk, number, kind, state, blocking, *plain, finished_at, work_class in batch:
            yield [
                *(f"{TICKET_PREFIX}{number}", words[kind], words[state], yes if blocking else ""),
                *plain,
                *_summary(lines[pk]),
                *(cell for step in MAIN_STEPS for cell in latest.get((pk, step), (None, None))),
                *(finished_at, classes.get(work_class)),
            ]


def _lines(ids: list[int]) -> dict[int, list[Any]]:
    """A carried defect's line is listed under the defect alone, so that hours add up."""
    tasks = Task.objects.filter(Q(order__in=ids) | Q(origin__in=ids), replaced_by=None)
    lines = defaultdict(list)
    for order, origin, team, subgroup, voided_at, *outcome in tasks.values_list(
        *("order", "origin", "team__name", "subgroup__name"),
        *("record__voided_at", "record__content__name", "record__hours"),
    ):
        lines[origin or order].append((team, subgroup, *((None, None) if voided_at else outcome)))
    earlier = tasks.filter(earlier_records__isnull=False, earlier_records__voided_at=None)
    fields = ("team__name", "subgroup__name", "content__name", "hours")
    for order, origin, *work in earlier.values_list(
        "order", "origin", *(f"earlier_records__{n}" for n in fields)
    ):
        lines[origin or order].insert(0, tuple(work))
    return lines


def _summary(lines: list[Any]) -> list[Any]:
    texts = ["; ".join(dict.fromkeys(line[n] for line in lines if line[n])) for n in range(3)]
    hours = [line[3] for line in lines if line[3] is not None]
    return [*texts, sum(hours) if hours else None]
