"""Form fields that every app shares."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q
from django.forms.utils import flatatt
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django_bootstrap5.renderers import FieldRenderer

from depots.errors import Refusal
from depots.models import Depot, Named, Subgroup
from depots.toolkit.dates import EARLIEST_DATE, LATEST_DATE

MOST_OPTION_ELEMENTS = 200
UNMATCHED = "?"  # pickers.js puts it before typed text that is no name


class DayInput(forms.DateInput):
    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class DayField(forms.DateField):
    widget = DayInput
    default_validators = [MinValueValidator(EARLIEST_DATE), MaxValueValidator(LATEST_DATE)]


class MomentInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%dT%H:%M")


class MomentField(forms.DateTimeField):
    """To the minute, in the depot's time zone."""

    widget = MomentInput

    def to_python(self, value: Any) -> Any:
        moment = super().to_python(value)
        if moment and not EARLIEST_DATE <= moment.date() <= LATEST_DATE:
            raise forms.ValidationError(self.error_messages["invalid"])
        return moment


class Picker(forms.Select):
    """A select that static/toolkit/pickers.js turns into a type-ahead."""

    # Rows of (value, label, team id); a subgroup's team lets the page narrow the list.
    options_shown: list[tuple[Any, str, Any]] = []

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows, attributes = list(self.options_shown), self.build_attrs(self.attrs, attrs)
        if len(rows) > MOST_OPTION_ELEMENTS:
            # Thousands of elements are slow to write and slower for the browser to read back.
            attributes["data-options"] = json.dumps(rows, ensure_ascii=False, separators=(",", ":"))
            rows = [row for row in rows if str(row[0]) == str(value)]
        if str(value).startswith(UNMATCHED):
            rows.append((value, value.removeprefix(UNMATCHED), None))
        options = format_html_join(
            "",
            '<option value="{}" data-team="{}"{}>{}</option>',
            (
                (key, team or "", " selected" if str(key) == str(value) else "", label)
                for key, label, team in rows
            ),
        )
        return format_html(
            '<select name="{}" data-picker{}><option value=""></option>{}</select>',
            name,
            flatatt(attributes),
            options,
        )


class NameField(forms.ModelChoiceField):
    """Picks one of a depot's teams, components, locomotives and so on. Use in a `DepotForm`."""

    widget: Any = Picker
    default_error_messages = {
        "invalid_choice": _("This matches nothing. Choose from the list, or clear it.")
    }

    def __init__(self, model: type[Named], *, inactive_too: bool = False, **kwargs: Any) -> None:
        kwargs.setdefault("label", model._meta.verbose_name)
        super().__init__(model._default_manager.none(), **kwargs)
        self.model, self.inactive_too = model, inactive_too

    def limit_to(self, depot: Depot, current: Any = None) -> None:
        names = self.model.objects.of(depot)
        if not self.inactive_too:
            # What is already chosen stays valid after it is deactivated.
            names = names.filter(Q(is_active=True) | Q(pk=getattr(current, "pk", current) or None))
        self.offer(names)

    def offer(self, names: Any) -> None:
        self.queryset = names
        team = "team_id" if self.model is Subgroup else "merged_into"
        self.widget.options_shown = names.values_list("pk", "name", team)


class _DepotLimited(forms.BaseForm):
    """Takes `depot=`, and limits each `NameField` to it."""

    def __init__(self, *args: Any, depot: Depot, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.depot = depot
        for name, field in self.fields.items():
            if isinstance(field, NameField):
                field.limit_to(depot, self.initial.get(name))


class DepotForm(_DepotLimited, forms.Form):
    pass


class DepotModelForm(_DepotLimited, forms.ModelForm):
    pass


@contextmanager
def refusals_shown_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Turn a `Refusal` into the form's error, or one field's, and carry on after the block."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """The same for an action with no form: the next page shows the cause."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


class PlainFieldRenderer(FieldRenderer):
    """Marks the fields that are wrong, without a green tick on all the others."""

    def get_server_side_validation_classes(self) -> str:
        return "is-invalid" if self.field_errors else ""
