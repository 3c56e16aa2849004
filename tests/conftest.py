import datetime as dt
import io
import json
import os

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.utils import timezone, translation
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from depots.models import Depot, Role
from depots.toolkit.cache import cache
from tests import browsing
from tests.factories import load_paper_example, make_member
from tests.planning.orders.shop import Shop

hypothesis_settings.register_profile("untimed", deadline=None, suppress_health_check=["too_slow"])
hypothesis_settings.load_profile("untimed")


@pytest.fixture(autouse=True)
def _fresh_process_state():
    yield
    cache.clear()
    timezone.deactivate()
    translation.deactivate()


@pytest.fixture
def depot(db):
    return Depot.objects.create(name="North")


@pytest.fixture
def other_depot(depot):
    return Depot.objects.create(name="South")


@pytest.fixture
def paper(depot):
    """The depot, holding the paper's 60 records."""
    load_paper_example(depot)
    return depot


@pytest.fixture
def staff(depot):
    return make_member(depot, "staff", Role.STAFF)


@pytest.fixture
def dispatcher(depot):
    return make_member(depot, "dispatcher", Role.DISPATCHER)


@pytest.fixture
def admin(depot):
    return make_member(depot, "admin", Role.ADMIN)


@pytest.fixture
def outsider(other_depot):
    return make_member(other_depot, "outsider", Role.ADMIN)


@pytest.fixture
def client_of():
    def signed_in(user, language="en"):
        client = Client(headers={"accept-language": language})
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def run_json(db):
    """Run a command with --format json, and return what it printed."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), "--format", "json", stdout=out)
        return json.loads(out.getvalue())

    return run


@pytest.fixture(scope="session")
def browser():
    if browsing.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield browsing.launch(playwright)


@pytest.fixture
def page_of(browser, live_server, client_of):
    """A signed-in tab. A script error, a CSP violation or a request elsewhere fails the test."""
    contexts, problems = [], []

    def note_console(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def note_request(request):
        if not request.url.startswith((live_server.url, "data:", "blob:")):
            problems.append(f"request to {request.url}")

    def open_page(user=None, language="en", width=1366):
        context = browser.new_context(
            base_url=live_server.url,
            locale="zh-CN" if language.startswith("zh") else "en-GB",
            viewport={"width": width, "height": 900},
        )
        contexts.append(context)
        if user:
            name = settings.SESSION_COOKIE_NAME
            session = client_of(user).cookies[name].value
            context.add_cookies([{"name": name, "value": session, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", note_console)
        page.on("request", note_request)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def shop(depot):
    """Its one locomotive has 2,000 km and 10 days left to its C1."""
    return Shop(depot)


@pytest.fixture
def days_pass(monkeypatch):
    def move_on(days):
        later = timezone.now() + dt.timedelta(days)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return move_on
