"""Slips that people make on forms, each as they make it."""

import threading

import pytest
from django.db import connection
from django.urls import reverse
from playwright.sync_api import expect

from depots.access import access_to
from depots.models import Component, Locomotive, LocomotiveModel, Role, User
from maintenance.analysis.models import Profile
from maintenance.api.models import Token
from maintenance.planning.plan.models import SpecialDays
from maintenance.records.models import Record
from maintenance.records.services import correct_record
from tests.factories import PASSWORD, make_record, make_records


@pytest.fixture
def visit(page_of, depot, admin):
    def open_page(name, *arguments):
        tab = page_of(admin)
        tab.goto(reverse(name, args=[depot.pk, *arguments]))
        return tab

    return open_page


def pick(tab, name, text, key="Tab"):
    tab.locator(f"#id_{name}-ts-control").focus()
    tab.keyboard.type(text)
    if key:
        tab.keyboard.press(key)


def chosen(tab, name):
    return tab.locator(f"#id_{name} + .ts-wrapper .item")


def save(tab, name="Save"):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name, exact=True).first.click()


def test_a_number_that_matches_nothing_is_not_saved_on_the_last_locomotive(visit, depot):
    make_record(depot, component="Pump")
    tab = visit("records:new")
    pick(tab, "locomotive", "1001")
    save(tab, "Save and add another")
    pick(tab, "locomotive", "1004")
    pick(tab, "component", "Horn", key=None)
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(chosen(tab, "locomotive")).to_have_text("1004")
    expect(chosen(tab, "component")).to_have_text("Horn")
    # The server stops it too.
    tab.evaluate("document.querySelector('main form').noValidate = true")
    save(tab)
    expect(tab.get_by_text("This matches nothing")).to_have_count(2)
    assert Record.objects.count() == 2
    pick(tab, "locomotive", "1001")
    pick(tab, "component", "pump")
    save(tab)
    assert Record.objects.latest("pk").component.name == "Pump"


@pytest.mark.parametrize("name", ["Turbo charger", "Turbocharger", "增压器", "增压器轴承"])
@pytest.mark.parametrize("typed_with", ["keys", "input method"])
def test_an_exact_name_wins(visit, depot, name, typed_with):
    for each in ("Turbocharger", "Turbo charger", "增压器轴承", "前增压器", "增压器"):
        Component.objects.obtain(depot, each)
    tab = visit("records:new")
    if typed_with == "keys":
        pick(tab, "component", name, key="Enter")
    else:
        tab.locator("#id_component-ts-control").focus()
        keyboard = tab.context.new_cdp_session(tab)
        composing = {"text": "turbo", "selectionStart": 5, "selectionEnd": 5}
        keyboard.send("Input.imeSetComposition", composing)
        full_width = "".join(chr(ord(c) + 0xFEE0) if "A" <= c <= "z" else c for c in name)
        keyboard.send("Input.insertText", {"text": full_width})
        tab.keyboard.press("Tab")
    expect(chosen(tab, "component")).to_have_text(name)


def test_a_double_click_adds_one_user_and_says_so(visit):
    tab = visit("depots:new_member")
    for name, text in {"username": "li", "password1": PASSWORD, "password2": PASSWORD}.items():
        tab.fill(f"[name={name}]", text)
    tab.get_by_role("button", name="Save").dblclick()
    expect(tab.get_by_text("Saved “li”.")).to_have_count(1)


@pytest.mark.django_db(transaction=True)
def test_the_same_form_arriving_at_once_is_saved_once(depot, admin, client_of):
    data = {"username": "li", "password1": PASSWORD, "password2": PASSWORD, "role": Role.STAFF}
    answers, clients = [], [client_of(admin) for _ in range(4)]

    def send(client):
        url = reverse("depots:new_member", args=[depot.pk])
        answers.append(client.post(url, data | {"csrfmiddlewaretoken": "x"}, follow=True).text)
        connection.close()

    threads = [threading.Thread(target=send, args=[client]) for client in clients]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert ["Saved “li”." in text for text in answers] == [True] * 4
    assert User.objects.filter(username="li").count() == 1


def test_a_reload_makes_no_second_token(visit):
    tab = visit("tokens:list")
    tab.fill("[name=name]", "Stores")
    save(tab, "Create a token")
    expect(tab.locator("#secret")).to_be_visible()
    tab.reload()
    expect(tab.locator("#secret")).to_have_count(0)
    expect(tab.locator("[name=name]")).to_have_value("")
    assert Token.objects.count() == 1


