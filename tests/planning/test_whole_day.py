"""One day in a depot, through its pages alone, by the four people who have a part in it."""

import re

from django.urls import reverse
from playwright.sync_api import expect

from depots.access import Access
from depots.models import Locomotive
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.fleet.models import ChecklistItem
from tests.factories import make_records
from tests.planning.orders.shop import Shop

NAME = "HXN5B-0002"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def c1_on_the_due_list(page, depot):
    page.goto(reverse("planning:due", args=[depot.pk]) + "?levels=on")
    return page.locator("tbody tr", has_text=NAME).filter(has=page.get_by_text("C1", exact=True))


def busiest_path(page):
    follow(page, "Repair paths")
    return page.locator(".listing tbody tr").first


def test_from_km_in_to_a_reset_due_date_and_changed_paths(depot, page_of):
    shop = Shop(depot)
    locomotive = Locomotive.objects.create(depot=depot, name=NAME, model=shop.model)
    record_repair(Access.of_command(depot), locomotive, shop.c3, shop.day(-60), 200_000)
    record_reading(Access.of_command(depot), locomotive, shop.day(-30), 215_000)
    ChecklistItem.objects.filter(team=shop.diesel).update(subgroup=None)
    yesterday = {"date": shop.day(-1), "locomotive": NAME}
    make_records(depot, 2, team="台车", subgroup="分解组装组", component="转向架", **yesterday)
    make_records(depot, 2, team="柴组装", subgroup="左侧组", component="柴油机", **yesterday)
    make_records(
        depot, 1, team="柴组装", subgroup="左侧组", component="柴油机", fault=False, **yesterday
    )
    dispatcher, foreman, worker, inspector = (
        page_of(access.user)
        for access in (shop.dispatcher, shop.foreman, shop.worker, shop.inspector)
    )
    expect(c1_on_the_due_list(dispatcher, depot)).to_contain_text("55,000")
    expect(busiest_path(dispatcher)).to_contain_text("转向架")

    # The km come in, and C1 is past its limit.
    worker.goto(reverse("planning:mileage", args=[depot.pk]))
    worker.get_by_label(NAME).fill("270500")
    press(worker, "Save readings")
    expect(c1_on_the_due_list(dispatcher, depot)).to_contain_text("Overdue")

    # The plan brings it in today.
    follow(dispatcher, "Shop plan")
    follow(dispatcher, "Set the shop's capacity first")
    dispatcher.get_by_label("Bays").fill("1")
    for weekend_day in ("Sat", "Sun"):
        dispatcher.get_by_label(weekend_day).check()
    press(dispatcher, "Save")
    press(dispatcher, "Make a plan")
    planned = dispatcher.locator(".listing tbody tr", has_text=NAME).first
    expect(planned.locator("td").first).to_have_text(str(shop.today), timeout=30_000)
    follow(dispatcher, "Issue work orders")
    dispatcher.get_by_label(shop.locomotive.name).uncheck()
    press(dispatcher, "Issue work orders")
    follow(dispatcher, str(shop.today))
    follow(dispatcher, "Open the work order")
    press(dispatcher, "Bring the locomotive in")
    order = dispatcher.url

    # The foreman assigns the engine, where a fault is found.
    foreman.goto(order)
    foreman.get_by_role("combobox", name="柴油机 (柴组装)").select_option(label="左侧组")
    press(foreman, "Assign the subgroup")
    worker.goto(order)
    worker.get_by_role("radiogroup", name="转向架").get_by_label("No fault").check()
    worker.get_by_role("radiogroup", name="柴油机").get_by_label(re.compile(r"^\s*Fault")).check()
    worker.get_by_label("柴油机: Repair content").fill("更换喷油器")
    press(worker, "Close the marked lines")
    expect(c1_on_the_due_list(dispatcher, depot)).to_contain_text("Overdue")

    # Only acceptance moves the due date.
    inspector.goto(order)
    expect(inspector.get_by_label("Meter km")).to_have_value("270500")
    press(inspector, "Accept the work")
    reset = c1_on_the_due_list(dispatcher, depot)
    expect(reset).to_contain_text("70,000")
    expect(reset).not_to_contain_text("Overdue")
    expect(busiest_path(dispatcher)).to_contain_text("左侧组")
    expect(busiest_path(dispatcher)).to_contain_text("更换喷油器")
    follow(dispatcher, "Shop plan")
    expect(dispatcher.get_by_text("This plan is out of date.")).to_be_visible()
