"""A whole paper ticket, entered afterwards (补录)."""

import datetime as dt
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Locomotive, Role, Subgroup, Team
from depots.names import clean_name
from maintenance.planning.orders.models import Action, OrderKind, Stage, State, Task, WorkOrder
from maintenance.planning.orders.services import stays, timing
from maintenance.planning.orders.services.acceptance import accept
from maintenance.planning.orders.services.changing import check_names, move, note_step, open_order
from maintenance.planning.orders.services.raising import check_class, described
from maintenance.planning.orders.services.work import Outcome, close
from maintenance.records.models import WorkClass


@dataclass(frozen=True)
class PaperTicket:
    locomotive: Locomotive
    description: str
    team: Team
    outcome: Outcome
    began_at: dt.datetime
    finished_at: dt.datetime
    worker: str
    inspector: str
    subgroup: Subgroup | None = None
    work_class: str = WorkClass.UNPLANNED
    found_by: str = ""
    # Each of these is by default the time of the step beside it.
    found_at: dt.datetime | None = None
    accepted_at: dt.datetime | None = None
    released_at: dt.datetime | None = None


def enter_paper_ticket(access: Access, ticket: PaperTicket, token: str = "") -> WorkOrder:
    """The signatures on the paper stand for the steps. The same `token` returns the first order."""
    found_at, accepted_at = (
        ticket.found_at or ticket.began_at,
        ticket.accepted_at or ticket.finished_at,
    )
    released_at, component = ticket.released_at or accepted_at, ticket.outcome.component
    with access.writing(Role.DISPATCHER):
        if token and (earlier := ticket.locomotive.orders.filter(token=token).first()):
            return earlier
        check_names(access, ticket.locomotive, component, ticket.team, ticket.subgroup)
        check_class(ticket.work_class, blocking=False)
        if not (clean_name(ticket.worker) and clean_name(ticket.inspector)):
            raise Refusal(_("Name who did the work, and who accepted it."))
        times = [found_at, ticket.began_at, ticket.finished_at, accepted_at, released_at]
        if times != sorted(times):
            raise Refusal(
                _("The times must be in order: found, begun, finished, accepted, released.")
            )
        timing.require_past(access.entering(released_at))
        found, began = access.entering(found_at, ticket.found_by), access.entering(ticket.began_at)
        order = open_order(
            found,
            kind=OrderKind.DEFECT,
            state=State.RAISED,
            locomotive=ticket.locomotive,
            component=component,
            description=described(ticket.description),
            work_class=ticket.work_class,
            started=True,
            token=token,
        )
        crew = {"team": ticket.team, "subgroup": ticket.subgroup, "stage": Stage.WORKING}
        Task.objects.create(order=order, component=component, **crew)
        note_step(found, order, Action.RAISE, _("From a paper ticket"))
        note_step(began, order, Action.ASSIGN_TEAM, str(ticket.team))
        move(began, order, State.WORKING)
        note_step(began, order, Action.ASSIGN_SUBGROUP, str(ticket.subgroup or ticket.team))
        order = close(access.entering(ticket.finished_at, ticket.worker), order, ticket.outcome)
        inspector = replace(access, is_inspector=True).entering(accepted_at, ticket.inspector)
        order = accept(inspector, order)
        if ticket.work_class != WorkClass.RUNNING:
            # One that failed in traffic is out of service from that moment.
            start = found_at if ticket.work_class == WorkClass.FAILURE else ticket.began_at
            stays.cover(order, start, released_at, released_by=access.user)
    return order
