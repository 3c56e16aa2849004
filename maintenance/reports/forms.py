import datetime as dt
from typing import Any

from django import forms
from django.core.validators import MinValueValidator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Depot, LocomotiveModel, Reading
from depots.toolkit.dates import EARLIEST_DATE, require_in_order
from depots.toolkit.fields import DayInput, DepotForm, NameField, refusals_shown_on
from maintenance.records.selection import record_days
from maintenance.scheduling.due import add_months

UNITS = {"km": _("km"), "days": _("days")}


def latest_record_day(depot: Depot) -> dt.date | None:
    return record_days(depot, {}).last()


class DaysForm(DepotForm):
    def __init__(self, data: Any, *, depot: Depot) -> None:
        super().__init__(data, depot=depot)
        for key, label in (("from", _("From")), ("to", _("To"))):
            self.fields[key] = forms.DateField(
                label=label,
                required=False,
                widget=DayInput,
                validators=[MinValueValidator(EARLIEST_DATE)],
            )

    def clean(self) -> None:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        with refusals_shown_on(self, "to"):
            require_in_order(first, last)
            if first and first > self.depot.today():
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
