"""The side menu. Who sees an entry follows from the role that its view asks for."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import NoReverseMatch, resolve, reverse
from django.utils.translation import gettext_lazy as _

from depots.models import Depot, Role

MENU: list[tuple[Any, list[tuple[str, Any]]]] = [
    ("", [("dashboard:home", _("Today")), ("dashboard:alerts", _("Alerts"))]),
    (
        _("Where faults gather"),
        [
            ("analysis:paths", _("Repair paths")),
            ("analysis:tree", _("Tree")),
            ("analysis:forecast", _("Forecast")),
            ("analysis:watch_list", _("Watch list")),
            ("dashboard:reliability", _("Reliability")),
            ("diagnosis:list", _("Diagnosis")),
        ],
    ),
    (
        _("Work"),
        [
            ("planning:due", _("Due list")),
            ("planning:plan", _("Shop plan")),
            ("planning:board", _("Shop board")),
            ("planning:orders", _("Work orders")),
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
def _required_role(url_name: str) -> Role | None:
    try:
        return resolve(reverse(url_name, args=[1])).func.required_role  # type: ignore[attr-defined]
    except NoReverseMatch:
        return None


def navigation(request: HttpRequest) -> dict[str, Any]:
    depot = getattr(request, "depot", None)
    if depot is None:
        return {}
    access = request.access  # type: ignore[attr-defined]
    sections = [
        (
            title,
            [
                (reverse(name, args=[depot.pk]), label)
                for name, label in entries
                if (role := _required_role(name)) and access.allows(role)
            ],
        )
        for title, entries in MENU
    ]
    above = [
        url for _title, links in sections for url, _label in links if request.path.startswith(url)
    ]
    return {
        "depot": depot,
        "access": access,
        "menu": [(title, links) for title, links in sections if links],
        "menu_current": max(above, key=len, default=""),
        "other_depots": Depot.objects.visible_to(access.user).exclude(pk=depot.pk),
    }
