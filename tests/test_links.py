"""No page offers a link that its reader cannot follow."""

import re
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest

from depots.models import Role
from tests.every_page import depot_pages

LINK = re.compile(r'<a [^>]*?href="([^"#]+)')


def kind_of(url):
    """Links that differ only in ids and in their filters' values lead to the same kind of page."""
    parts = urlsplit(url)
    return re.sub(r"\d+", "0", parts.path), re.sub(r"=[^&]*", "", parts.query)


@pytest.mark.parametrize("role", Role)
def test_every_link_that_a_role_sees_opens(paper, admin, client_of, role):
    pages = [p.url for p in depot_pages(paper, admin) if p.method == "GET" and p.role <= role]
    admin.memberships.update(role=role)
    client, links = client_of(admin), {}
    for url in pages:
        if "html" in (response := client.get(url))["Content-Type"]:
            for href in LINK.findall(response.text):
                link = urljoin(url, unescape(href))
                links.setdefault(kind_of(link), (link, url))
    assert len(links) > (3 if role == Role.DRIVER else 50)
    dead = {link: source for link, source in links.values() if client.get(link).status_code >= 400}
    assert dead == {}
