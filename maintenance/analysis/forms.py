"""Factors as people type them, in pages, commands and the API."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.errors import Refusal
from depots.models import Depot
from maintenance.analysis.profiles import (
    ATTRIBUTES,
    BASES,
    EXCLUDED,
    Factors,
    active_factors,
    label,
)
from maintenance.mining.paths import Basis
from maintenance.records.filters import SelectionForm

_MINUS_INFINITY = {"-inf", "-infinity", "-∞"}


def alpha_field(**options: Any) -> forms.FloatField:
    return forms.FloatField(min_value=0, max_value=1, **options)


def threshold_field(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(
        label=_("Threshold"),
        min_value=0,
        max_value=1,
        decimal_places=20,
        widget=forms.NumberInput({"step": "any"}),
        **options,
    )


def basis_field(**options: Any) -> forms.ChoiceField:
    choices = [(basis.value, name) for basis, name in BASES.items()]
    return forms.ChoiceField(label=_("Compared with"), choices=choices, **options)


def parse_overrides(
    factors: Factors,
    alpha: Iterable[str],
    beta: Iterable[str],
    threshold: str | None,
    basis: str | None,
) -> Factors:
    """Apply texts such as "subgroup=0.5" and "content=-inf" to `factors`."""

    def clean(name: str, field: forms.Field, text: str | None) -> Any:
        try:
            return field.clean(text)
        except ValidationError as error:
            raise Refusal(f"{name}={text}: {' '.join(error.messages)}") from None

    def by_attribute(name: str, pairs: Iterable[str], field: forms.Field) -> dict[str, float]:
        values = {}
        for pair in pairs:
            attribute, _sign, text = (part.strip().lower() for part in pair.partition("="))
            text = text.replace("−", "-")
            if attribute not in ATTRIBUTES:
                raise Refusal(
                    gettext("%(given)s: write ATTRIBUTE=NUMBER with one of %(known)s.")
                    % {"given": f"{name} {pair}", "known": ", ".join(ATTRIBUTES)}
                )
            excluded = name == "beta" and text in _MINUS_INFINITY
            values[attribute] = EXCLUDED if excluded else clean(f"{name} {attribute}", field, text)
        return values

    return factors.overridden(
        by_attribute("alpha", alpha, alpha_field()),
        by_attribute("beta", beta, forms.FloatField()),
        clean("threshold", threshold_field(required=False), threshold),
        clean("basis", basis_field(required=False), basis),
    )


class PathFilter(SelectionForm):
    threshold = threshold_field(required=False)
    basis = basis_field(required=False)

    def __init__(self, data: Any, *, depot: Depot) -> None:
        self.profile = active_factors(depot)
        super().__init__(data, depot=depot)
        # Only shown, never sent: an address that held them would not follow the profile.
        self.fields["threshold"].widget.attrs["placeholder"] = self.profile.threshold
        basis: Any = self.fields["basis"]
        others = [choice for choice in basis.choices if choice[0] != self.profile.basis]
        asked = [choice for choice in basis.choices if choice[0] == data.get("basis")]
        basis.choices = dict([("", BASES[self.profile.basis]), *others, *asked])

    def factors(self) -> Factors:
        data = self.cleaned_data
        return self.profile.overridden(threshold=data["threshold"], basis=data["basis"])


class RankedPathFilter(PathFilter):
    rank = forms.ChoiceField(
        label=_("Rank by"),
        choices=[("", _("Past faults")), ("forecast", _("Forecast"))],
        required=False,
    )

    def clean(self) -> None:
        super().clean()
        narrower = set(self.selection()) - {"to", *self.profile.attributes}
        if self.cleaned_data.get("rank") and narrower:
            message = _("The forecast covers all history and the whole fleet. Clear: %s.")
            labels = ", ".join(str(self.fields[key].label) for key in sorted(narrower))
            self.add_error(None, message % labels)


class FactorsForm(forms.Form):
    threshold = threshold_field()
    basis = basis_field()
    note = forms.CharField(label=_("Note on this version"), max_length=200, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ATTRIBUTES:
            self.fields[f"use_{name}"] = forms.BooleanField(label=label(name), required=False)
            self.fields[f"alpha_{name}"] = alpha_field(label=f"α {label(name)}")
            self.fields[f"beta_{name}"] = forms.FloatField(label=f"β {label(name)}")

    @staticmethod
    def data_for(factors: Factors) -> dict[str, Any]:
        data: dict[str, Any] = {"threshold": factors.threshold, "basis": factors.basis.value}
        for name in ATTRIBUTES:
            used = name in factors.attributes
            data[f"use_{name}"] = used
            data[f"alpha_{name}"] = factors.alpha[name]
            data[f"beta_{name}"] = factors.beta[name] if used else 0.0
        return data

    def rows(self) -> list[dict[str, Any]]:
        parts = ("use", "alpha", "beta")
        return [{part: self[f"{part}_{name}"] for part in parts} for name in ATTRIBUTES]

    def factors(self) -> Factors:
        data = self.cleaned_data
        return Factors(
            {name: data[f"alpha_{name}"] for name in ATTRIBUTES},
            {
                name: data[f"beta_{name}"] if data[f"use_{name}"] else EXCLUDED
                for name in ATTRIBUTES
            },
            data["threshold"],
            Basis(data["basis"]),
        )
