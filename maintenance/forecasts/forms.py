import datetime as dt
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Depot, Team
from depots.toolkit.fields import DayField, DepotForm, NameField
from maintenance.forecasts.expected import DEFAULT_DAYS, HORIZONS
from maintenance.forecasts.units import GROUPINGS, attributes_of


class HorizonForm(DepotForm):
    """A value that is missing or refused leaves its default in force."""

    days = forms.TypedChoiceField(
        label=_("Look ahead"),
        choices=[(days, format_lazy(_("{days} days"), days=days)) for days in HORIZONS],
        coerce=int,
    )
    as_of = DayField(label=_("As of"), required=False)

    def __init__(self, data: Any, *, depot: Depot) -> None:
        self.defaults: dict[str, Any] = {"by": "path", "days": DEFAULT_DAYS}
        given = {name: value for name, value in data.items() if value}
        super().__init__(self.defaults | given, depot=depot)

    def clean_as_of(self) -> dt.date | None:
        day = self.cleaned_data["as_of"]
        if day and day > self.depot.today():
            raise forms.ValidationError(gettext("The date %s is in the future.") % day)
        return day

    def chosen(self, name: str) -> Any:
        self.is_valid()
        return self.cleaned_data.get(name) or self.defaults.get(name)


class GroupingForm(HorizonForm):
    by = forms.ChoiceField(
        label=_("For each"),
        choices=[("path", _("Repair path")), ("team", _("Team")), ("locomotive", _("Locomotive"))],
    )
    field_order = ["by", "days", "as_of"]

    def __init__(self, data: Any, *, depot: Depot) -> None:
        super().__init__(data, depot=depot)
        by = self.data["by"]
        self.attributes = attributes_of(depot, by if by in GROUPINGS else "path")


class ForecastForm(GroupingForm):
    team = NameField(Team, inactive_too=True, required=False)
    component = NameField(Component, inactive_too=True, required=False)

    def __init__(self, data: Any, *, depot: Depot) -> None:
        super().__init__(data, depot=depot)
        for name in ("team", "component"):
            if len(self.attributes) < 2 or name not in self.attributes:
                del self.fields[name]

    def narrowed_to(self) -> dict[str, int]:
        return {name: one.pk for name in ("team", "component") if (one := self.chosen(name))}
