"""The forms for rules, settings and the logbook."""

from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from depots.mileage import MAX_KM
from depots.models import Component, Depot, Grade, Level, LocomotiveModel, Named, Subgroup, Team
from depots.names import NAME_LENGTH, clean_name
from depots.toolkit.fields import DayField, DepotForm, DepotModelForm, NameField
from maintenance.planning.fleet.models import ChecklistItem, DueSettings, Rule
from maintenance.planning.fleet.rulebook import EXAMPLES, LIMIT_FIELDS

MOST_CHECKLIST_ITEMS = 1000


class Suggesting(forms.TextInput):
    names: Any = ()

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        attrs = {**(attrs or {}), "list": f"{name}-names", "autocomplete": "off"}
        return format_html(
            '{}<datalist id="{}-names">{}</datalist>',
            super().render(name, value, attrs, renderer),
            name,
            format_html_join("", '<option value="{}"></option>', self.names),
        )


class OpenNameField(forms.CharField):
    """Suggests the depot's names, and takes a new one too."""

    widget = Suggesting

    def __init__(self, model: type[Named], depot: Depot) -> None:
        super().__init__(label=model._meta.verbose_name, max_length=NAME_LENGTH)
        self.widget.names = model.objects.active(depot).values_list("name")

    def to_python(self, value: Any) -> str:
        return clean_name(super().to_python(value) or "")


class RuleForm(DepotModelForm):
    class Meta:
        model = Rule
        fields = ["rank", *LIMIT_FIELDS, "pause_days", "is_example"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["model"] = OpenNameField(LocomotiveModel, self.depot)
        self.fields["level"] = OpenNameField(Level, self.depot)
        if self.instance.pk:
            self.initial.update(model=self.instance.model.name, level=self.instance.level.name)
            # Pointing a rule at another level would strand the repairs recorded under this one.
            self.fields["model"].disabled = self.fields["level"].disabled = True
        else:
            del self.fields["is_example"]


class ChecklistForm(DepotForm):
    component = NameField(Component)
    team = NameField(Team)
    subgroup = NameField(Subgroup, required=False)
    hours = forms.FloatField(label=_("Labour hours"), min_value=0, max_value=10_000)


class _ChecklistForms(forms.BaseFormSet):
    def items(self) -> list[ChecklistItem]:
        lines = [dict(form.cleaned_data) for form in self if form.cleaned_data]
        return [ChecklistItem(**line) for line in lines if not line.pop("DELETE")]


ChecklistForms: Any = forms.formset_factory(
    ChecklistForm,
    _ChecklistForms,
    extra=3,
    can_delete=True,
    max_num=MOST_CHECKLIST_ITEMS,
    validate_max=True,
)


class StartForm(DepotForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        ruled = LocomotiveModel.objects.of(self.depot).exclude(rules=None)
        self.sources = {str(model.pk): model for model in ruled}
        choices = [(key, example.label) for key, example in EXAMPLES.items()]
        choices += [
            (key, _("A copy of the rules for %s") % each) for key, each in self.sources.items()
        ]
        self.fields["model"] = OpenNameField(LocomotiveModel, self.depot)
        self.fields["source"] = forms.ChoiceField(
            label=_("Repair rules"),
            choices=choices,
            initial=choices[0][0],
            widget=forms.RadioSelect,
        )


class SettingsForm(forms.ModelForm):
    class Meta:
        model = DueSettings
        fields = ["x_weight", "y_weight", "z_weight", "soon_days", "stale_days", "max_daily_km"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        label = _("Condition %(condition)s, route %(route)s")
        for condition, row in zip(Grade, self.instance.x_table, strict=True):
            for route, x in zip(Grade, row, strict=True):
                self.fields[f"x_{condition}_{route}"] = forms.FloatField(
                    label=label % {"condition": condition.label, "route": route.label},
                    min_value=0,
                    max_value=1,
                    initial=x,
                )

    def x_rows(self) -> list[tuple[Any, list[forms.BoundField]]]:
        return [(row.label, [self[f"x_{row}_{route}"] for route in Grade]) for row in Grade]

    def clean(self) -> None:
        self.instance.x_table = [
            [self.cleaned_data.get(f"x_{condition}_{route}") for route in Grade]
            for condition in Grade
        ]


def km_field(label: Any, **kwargs: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=MAX_KM, **kwargs)


class ReadingForm(DepotForm):
    date = DayField(label=_("Date"))
    km = km_field(_("Km"))
    is_run = forms.BooleanField(
        label=_("These are the km run on that day, and not the meter's total"), required=False
    )


class RepairForm(DepotForm):
    level = NameField(Level)
    date = DayField(label=_("Completed on"))
    km = km_field(
        _("Meter km"), required=False, help_text=_("If empty, that day's reading is used.")
    )


class MeterForm(DepotForm):
    date = DayField(label=_("Date"))
    old_km = km_field(_("Last km on the old meter"))
    new_km = km_field(_("First km on the new meter"), initial=0)
