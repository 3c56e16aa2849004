import datetime as dt
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Depot, LocomotiveModel, Reading, User
from depots.toolkit.fields import DepotForm, NameField
from depots.toolkit.filters import PeriodFilter
from maintenance.records.selection import record_days
from maintenance.scheduling.due import add_months

FIRST_SHOWN = 4  # depots, in a comparison
UNITS = {"km": _("km"), "days": _("days")}


def latest_record_day(depot: Depot) -> dt.date | None:
    return record_days(depot, {}).last()


class DaysForm(PeriodFilter):
    def clean(self) -> None:
        super().clean()
        if (first := self.cleaned_data.get("from")) and first > self.depot.today():
            self.add_error("from", gettext("The date %s is in the future.") % first)

    def days(self) -> tuple[dt.date, dt.date]:
        """By default the last twelve months, or the whole of a log that has ended.

        Days before the first record are left out: their km would pass for km without a fault.
        """
        first, last, today = self.cleaned_data["from"], self.cleaned_data["to"], self.depot.today()
        days = record_days(self.depot, {})
        earliest, latest = days.first() or today, days.last() or today
        if not last and add_months(latest, 1) < today and (first or earliest) <= latest:
            first, last = first or earliest, latest
        last = min(last or today, today)
        first = first or add_months(last.replace(day=1), -11)
        return (max(first, earliest) if earliest <= last else first), last


class LifeForm(DepotForm):
    component = NameField(Component, inactive_too=True, required=False)
    model = NameField(LocomotiveModel, inactive_too=True, required=False)
    unit = forms.ChoiceField(label=_("Life in"), choices=UNITS)

    def __init__(self, data: Any, *, depot: Depot) -> None:
        data = data.copy()
        self.unit_was_chosen = bool(data.get("unit"))
        if not self.unit_was_chosen:
            has_km = Reading.objects.filter(locomotive__depot=depot).exists()
            data["unit"] = "km" if has_km else "days"
        super().__init__(data, depot=depot)


class CompareForm(DaysForm):
    def __init__(self, data: Any, *, depot: Depot, user: User) -> None:
        others = Depot.objects.visible_to(user).exclude(pk=depot.pk)
        self.others = {str(other.pk): other for other in others}
        data = data.copy()
        if "depots" not in data:
            data.setlist("depots", list(self.others)[: FIRST_SHOWN - 1])
        super().__init__(data, depot=depot)
        self.fields["depots"] = forms.TypedMultipleChoiceField(
            label=_("Compare with"),
            choices=self.others,
            coerce=self.others.__getitem__,
            widget=forms.CheckboxSelectMultiple,
        )
