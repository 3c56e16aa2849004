import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browsing import accessibility_faults

SOLVING = 30_000  # ms


@pytest.fixture
def page(page_of, yard):
    yard.due_in("A", 10), yard.due_in("B", 12)
    yard.solve()
    page = page_of(yard.dispatcher.user)
    page.goto(reverse("planning:plan", args=[yard.depot.pk]))
    return page


def bar(page, yard, name):
    return page.locator(f"#repair-{yard.repair(name).pk}")


def test_a_repair_is_moved_from_the_keyboard_and_stays_when_planning_again(page, yard):
    bar(page, yard, "B").focus()
    for key in ("ArrowRight", "Escape", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("#moving")).to_contain_text(str(yard.day(10)))
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"B C1 is pinned to {yard.day(10)}")).to_be_visible()
    expect(bar(page, yard, "B")).to_be_focused()
    expect(page.locator(".column.over")).to_have_count(1)
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Plan again").click()
    expect(page.get_by_text("out of date")).to_have_count(0)
    expect(page.locator("#timeline")).to_be_visible(timeout=SOLVING)
    expect(page.locator(".column.over")).to_have_count(0)
    assert yard.days() == {"HXN5B-0001": 2, "A": 9, "B": 10}


def test_a_repair_dragged_past_its_limit_is_pinned_with_a_warning(page, yard):
    box = bar(page, yard, "A").locator("rect").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 4 * box["width"], y, steps=4)
    page.mouse.up()
    expect(page.get_by_text("after its limit of")).to_be_visible()
    assert (yard.days()["A"], yard.repair("A").pinned) == (14, True)


def test_a_click_opens_the_days_with_room(page, yard):
    bar(page, yard, "A").locator("rect").click()
    taken = page.locator("label", has=page.locator(f"[value='{yard.day(2)}']"))
    expect(taken).to_contain_text("Short: Bays")
    assert accessibility_faults(page) == []
    taken.click()
    page.get_by_role("button", name="Pin and plan again").click()
    expect(page.locator("#timeline")).to_be_visible(timeout=SOLVING)
    assert yard.days() == {"HXN5B-0001": 1, "A": 2, "B": 12}
