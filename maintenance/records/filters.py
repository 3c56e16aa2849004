"""The forms that read a selection from a URL."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from depots.models import Depot
from depots.toolkit.fields import NameField
from depots.toolkit.filters import PeriodFilter
from maintenance.records.models import Record, WorkClass
from maintenance.records.search import search
from maintenance.records.selection import DIMENSIONS, UNASSIGNED, select

FAULT_STATES = [(1, _("Fault")), (0, _("No fault"))]


class DimensionField(NameField):
    """A name to filter by, where "unassigned" is a value too."""

    def __init__(self, key: str, *, listed: bool) -> None:
        super().__init__(DIMENSIONS[key], inactive_too=True, required=False)
        self.listed = listed
        if not listed:
            self.widget = forms.HiddenInput()

    def to_python(self, value: Any) -> Any:
        return UNASSIGNED if value == UNASSIGNED else super().to_python(value)


class SelectionForm(PeriodFilter):
    """Dates and names. Those not in `listed` come from links, and show as removable chips."""

    listed: tuple[str, ...] = ("locomotive", "model", "team")

    def __init__(self, data: Any, *, depot: Depot, **kwargs: Any) -> None:
        super().__init__(data, depot=depot, **kwargs)
        for key in dict.fromkeys([*self.listed, *DIMENSIONS]):
            listed = key in self.listed and data.get(key) != UNASSIGNED
            self.fields[key] = field = DimensionField(key, listed=listed)
            field.limit_to(depot)
        self.order_fields(["from", "to", *self.listed])

    def selection(self) -> dict[str, Any]:
        chosen = {key: self.cleaned_data.get(key) for key in ("from", "to", *DIMENSIONS)}
        return {
            key: None if value == UNASSIGNED else getattr(value, "pk", value)
            for key, value in chosen.items()
            if value
        }

    def _shown(self, key: str) -> Any:
        value = self.cleaned_data[key]
        if value is True:
            return _("Yes")
        return _("unassigned") if value == UNASSIGNED else value

    def chips(self) -> list[dict[str, Any]]:
        chips = []
        for key, field in self.fields.items():
            if field.widget.is_hidden and self.cleaned_data.get(key):
                without = self.data.copy()  # type: ignore[attr-defined]
                without.pop(key)
                without.pop("page", None)
                shown = self._shown(key)
                chips.append({"label": field.label, "value": shown, "without": without.urlencode()})
        return chips


class RecordFilter(SelectionForm):
    listed = ("locomotive", "team", "component")

    fault = forms.TypedChoiceField(
        label=_("Fault state"),
        choices=[("", _("All")), *FAULT_STATES],
        coerce=lambda value: value == "1",
        empty_value=None,
        required=False,
    )
    work_class = forms.ChoiceField(
        label=_("Class of work"), choices=[("", _("All")), *WorkClass.choices], required=False
    )
    worker = forms.CharField(label=_("Worker"), required=False, max_length=200)
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)
    voided = forms.BooleanField(label=_("Voided only"), required=False)
    unplanned = forms.BooleanField(label=_("Unplanned"), required=False, widget=forms.HiddenInput)
    visits = forms.BooleanField(
        label=_("One record for each locomotive and day"), required=False, widget=forms.HiddenInput
    )
    batch = forms.IntegerField(
        label=_("Import"), required=False, min_value=1, max_value=2**31, widget=forms.HiddenInput
    )

    def records(self) -> QuerySet[Record]:
        if not self.is_valid():
            return Record.objects.none()
        selection = self.selection()
        for key in ("fault", "batch"):
            if self.cleaned_data[key] is not None:
                selection[key] = self.cleaned_data[key]
        for key in ("unplanned", "visits", "work_class", "worker"):
            if self.cleaned_data[key]:
                selection[key] = self.cleaned_data[key]
        records = select(self.depot, selection, voided=self.cleaned_data["voided"])
        return search(self.depot, records, self.cleaned_data["q"])
