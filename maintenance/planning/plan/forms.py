import datetime as dt
from functools import cached_property
from typing import Any

from django import forms
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, Level, Locomotive, Team
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.planning.plan.capacity import shop_of
from maintenance.planning.plan.models import (
    STATES,
    Plan,
    PlannedRepair,
    Shortfall,
    monday_to_friday,
)

HORIZONS = (30, 45, 60, 90)


class CapacityForm(forms.Form):
    bays = forms.IntegerField(
        label=_("Bays"),
        min_value=1,
        max_value=1000,
        help_text=_("How many locomotives can be under repair at once."),
    )
    weekdays = forms.TypedMultipleChoiceField(
        label=_("Working days"),
        choices=list(WEEKDAYS_ABBR.items()),
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, depot: Depot) -> None:
        super().__init__(*args)
        shop = shop_of(depot, {})
        self.initial = {"weekdays": monday_to_friday()}
        if shop:
            self.initial = {"bays": shop.bays, "weekdays": sorted(shop.calendar.weekdays)}
        self.teams = list(Team.objects.active(depot))
        for team in self.teams:
            for name, label, values in (
                ("hours", _("Hours"), shop and shop.team_hours),
                ("reserve", _("Own reserve"), shop and shop.reserve_hours),
            ):
                value = (values or {}).get(str(team.pk))
                self.fields[f"{name}_{team.pk}"] = forms.FloatField(
                    label=f"{team}: {label}",
                    required=False,
                    min_value=0,
                    max_value=100_000,
                    initial=None if value is None else f"{value:g}",
                )

    def clean(self) -> None:
        for team in self.teams:
            hours, reserve = self._values(team)
            if hours is None and reserve is not None and f"hours_{team.pk}" not in self.errors:
                self.add_error(f"hours_{team.pk}", _("A reserve needs the team's hours."))

    def team_hours(self) -> dict[Team, tuple[float, float | None]]:
        values = {team: self._values(team) for team in self.teams}
        return {team: (hours, rest) for team, (hours, rest) in values.items() if hours is not None}

    def _values(self, team: Team) -> tuple[float | None, float | None]:
        data = self.cleaned_data
        return data.get(f"hours_{team.pk}"), data.get(f"reserve_{team.pk}")


class SpecialDaysForm(forms.Form):
    first = DayField(label=_("From"))
    last = DayField(label=_("To"), required=False)
    working = forms.TypedChoiceField(
        label=_("Kind of day"),
        choices=[("off", _("Holiday")), ("on", _("Extra working day"))],
        coerce=lambda value: value == "on",
    )
    note = forms.CharField(label=_("Note"), max_length=100, required=False)


class SolveForm(forms.Form):
    days = forms.IntegerField(min_value=min(HORIZONS), max_value=max(HORIZONS))


class MoveForm(forms.Form):
    start = DayField(label=_("Comes in"))


class IssueFilter(forms.Form):
    until = DayField(label=_("Coming in by"), required=False)


class PlanFilter(DepotForm):
    locomotive = NameField(Locomotive, required=False, inactive_too=True)
    level = NameField(Level, required=False, inactive_too=True)
    team = NameField(Team, required=False, inactive_too=True)
    state = forms.ChoiceField(
        label=_("Standing"), required=False, choices=[("", ""), *STATES.items()]
    )
    day = DayField(label=_("In the shop on"), required=False)
    span = forms.TypedChoiceField(
        label=_("Show"),
        required=False,
        coerce=int,
        empty_value=None,
        choices=[("", _("The whole plan")), (14, _("Two weeks")), (30, _("30 days"))],
    )

    @cached_property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}

    def days_shown(self, plan: Plan, today: dt.date) -> tuple[dt.date, dt.date]:
        """A span starts today, or just before the day asked about."""
        if "span" not in self.chosen:
            return plan.start, plan.last
        day = min(max(self.chosen.get("day", today), plan.start), plan.last)
        first = max(day - dt.timedelta(3), plan.start) if "day" in self.chosen else day
        return first, min(first + dt.timedelta(self.chosen["span"] - 1), plan.last)

    def admits(self, repair: PlannedRepair, first: dt.date, last: dt.date) -> bool:
        chosen = self.chosen
        return (
            self._names_match(repair)
            and ("span" not in chosen or (repair.start <= last and first <= repair.end))
            and chosen.get("state", repair.state) == repair.state
            and repair.start <= chosen.get("day", repair.start) <= repair.end
            and ("team" not in chosen or bool(repair.hours.get(str(chosen["team"].pk))))
        )

    def admits_shortfall(self, shortfall: Shortfall) -> bool:
        return self._names_match(shortfall) and not self.chosen.keys() & {"team", "state", "day"}

    def _names_match(self, row: PlannedRepair | Shortfall) -> bool:
        return (
            self.chosen.get("locomotive", row.locomotive) == row.locomotive
            and self.chosen.get("level", row.level) == row.level
        )
