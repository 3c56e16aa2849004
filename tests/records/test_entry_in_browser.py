from django.urls import reverse
from playwright.sync_api import expect

from depots.models import Locomotive
from maintenance.records.models import Record
from tests.browsing import accessibility_faults


def open_form(page_of, user, depot):
    page = page_of(user)
    page.goto(reverse("records:new", args=[depot.pk]))
    expect(page.locator("#id_locomotive-ts-control")).to_be_focused()
    return page


def keys(page, *strokes):
    for stroke in strokes:
        if stroke in ("Tab", "Enter", "ArrowRight"):
            page.keyboard.press(stroke)
        else:
            page.keyboard.type(stroke)


def test_a_record_is_entered_from_the_keyboard_with_its_crew_suggested(page_of, paper, staff):
    page = open_form(page_of, staff, paper)
    keys(page, "1038", "Tab", "Tab", "转向", "Tab", "Tab", "Tab", "new spring", "Enter")
    expect(page.get_by_text("Saved record")).to_be_visible()

    record = Record.objects.latest("pk")
    names = (record.locomotive, record.component, record.team, record.subgroup, record.content)
    assert list(map(str, names)) == ["DF4B-1038", "转向架", "台车", "分解组装组", "new spring"]
    assert (record.fault, record.date, record.created_by) == (True, paper.today(), staff)
    expect(page.locator("#id_locomotive")).to_have_value(str(record.locomotive_id))
    assert accessibility_faults(page) == []


def test_no_fault_takes_one_more_key(page_of, paper, staff):
    page = open_form(page_of, staff, paper)
    keys(page, "1075", "Tab", "ArrowRight", "Tab", "牵引", "Tab", "Enter")
    expect(page.get_by_text("Saved record")).to_be_visible()

    record = Record.objects.latest("pk")
    assert (record.fault, str(record.team)) == (False, "大电机")


def test_subgroups_are_limited_to_the_team(page_of, paper, staff):
    page = open_form(page_of, staff, paper)
    page.locator("#id_team-ts-control").focus()
    keys(page, "台车", "Tab", "组")
    options = page.locator("#id_subgroup-ts-dropdown .option")
    expect(options).to_have_count(2)
    assert sorted(options.all_inner_texts()) == ["分解组装组", "辅件组"]


def test_a_fleet_of_thousands_is_picked_from_in_the_same_way(page_of, depot, staff):
    names = [f"<b>{number:04d}" for number in range(3000)]
    Locomotive.objects.bulk_create(Locomotive(depot=depot, name=name, key=name) for name in names)
    page = open_form(page_of, staff, depot)
    keys(page, "2718", "Tab", "Tab", "Enter")
    expect(page.get_by_text("Saved record")).to_be_visible()
    assert str(Record.objects.get().locomotive) == "<b>2718"
    expect(page.locator(".ts-control .item").first).to_have_text("<b>2718")
