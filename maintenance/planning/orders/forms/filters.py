"""The filters of the order list, the list of stays and the board."""

import datetime as dt
import re
import unicodedata
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Locomotive, Team
from depots.names import name_key
from depots.toolkit.dates import EARLIEST_DATE, require_in_order
from depots.toolkit.fields import DayInput, DepotForm, NameField, refusals_shown_on
from maintenance.planning.orders import figures, flow
from maintenance.planning.orders.models import TICKET_PREFIX, Kind, State, Stay, Task, WorkOrder

NUMBER = re.compile(rf"(?:{TICKET_PREFIX}?|#)?([0-9]{{1,9}})", re.IGNORECASE)
# Far enough from the calendar's ends for any time zone.
DAYS = (EARLIEST_DATE, dt.date(9000, 1, 1))


class TeamFilter(DepotForm):
    team = NameField(Team, inactive_too=True, required=False)

    def chosen(self) -> Team | None:
        return self.cleaned_data["team"] if self.is_valid() else None


class PeriodFilter(DepotForm):
    locomotive = NameField(Locomotive, inactive_too=True, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for key, label in (("from", _("From")), ("to", _("To"))):
            self.fields[key] = forms.DateField(label=label, required=False, widget=DayInput)

    def clean(self) -> None:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        with refusals_shown_on(self, "to"):
            require_in_order(first, last)

    def days(self) -> tuple[dt.date, dt.date]:
        first, last = self.cleaned_data["from"] or DAYS[0], self.cleaned_data["to"] or DAYS[1]
        return sorted([first, *DAYS])[1], sorted([last, *DAYS])[1]

    def moments(self) -> tuple[dt.datetime, dt.datetime]:
        first, last = self.days()
        return figures.start_of(self.depot, first), figures.end_of(self.depot, last)

    def matching(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := self.cleaned_data[name])}


class StayFilter(PeriodFilter):
    def stays(self) -> QuerySet[Stay]:
        if not self.is_valid():
            return Stay.objects.none()
        return figures.stays_between(self.depot, *self.moments()).filter(
            **self.matching("locomotive")
        )


class OrderFilter(PeriodFilter, TeamFilter):
    state = forms.ChoiceField(
        label=_("State"),
        choices=[("", _("Not finished")), ("all", _("All")), *State.choices],
        required=False,
    )
    kind = forms.ChoiceField(
        label=_("Kind"), choices=[("", _("All")), *Kind.choices], required=False
    )
    component = NameField(Component, inactive_too=True, required=False)
    view = forms.ChoiceField(
        label=_("Show only"),
        choices=[
            ("", ""),
            ("blocking", _("Blocks release")),
            ("late", _("Past their date")),
            ("no_team", State.RAISED.label),
            ("running", _("Watched or deferred")),
            ("plan", _("Plan against actual")),
            ("acceptance", _("Acceptances")),
        ],
        required=False,
    )
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)

    field_order = ["state", "kind", "locomotive", "team", "component", "view", "q"]

    def orders(self) -> QuerySet[WorkOrder]:
        if not self.is_valid():
            return WorkOrder.objects.none()
        data = self.cleaned_data
        orders = WorkOrder.objects.filter(
            self._view(), depot=self.depot, **self.matching("kind", "locomotive")
        )
        if data["state"] not in ("", "all"):
            orders = orders.filter(state=data["state"])
        elif not data["state"] and data["view"] not in ("plan", "acceptance"):
            orders = orders.open()
        if named := self.matching("team", "component"):
            tasks = Task.objects.filter(**named)
            carried = tasks.exclude(origin=None).values("origin")
            orders = orders.filter(Q(pk__in=tasks.values("order")) | Q(pk__in=carried))
        for word in data["q"].split():
            orders = orders.filter(self._mentions(word))
        return orders

    def _view(self) -> Q:
        """The dates are those that the view is about: by default, when the order was raised."""
        today, view = self.depot.today(), self.cleaned_data["view"]
        if view == "plan":
            return figures.judged_against_plan(today) & Q(first_planned_date__range=self.days())
        if view == "acceptance":
            return figures.ACCEPTED_ITSELF & Q(finished_at__range=self.moments())
        raised = Q(raised_at__range=self.moments()) if self.matching("from", "to") else Q()
        teamless = Task.objects.filter(team=None, replaced_by=None).values("order")
        views = {
            "blocking": Q(blocking=True),
            "late": figures.is_late(today),
            "no_team": Q(pk__in=teamless, state__in=flow.WORKABLE),
            "running": Q(state__in=[State.WATCHED, State.DEFERRED]),
        }
        return raised & views.get(view, Q())

    def _mentions(self, word: str) -> Q:
        named = {"depot": self.depot, "key__contains": name_key(word) or word}
        found = (
            Q(description__icontains=word)
            | Q(locomotive__in=Locomotive.objects.filter(**named))
            | Q(component__in=Component.objects.filter(**named))
        )
        number = NUMBER.fullmatch(unicodedata.normalize("NFKC", word))
        return found | Q(number=int(number[1])) if number else found
