"""The filters of the order list, the list of stays and the board."""

import datetime as dt
import re
import unicodedata
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Component, Locomotive, Team
from depots.names import name_key
from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE
from depots.toolkit.fields import DepotForm, NameField
from depots.toolkit.filters import PeriodFilter
from maintenance.planning.orders import figures, queues
from maintenance.planning.orders.models import (
    TICKET_PREFIX,
    OrderKind,
    State,
    Stay,
    WorkOrder,
)
from maintenance.planning.orders.services.release import ready_for_release

NUMBER = re.compile(rf"(?:{TICKET_PREFIX}?|#)?([0-9]{{1,9}})", re.IGNORECASE)


class TeamFilter(DepotForm):
    team = NameField(Team, inactive_too=True, required=False)

    def chosen(self) -> Team | None:
        return self.cleaned_data["team"] if self.is_valid() else None


class LocomotiveFilter(PeriodFilter):
    locomotive = NameField(Locomotive, inactive_too=True, required=False)

    def days(self) -> tuple[dt.date, dt.date]:
        return self.period().get("from", EARLIEST_DATE), self.period().get("to", LATEST_DATE)

    def moments(self) -> tuple[dt.datetime, dt.datetime]:
        first, last = self.days()
        return figures.start_of(self.depot, first), figures.end_of(self.depot, last)

    def matching(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := self.cleaned_data[name])}


class StayFilter(LocomotiveFilter):
    ready = forms.BooleanField(label=_("Ready for release"), required=False)

    def stays(self) -> QuerySet[Stay]:
        if not self.is_valid():
            return Stay.objects.none()
        stays = figures.stays_between(self.depot, *self.moments())
        if self.cleaned_data["ready"]:
            stays &= ready_for_release(self.depot)
        return stays.filter(**self.matching("locomotive"))


class OrderFilter(LocomotiveFilter, TeamFilter):
    state = forms.ChoiceField(
        label=_("State"),
        choices=[("", _("Not finished")), ("all", _("All")), *State.choices],
        required=False,
    )
    kind = forms.ChoiceField(
        label=_("Kind"), choices=[("", _("All")), *OrderKind.choices], required=False
    )
    component = NameField(Component, inactive_too=True, required=False)
    view = forms.ChoiceField(
        label=_("Show only"),
        choices=[
            ("", ""),
            ("blocking", _("Blocks release")),
            ("late", _("Past their date")),
            ("no_team", State.RAISED.label),
            ("no_subgroup", State.ASSIGNED.label),
            ("in_work", _("Lines in work")),
            ("unclosed", _("Lines not yet closed")),
            ("to_bring_in", _("Due to come in")),
            ("coming", _("Coming in within a week")),
            ("to_review", _("Past their review date")),
            ("to_accept", _("For me to accept")),
            ("mine", _("Raised or worked on by me")),
            ("running", _("Watched or deferred")),
            ("plan", _("Plan against actual")),
            ("acceptance", _("Acceptances")),
        ],
        required=False,
    )
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)

    field_order = ["state", "kind", "locomotive", "team", "component", "view", "q"]

    def __init__(self, data: Any, access: Access) -> None:
        super().__init__(data, depot=access.depot)
        self.access = access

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
            orders = orders.filter(queues.involving(**named))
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
        team = self.cleaned_data["team"]
        return raised & (queues.condition(view, self.access, team and team.pk) if view else Q())

    def _mentions(self, word: str) -> Q:
        named = {"depot": self.depot, "key__contains": name_key(word) or word}
        found = (
            Q(description__icontains=word)
            | Q(locomotive__in=Locomotive.objects.filter(**named))
            | Q(component__in=Component.objects.filter(**named))
        )
        number = NUMBER.fullmatch(unicodedata.normalize("NFKC", word))
        return found | Q(number=int(number[1])) if number else found
