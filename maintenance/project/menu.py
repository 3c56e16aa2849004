"""The side menu. Who sees an entry follows from the role that its view asks for."""

from functools import cache, partial
from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Depot, Role

MENU: list[tuple[Any, list[tuple[str, Any]]]] = [
    (
        "",
        [
            ("dashboard:home", _("Today")),
            ("dashboard:morning", _("Morning sheet")),
            ("alerts:list", _("Alerts")),
        ],
    ),
    (
        _("Where faults gather"),
        [
            ("analysis:paths", _("Repair paths")),
            ("analysis:tree", _("Tree")),
            ("forecasts:forecast", _("Forecast")),
            ("forecasts:watch_list", _("Watch list")),
            ("reports:reliability", _("Reliability")),
            ("diagnosis:list", _("Diagnosis")),
        ],
    ),
    (
        _("Work"),
        [
            ("planning:roster", _("Fleet roster")),
            ("planning:due", _("Due list")),
            ("planning:plan", _("Shop plan")),
            ("planning:board", _("Shop board")),
            ("planning:orders", _("Work orders")),
            ("planning:order_new", _("Raise a defect")),
            ("planning:failures", _("Failures in service")),
        ],
    ),
    (
        _("Data"),
        [
            ("records:new", _("Enter a record")),
            ("records:list", _("Records")),
            ("planning:mileage", _("Mileage")),
            ("imports:list", _("Imports")),
        ],
    ),
    (
        _("Set-up"),
        [
            ("analysis:tuning", _("Tuning α and β")),
            ("planning:rules", _("Repair rules")),
            ("depots:settings", _("Depot settings")),
        ],
    ),
]


@cache
def _required_role(url_name: str) -> Role:
    return resolve(reverse(url_name, args=[1])).func.required_role  # type: ignore[attr-defined]


def _sections(access: Access, path: str) -> list[tuple[Any, list[tuple[str, Any, bool]]]]:
    urls = {
        name: reverse(name, args=[access.depot.pk])
        for _title, entries in MENU
        for name, _label in entries
        if access.allows(_required_role(name))
    }
    home = urls.get("dashboard:home")
    above = [url for url in urls.values() if path.startswith(url) and (url != home or path == home)]
    current = max(above, key=len, default="")
    sections = [
        (title, [(urls[n], label, urls[n] == current) for n, label in entries if n in urls])
        for title, entries in MENU
    ]
    return [(title, links) for title, links in sections if links]


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Lazy, since a table renders each cell that has a template with this context too."""
    access = getattr(request, "access", None)
    if access is None:
        return {}
    return {
        "depot": access.depot,
        "access": access,
        "menu": partial(_sections, access, request.path),
        "other_depots": SimpleLazyObject(
            lambda: Depot.objects.visible_to(access.user).exclude(pk=access.depot.pk)
        ),
    }
