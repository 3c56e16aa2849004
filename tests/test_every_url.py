"""One walk over the whole site: who gets in, and what every page must hold to."""

import pytest
from django.test import Client
from django.urls import reverse

from depots.models import Role, User
from tests.browsing import accessibility_faults
from tests.every_page import depot_pages, url_names

PUBLIC = {"sign_in", "set_language", "first_admin", "health"}
ANY_USER = {"start": 302, "account": 200, "sign_out": 405}
SUPERUSER_ONLY = {"installation", "backup"}


@pytest.fixture
def pages(paper, admin):
    return depot_pages(paper, admin)


def ask(client, page):
    return (client.get if page.method == "GET" else client.post)(page.url)


def test_the_walk_leaves_no_url_out(pages):
    walked = {page.name for page in pages} | PUBLIC | set(ANY_USER) | SUPERUSER_ONLY
    # The API takes tokens, and has a walk of its own.
    assert {name for name in url_names() if not name.startswith("api")} - walked == set()


@pytest.mark.parametrize("role", Role)
def test_each_role_gets_what_it_may_and_no_more(pages, admin, client_of, role):
    # The same person in each role, since uploads and jobs belong to whoever started them.
    admin.memberships.update(role=role)
    client = client_of(admin)
    for page in sorted(pages, key=lambda page: page.method):
        status = ask(client, page).status_code
        if role < page.role:
            assert status == 403, page
        elif page.method == "GET":
            assert status == 200, page
        else:
            assert status == 302, page


def test_an_admin_of_another_depot_finds_nothing(pages, outsider, client_of):
    client = client_of(outsider)
    for page in pages:
        assert {client.get(page.url).status_code, client.post(page.url).status_code} == {404}, page


def test_ids_from_this_depot_do_not_open_under_another(pages, paper, outsider, client_of):
    client, own = client_of(outsider), outsider.memberships.get().depot
    for page in pages:
        response = ask(
            client, page._replace(url=page.url.replace(f"/d/{paper.pk}/", f"/d/{own.pk}/"))
        )
        assert response.status_code in (200, 302, 404), page
        text = response.getvalue().decode(errors="ignore")
        assert not any(name in text for name in ("柴分解", "DF4B-1001", "&lt;i&gt;x", ">North<")), (
            page
        )


def test_signed_out_visitors_are_sent_to_sign_in(pages):
    urls = [page.url for page in pages] + [reverse(name) for name in (*ANY_USER, *SUPERUSER_ONLY)]
    for url in urls:
        for response in (Client().get(url), Client().post(url)):
            assert response.status_code == 302, url
            assert response.url.startswith(reverse("sign_in")), url


def test_pages_about_the_installation_are_for_its_admin(admin, client_of):
    for name, status in (ANY_USER | dict.fromkeys(SUPERUSER_ONLY, 403)).items():
        assert client_of(admin).get(reverse(name)).status_code == status, name
    root = client_of(User.objects.create_superuser("root"))
    assert root.get(reverse("installation")).status_code == 200


def test_markup_in_names_stays_text(pages, admin, client_of):
    client = client_of(admin)
    for page in pages:
        if page.method == "GET" and "html" in (response := client.get(page.url))["Content-Type"]:
            assert "<i>x" not in response.text, page


@pytest.mark.parametrize("language, width", [("en", 1366), ("zh-hans", 800)])
def test_every_page_is_accessible_and_fits_the_screen(
    page_of, pages, admin, client_of, language, width
):
    tab, client = page_of(admin, language, width), client_of(admin)
    whole = [p.url for p in pages if p.method == "GET" and b"<main" in client.get(p.url).getvalue()]
    faults = {}
    for url in [*whole, reverse("account"), reverse("sign_in")]:
        tab.goto(url)
        faults[url] = accessibility_faults(tab)
        if tab.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults[url].append("wider than the screen")
    assert {url: found for url, found in faults.items() if found} == {}
