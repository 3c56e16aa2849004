import re

from django.urls import reverse
from playwright.sync_api import expect

from maintenance.api.models import Token
from maintenance.api.root import api


def operations():
    for path, methods in api.get_openapi_schema()["paths"].items():
        for method in methods:
            yield method, re.sub(r"{\w+}", "1", path)


def test_every_operation_needs_a_token_and_a_session_is_none(admin, client_of):
    client = client_of(admin)
    for method, path in operations():
        for headers in ({}, {"authorization": "Bearer rh_guess"}):
            assert client.generic(method, path, headers=headers).status_code == 401, path


def test_a_reading_token_cannot_write(admin, api_of):
    reader = api_of(admin, may_write=False)
    assert reader.get("/records").status_code == 200
    for method, path in operations():
        if method != "get":
            assert reader.client.generic(method, path).status_code == 403, path


def test_a_token_is_shown_once_and_stored_hashed(depot, staff, client_of, client):
    browser, url = client_of(staff), reverse("tokens:list", args=[depot.pk])
    secret = browser.post(url, {"name": "ERP"}, follow=True).context["secret"]
    assert (
        client.get("/api/v1/paths", headers={"authorization": f"Bearer {secret}"}).status_code
        == 200
    )
    assert secret not in browser.get(url).text
    assert secret not in str(list(Token.objects.values()))


def test_a_token_is_revoked_by_its_owner_or_an_admin_only(
    depot, staff, dispatcher, admin, api_of, client_of
):
    caller = api_of(staff)
    url = reverse("tokens:revoke", args=[depot.pk, Token.objects.get().pk])
    assert client_of(dispatcher).post(url).status_code == 404
    assert caller.get("/records").status_code == 200
    client_of(admin).post(url)
    assert caller.get("/records").status_code == 401


def test_a_token_dies_with_its_users_role(staff, api_of):
    caller = api_of(staff)
    staff.memberships.all().delete()
    assert caller.get("/records").status_code == 401


def test_the_documentation_opens_offline_under_the_csp(page_of):
    page = page_of()
    page.goto(reverse("api:openapi-view"))
    page.get_by_text("Add Records").click()
    expect(page.get_by_text("Stores all or none").first).to_be_visible()