def test_adding_a_holiday_keeps_the_bays(visit, depot):
    tab = visit("planning:capacity")
    tab.fill("[name=bays]", "7")
    tab.fill("[name=first]", str(depot.today()))
    save(tab, "Add")
    assert SpecialDays.objects.count() == 1
    expect(tab.locator("[name=bays]")).to_have_value("7")
    expect(tab.locator("[name=first]")).to_have_value("")
    tab.get_by_role("link", name="Discard it").click()
    expect(tab.locator("[name=bays]")).to_have_value("")


def test_adding_a_line_keeps_the_marks(visit, shop):
    tab = visit("planning:order", shop.in_shop().pk)
    tab.locator("input[value=fine]").first.check()
    tab.locator("summary", has_text="Add a line").click()
    tab.locator("details[open] .ts-control input").first.focus()
    tab.keyboard.type("风笛")
    save(tab, "Add a line")
    expect(tab.locator("table.checklist")).to_contain_text("风笛")
    expect(tab.locator("input[value=fine]:checked")).to_have_count(1)


def test_a_filter_keeps_the_km_even_of_rows_that_it_leaves_out(visit, depot):
    for name in ("DF4B", "HXD3", "SS4"):
        model = LocomotiveModel.objects.obtain(depot, name)
        Locomotive.objects.create(depot=depot, name=f"{name}-1", model=model)
    tab = visit("planning:mileage")
    tab.get_by_label("DF4B-1").fill("1200")
    with tab.expect_navigation():
        pick(tab, "model", "HXD3")
    expect(tab.locator(".km-grid tbody th")).to_have_text(["DF4B-1", "HXD3-1"])
    save(tab, "Save readings")
    assert Locomotive.objects.get(name="DF4B-1").readings.get().km == 1200
    expect(tab.get_by_label("DF4B-1")).to_have_value("")


@pytest.fixture
def two_crews(depot):
    for component, team in (("Pump", "Diesel"), ("Axle", "Bogie")):
        make_records(depot, 2, component=component, team=team, date=depot.today())


def test_after_a_warning_a_changed_form_is_as_a_fresh_one(visit, two_crews):
    tab = visit("records:new")
    pick(tab, "locomotive", "1001")
    for component, team in (("Pump", "Diesel"), ("Axle", "Bogie")):
        pick(tab, "component", component)
        expect(chosen(tab, "team")).to_have_text(team)
        save(tab)
        expect(tab.get_by_role("alert")).to_contain_text(component)
    assert Record.objects.count() == 4
    save(tab)
    assert Record.objects.latest("pk").team.name == "Bogie"


def test_a_late_suggestion_leaves_typing_alone(visit, two_crews):
    tab, held = visit("records:new"), []
    tab.route("**/suggest/**", lambda route: held.append(route), times=1)
    pick(tab, "component", "Pump")
    pick(tab, "team", "Bog", key=None)
    with tab.expect_response("**/suggest/**") as late:
        held[0].continue_()
    late.value.finished()
    tab.keyboard.type("ie")
    tab.keyboard.press("Tab")
    expect(chosen(tab, "team")).to_have_text("Bogie")


def test_a_correction_of_letter_case_alone_is_saved(visit, depot):
    tab = visit("records:correct", make_record(depot, content="replace igbt").pk)
    tab.fill("[name=content]", "Replace IGBT")
    save(tab)
    expect(tab.locator(".facts")).to_contain_text("Replace IGBT")
    expect(tab.get_by_text("replace igbt → Replace IGBT")).to_be_visible()


def test_a_conflict_shows_their_change_beside_mine_and_keeps_both(visit, depot, staff):
    record = make_record(depot, content="seal", hours=1)
    tab = visit("records:correct", record.pk)
    tab.fill("[name=content]", "gasket")
    correct_record(access_to(depot.pk, staff), record, {"hours": 4})
    save(tab)
    tab.reload()
    rows = tab.get_by_role("alert").locator("tbody tr")
    expect(rows).to_have_text(
        ["Repair content seal seal gasket", "Labour hours 1.0 4.0 1.0"], use_inner_text=True
    )
    save(tab)
    record.refresh_from_db()
    assert (record.content.name, record.hours) == ("gasket", 4)


def test_enter_in_an_alpha_box_previews(visit, paper):
    tab = visit("analysis:tuning")
    tab.fill("[name=alpha_subgroup]", "0")
    tab.keyboard.press("Enter")
    expect(tab.locator("#preview")).to_contain_text("Root: Team → Subgroup")
    assert not Profile.objects.exists()
    save(tab, "Save as the active version")
    assert Profile.objects.get().alpha["subgroup"] == 0
