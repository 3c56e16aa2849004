from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.models import Component, Locomotive
from depots.names import CONTENT_LENGTH, NAME_LENGTH
from depots.toolkit.fields import DepotForm, NameField
from maintenance import tabular
from maintenance.diagnosis.cells import read_numbers
from maintenance.diagnosis.columns import ColumnKind, Guess, Why, likely_target
from maintenance.diagnosis.study import MOST_CLUSTERS, Plan
from maintenance.diagnosis.wording import METHODS, SCHEMES, value_text
from maintenance.mining.classifier import Method
from maintenance.mining.evaluation import Scheme
from maintenance.mining.scales import Intervals, Scale
from maintenance.mining.training import WARD_CLUSTERS, Recipe


class TrainingForm(DepotForm):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    component = NameField(
        Component, required=False, help_text=_("Goes on the work order for a finding.")
    )
    method = forms.ChoiceField(label=_("Method"), choices=METHODS)
    scheme = forms.ChoiceField(label=_("Test by"), choices=SCHEMES)
    most_rules = forms.IntegerField(
        label=_("Most rules"),
        min_value=2,
        required=False,
        help_text=_("For short rules. Leave it empty to let validation decide."),
    )
    clusters = forms.IntegerField(
        label=_("Clusters"),
        min_value=2,
        max_value=MOST_CLUSTERS,
        initial=WARD_CLUSTERS,
        help_text=_("For the paper's method: the intervals in each column of numbers."),
    )

    def __init__(self, *args: Any, guesses: Sequence[Guess], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.guesses = guesses
        self.fields["target"] = forms.TypedChoiceField(
            label=_("Class column"),
            help_text=_(
                "What the rules should name. Its values are labels, even if they are digits."
            ),
            choices=[(place, guess.name) for place, guess in enumerate(guesses)],
            coerce=int,
            initial=likely_target(guesses),
        )
        for place, guess in enumerate(guesses):
            attrs = {"class": "form-select form-select-sm", "aria-label": guess.name}
            self.fields[f"kind{place}"] = forms.ChoiceField(
                choices=ColumnKind, initial=guess.kind, widget=forms.Select(attrs)
            )

    def columns(self) -> Iterator[tuple[Guess, Any, forms.BoundField]]:
        for place, guess in enumerate(self.guesses):
            yield guess, Why(guess.why).label if guess.why else "", self[f"kind{place}"]

    def plan(self) -> Plan:
        chosen = self.cleaned_data
        return Plan(
            target=chosen["target"],
            kinds=[chosen[f"kind{place}"] for place in range(len(self.guesses))],
            recipe=Recipe(Method(chosen["method"]), chosen["clusters"], chosen["most_rules"]),
            scheme=Scheme(chosen["scheme"]),
        )


def cell_field(place: int) -> str:
    return f"c{place}"


def _check_number(text: str) -> None:
    if read_numbers(tabular.Column.of("", [text])).bad[0]:
        raise forms.ValidationError(gettext("Enter a number."))


class CaseForm(DepotForm):
    """One box for each column that the rules ask about. Any may be left empty."""

    locomotive = NameField(Locomotive, required=False)

    def __init__(self, *args: Any, scales: Sequence[Scale], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.scales = scales
        for place, scale in enumerate(scales):
            field = forms.CharField(label=scale.name, required=False, max_length=CONTENT_LENGTH)
            field.widget.attrs |= {"autocomplete": "off", "placeholder": ""}
            if scale.is_number:
                field.validators.append(_check_number)
                field.widget.attrs["inputmode"] = "decimal"
            if isinstance(scale, Intervals):
                limits = f"{value_text(scale.lowest)} – {value_text(scale.highest)}"
                field.widget.attrs["placeholder"] = limits
            else:
                field.widget.attrs["list"] = f"values{place}"
            self.fields[cell_field(place)] = field

    def suggestions(self) -> Iterator[tuple[str, list[str]]]:
        for place, scale in enumerate(self.scales):
            if not isinstance(scale, Intervals):
                yield f"values{place}", [value_text(value) for value in scale.values]

    def cells(self) -> dict[str, str]:
        return {s.name: self.cleaned_data[cell_field(place)] for place, s in enumerate(self.scales)}
