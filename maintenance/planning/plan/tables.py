from collections.abc import Mapping
from typing import Any

import django_tables2 as tables
from django.urls import reverse
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import NO_WRAP, NumberColumn, tag
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.planning.plan.models import PlannedRepair, Shortfall
from maintenance.scheduling.plan.problem import Cause

TAGS = {"proposed": "", "pinned": "info", "ordered": "good"}


def hours_text(hours: Mapping[str, float], team_names: Mapping[str, str]) -> str:
    return " · ".join(
        f"{team_names.get(team, '')} {round(amount, 1):g}"
        for team, amount in hours.items()
        if amount
    )


def _locomotive_url(record: PlannedRepair | Shortfall) -> str:
    return reverse("dashboard:locomotive", args=[record.plan.depot_id, record.locomotive_id])


class PlanTable(Table):
    warning = ""  # that the plan is out of date, which goes wherever its rows go

    def sheet(self, title: str) -> Sheet:
        sheet = super().sheet(title)
        if not self.warning:
            return sheet
        rows = [[*row, self.warning] for row in sheet.rows]
        return Sheet(title, [*sheet.header, _("Remark")], rows)


class RepairTable(PlanTable):
    title = _("Repairs planned")

    start = tables.Column(_("Comes in"), linkify=True, attrs=NO_WRAP)
    end = tables.Column(_("Leaves"), attrs=NO_WRAP)
    locomotive = tables.Column(
        _("Locomotive"), order_by="locomotive__key", linkify=_locomotive_url, attrs=NO_WRAP
    )
    level = tables.Column(
        _("Repair level"), order_by="level__key", default=_("Defects"), attrs=NO_WRAP
    )
    limit = tables.Column(_("Last day to come in"), attrs=NO_WRAP)
    days_late = NumberColumn(_("Days late"))
    km_given_up = NumberColumn(_("Km given up"))
    w = NumberColumn("W", decimals=2)
    hours = tables.Column(
        _("Labour hours"), orderable=False, attrs={"td": {"class": "hint team-hours"}}
    )
    state_label = tables.Column(_("Standing"))

    def __init__(self, repairs: list[PlannedRepair], team_names: Mapping[str, str]) -> None:
        super().__init__(repairs)
        self.team_names = team_names

    def render_hours(self, value: Mapping[str, float]) -> str:
        return hours_text(value, self.team_names)

    def render_state_label(self, record: PlannedRepair, value: str) -> str:
        return tag(value, TAGS[record.state])


class ShortfallTable(PlanTable):
    title, per_page = _("Cannot be done in time"), 15

    locomotive = tables.Column(
        _("Locomotive"), order_by="locomotive__key", linkify=_locomotive_url, attrs=NO_WRAP
    )
    level = tables.Column(_("Repair level"), order_by="level__key")
    limit = tables.Column(_("Last day to come in"), attrs=NO_WRAP)
    start = tables.Column(_("Comes in"), default=_("Does not fit"), attrs=NO_WRAP)
    overdue_days = NumberColumn(_("Overdue days"))
    cause = tables.Column(_("Why"))

    class Meta:
        prefix = "late-"

    def render_cause(self, record: Any) -> str:
        short = [gettext("bays")] * record.bays
        short += [gettext("hours of %(team)s") % {"team": row.team} for row in record.teams.all()]
        texts = {
            Cause.FULL: gettext("Short of %(resources)s."),
            Cause.TOO_BIG: gettext("Needs more %(resources)s in one day than can be planned."),
            Cause.FIXED: gettext("A pin or a work order holds it after its limit."),
            Cause.NO_TIME: gettext("No working day is left before its limit."),
        }
        return texts[record.cause] % {"resources": pgettext("list", ", ").join(short)}
