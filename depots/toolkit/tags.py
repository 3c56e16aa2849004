"""Tags and filters that every template has without loading them."""

from typing import Any

from django import forms, template
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django_tables2.templatetags import django_tables2

from depots.toolkit.qr import qr_svg

register = template.Library()
register.tag("render_table", django_tables2.render_table)


@register.simple_tag(takes_context=True)
def depot_url(context: template.Context, name: str, *args: Any) -> str:
    return reverse(name, args=[context["request"].depot.pk, *args])


@register.simple_tag(takes_context=True)
def qr_code(context: template.Context, subject: Any) -> str:
    """A code that opens `subject`'s page, at the address by which this page was reached."""
    url = context["request"].build_absolute_uri(subject.get_absolute_url())
    return qr_svg(url, _("QR code of %s") % subject)


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "—" if share is None or share == "" else f"{share:.{decimals}%}"


@register.filter
def or_unassigned(name: Any) -> Any:
    return name or _("unassigned")


@register.filter
def filters_in_words(form: forms.Form) -> str:
    """For paper, where the form is left out and a filtered list would pass for the whole one."""
    if not form.is_valid():
        return ""
    return " · ".join(
        _filter_in_words(field, form.cleaned_data[field.name])
        for field in form
        if field.data and not field.is_hidden
    )


def _filter_in_words(field: forms.BoundField, value: Any) -> str:
    if isinstance(field.field, forms.BooleanField):
        return str(field.label)
    if isinstance(field.field, forms.ModelChoiceField):
        value = ", ".join(map(str, value)) if isinstance(value, QuerySet) else value
    elif isinstance(field.field, forms.ChoiceField):
        chosen = field.data if isinstance(field.data, list) else [field.data]
        labels = {str(key): label for key, label in field.field.choices}  # type: ignore[union-attr,misc]
        value = ", ".join(str(labels.get(str(key), key)) for key in chosen)
    return f"{field.label}: {value}"
