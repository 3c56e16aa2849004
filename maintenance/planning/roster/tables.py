from typing import Any

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Depot, Locomotive, ServiceState, StateChange
from depots.state_changes import Moves
from depots.toolkit.columns import (
    NO_WRAP,
    DayColumn,
    MomentColumn,
    NumberColumn,
    clipped,
    count_link,
    link,
    tag,
)
from depots.toolkit.listing import Table
from maintenance.planning.fleet.wording import STATE, STATUSES, state_tag, status_tag
from maintenance.planning.orders.figures import orders_url
from maintenance.planning.orders.models import OrderKind
from maintenance.planning.roster.rows import RosterRow, levels_of
from maintenance.records.models import Record


class _RosterLine:
    """A row with each level's km as an attribute, since a level's name may be any text."""

    def __init__(self, row: RosterRow, columns: dict[str, str]) -> None:
        self.locomotive, self.state, self.since = row.locomotive, row.standing.state, row.since
        self.in_shop, self.open_defects = row.in_shop, row.open_defects
        self.mileage, self.next = row.standing.mileage, row.next_due
        vars(self).update({columns[level]: km for level, km in row.km_since.items()})


class RosterTable(Table):
    locomotive = tables.Column(_("Locomotive"), order_by="locomotive__key", attrs=NO_WRAP)
    model = tables.Column(_("Model"), accessor="locomotive__model", attrs=NO_WRAP)
    state = tables.Column(STATE, order_by=("state", "in_shop"))
    since = DayColumn(_("In this state since"), visible=False)  # on the page, under the state
    km = NumberColumn(_("Lifetime km"), accessor="mileage__km")
    level = tables.Column(_("Next due"), accessor="next__due__rule__level", attrs=NO_WRAP)
    status = tables.Column(_("Status"), accessor="next__due__status", order_by="next__urgency")
    expected = DayColumn(_("Expected"), accessor="next__due__expected_date")
    open_defects = NumberColumn(_("Open defects"))

    def __init__(self, rows: list[RosterRow], depot: Depot, **options: Any) -> None:
        self.depot = depot
        names = {level: f"km_{place}" for place, level in enumerate(levels_of(rows), 1)}
        super().__init__(
            [_RosterLine(row, names) for row in rows],
            extra_columns=[
                (name, NumberColumn(gettext("Km since %s") % level))
                for level, name in names.items()
            ],
            sequence=("...", "km", *names.values()),
            attrs={"class": "table roster"},
            **options,
        )

    def render_locomotive(self, value: Locomotive) -> str:
        return link(reverse("dashboard:locomotive", args=[self.depot.pk, value.pk]), value)

    def value_locomotive(self, value: Locomotive) -> str:
        return value.name

    def render_state(self, record: _RosterLine) -> str:
        url = reverse("planning:states", args=[self.depot.pk, record.locomotive.pk])
        shop = tag(_("In the shop"), "warn") if record.in_shop else ""
        since = format_html('<span class="remark">{}</span>', record.since) if record.since else ""
        return format_html("{} {}{}", link(url, state_tag(record.state)), shop, since)

    def value_state(self, record: _RosterLine) -> str:
        words = [ServiceState(record.state).label, *[_("In the shop")] * record.in_shop]
        return " · ".join(map(str, words))

    def render_status(self, value: Any) -> str:
        return status_tag(value)

    def value_status(self, value: Any) -> str:
        return str(STATUSES[value])

    def render_open_defects(self, record: _RosterLine, value: int) -> str:
        url = orders_url(self.depot, kind=OrderKind.DEFECT, locomotive=record.locomotive.pk)
        return count_link(url, value) if value else "0"


class StateTable(Table):
    """Each date opens the form that corrects its row."""

    date = DayColumn(_("From this day on"))
    state = tables.Column(STATE)
    note = tables.Column(_("Note"), empty_values=())
    entered_by = tables.Column(_("Entered by"), orderable=False)
    entered_at = MomentColumn(_("Entered on"))

    class Meta:
        order_by = "-date"
        empty_text = _("No state has been entered, so it is in service.")

    def __init__(self, locomotive: Locomotive, access: Access) -> None:
        super().__init__(locomotive.state_changes.select_related("entered_by"))
        self.access, self.moves = access, Moves(locomotive)

    def render_date(self, record: StateChange) -> str:
        if not self.access.is_dispatcher or self.moves.is_elsewhere(record.date):
            return record.date.isoformat()
        args = [self.access.depot.pk, record.locomotive_id, record.pk]
        return link(reverse("planning:state_correct", args=args), record.date.isoformat())

    def render_state(self, record: StateChange) -> str:
        return state_tag(record.state)

    def render_note(self, record: StateChange) -> str:
        moves = [
            gettext("Moved to %s") % move.destination.depot
            if move.origin_id == record.locomotive_id
            else gettext("Came from %s") % move.origin.depot
            for move in self.moves.all
            if move.date == record.date
        ]
        return " · ".join(filter(None, [*moves, record.note]))


class EarlierRecordTable(Table):
    """What happened to the locomotive, without the other depot's people, teams or costs."""

    title = _("Records from earlier depots")
    per_page = 20

    date = DayColumn(_("Date"), order_by=("date", "pk"))
    depot = tables.Column(_("Depot"), order_by=("depot__name", "pk"))
    component = tables.Column(order_by=("component__key", "pk"))
    symptom = tables.Column(order_by=("symptom__key", "pk"))
    content = tables.Column(order_by=("content__key", "pk"))
    fault = tables.Column(order_by=("fault", "pk"))
    work_class = tables.Column(order_by=("work_class", "pk"), attrs=NO_WRAP)
    level = tables.Column(order_by=("level__key", "pk"))

    class Meta:
        order_by = "-date"
        prefix = "earlier-"

    def __init__(self, records: Any) -> None:
        super().__init__(
            records.select_related("depot", "component", "symptom", "content", "level")
        )

    def render_content(self, record: Record) -> str:
        return clipped(record.content)

    def render_fault(self, value: bool) -> str:
        return tag(_("Fault"), "bad") if value else tag(_("No fault"))
