"""Every URL of a depot, gathered from each app's tests/…/pages.py."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from django.urls import URLResolver, get_resolver, reverse

from depots.models import Role

TESTS = Path(__file__).parent


class Page(NamedTuple):
    name: str
    url: str
    role: Role
    method: str


def depot_pages(depot, admin):
    pages = []
    for file in sorted(TESTS.rglob("pages.py")):
        module = import_module(".".join(file.relative_to(TESTS.parent).with_suffix("").parts))
        for name, arguments, role, method in module.pages(depot, admin):
            pages.append(Page(name, reverse(name, args=[depot.pk, *arguments]), role, method))
    return pages


def url_names(patterns=None, namespace=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from url_names(pattern.url_patterns, inner)
        else:
            yield f"{namespace}{pattern.name}"
