"""On every form of every page: nothing typed is lost, and nothing is sent twice."""

import re

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import transaction
from django.urls import reverse
from playwright.sync_api import expect

from depots.models import Submission
from tests.every_page import depot_pages
from tests.factories import PASSWORD

FORMS = "main form[method=post]"
# Types something new into each field, as far as its type allows.
FILL = """form => {
  const filled = [];
  for (const field of form.elements) {
    if (!field.name || field.disabled) continue;
    if (field.tomselect) {
      const other = Object.keys(field.tomselect.options).find((key) => key !== field.value);
      if (!other || (field.value && field.required) || field.name.endsWith("subgroup")) continue;
      field.tomselect.setValue(other);
    } else if (["text", "textarea"].includes(field.type)) field.value = `typed${form.length}`;
    else if (field.type === "number") field.value = field.value === "1" ? "0" : "1";
    else continue;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    filled.push(field.name);
  }
  return filled;
}"""
VALUES = "(form, names) => names.map((name) => form.elements[name].value)"
# What the browser would send, with whatever a form needs in order to be saved.
DATA = """(form, [today, password]) => {
  const byType = { date: today, number: 1, password };
  for (const field of form.elements) {
    if (!field.name || !field.required || field.value) continue;
    if (field.tomselect) field.tomselect.setValue(Object.keys(field.tomselect.options)[0] ?? "");
    else if (field.type !== "file") field.value = byType[field.type] ?? "typed";
  }
  const data = new FormData(form, form.querySelector("button:not([type=button], [name=preview])"));
  const action = new URL(form.getAttribute("action") ?? "", location).href;
  return [action, [...data].filter(([, value]) => !value.type)];
}"""


@pytest.fixture
def urls(paper, admin, client_of):
    client = client_of(admin)
    pages = [page.url for page in depot_pages(paper, admin) if page.method == "GET"]
    return [url for url in [*pages, reverse("account")] if b"<main" in client.get(url).getvalue()]


def forms_on(tab, urls):
    for url in urls:
        tab.goto(url)
        for place in range(tab.locator(FORMS).count()):
            yield url, tab.locator(FORMS).nth(place)


def row_counts():
    models = {model for model in apps.get_models() if model._meta.managed} - {Submission}
    return {model: model._base_manager.count() for model in models}


def test_what_is_typed_outlasts_a_reload(page_of, admin, urls):
    tab, checked = page_of(admin), 0
    for url in urls:
        tab.goto(url)
        forms = tab.locator(FORMS).all()
        if typed := [(form, names) for form in forms if (names := form.evaluate(FILL))]:
            before = [form.evaluate(VALUES, names) for form, names in typed]
            tab.reload()
            assert [form.evaluate(VALUES, names) for form, names in typed] == before, url
            checked += len(typed)
    assert checked >= 30


def test_what_is_typed_outlasts_the_sign_in(page_of, admin, urls):
    tab, checked = page_of(admin), 0
    tab.on("dialog", lambda question: question.accept())
    for url, form in forms_on(tab, urls):
        if not (names := form.evaluate(FILL)):
            continue
        before, stored = form.evaluate(VALUES, names), row_counts()
        Session.objects.all().delete()
        form.evaluate("form => { form.noValidate = true; form.requestSubmit() }")
        expect(tab, url).to_have_url(re.compile("/sign-in/"))
        assert row_counts() == stored | {Session: 0}
        tab.fill("[name=username]", admin.username)
        tab.fill("[name=password]", PASSWORD)
        with tab.expect_navigation(url=re.compile(re.escape(url) + "(#|$)")):
            tab.keyboard.press("Enter")
        assert form.evaluate(VALUES, names) == before, url
        checked += 1
    assert checked >= 30


def test_every_picker_stops_on_text_that_matches_nothing(page_of, admin, urls):
    tab, checked = page_of(admin), 0
    for url, form in forms_on(tab, urls):
        form.evaluate("form => form.closest('details')?.setAttribute('open', '')")
        for box in form.locator(".ts-control input").all()[:4]:
            box.focus()
            tab.keyboard.type("zq")
            tab.keyboard.press("Tab")
            assert "matches nothing" in box.evaluate("box => box.validationMessage"), url
            assert box.locator("..").inner_text().strip() == "zq", url
            checked += 1
    assert checked >= 25


def test_a_form_sent_twice_writes_once_and_gets_the_first_answer(
    page_of, paper, admin, urls, client_of
):
    tab, saved = page_of(admin), 0
    arguments = [str(paper.today()), PASSWORD]
    for url, form in forms_on(tab, urls):
        action, pairs = form.evaluate(DATA, arguments)
        data = {name: [value for key, value in pairs if key == name] for name, _value in pairs}
        client = client_of(admin)
        with transaction.atomic():
            if (first := client.post(action, data)).status_code == 302:
                stored = row_counts()
                second = client.post(action, data)
                assert second.status_code == 302, url
                if not second.url.startswith(reverse("sign_in")):  # a new password signs out
                    assert (second.url, row_counts()) == (first.url, stored), url
                saved += 1
            transaction.set_rollback(True)
    assert saved >= 35
