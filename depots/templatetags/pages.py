"""Tags and filters that every template has without loading them."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.translation import gettext as _
from django_tables2.templatetags import django_tables2

register = template.Library()
register.tag("render_table", django_tables2.render_table)


@register.simple_tag(takes_context=True)
def depot_url(context: template.Context, name: str, *args: Any) -> str:
    return reverse(name, args=[context["request"].depot.pk, *args])


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "—" if share is None or share == "" else f"{share:.{decimals}%}"


@register.filter
def or_unassigned(name: Any) -> Any:
    return name or _("unassigned")
