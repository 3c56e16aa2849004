from django.urls import reverse
from playwright.sync_api import expect

from depots.models import Locomotive
from depots.toolkit.spreadsheets import write_workbook
from maintenance.demo.oil_samples import example_table
from tests.browsing import accessibility_faults


def test_from_a_workbook_to_a_work_order(page_of, depot, dispatcher, tmp_path):
    Locomotive.objects.obtain(depot, "DF4B-1001")
    with (tmp_path / "oil.xlsx").open("wb") as file:
        write_workbook(file, [example_table(depot, rows=300)])
    page = page_of(dispatcher)
    page.goto(reverse("diagnosis:list", args=[depot.pk]))
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "oil.xlsx")
    page.get_by_role("button", name="Read the table").click()
    page.get_by_role("button", name="Go on to the columns").click()

    expect(page.get_by_label("Sample no.", exact=True)).to_have_value("ignored", timeout=30_000)
    expect(page.get_by_label("Finding", exact=True)).to_be_hidden()
    page.get_by_role("button", name="Train", exact=True).click()
    page.locator(".diagram a[id^=node]").last.click()
    expect(page.locator(".node-facts h2")).not_to_have_text("All rows")

    page.get_by_role("link", name="Diagnose a case").click()
    page.get_by_label("Viscosity").fill("10.9")
    page.keyboard.press("Enter")
    expect(page.locator(".finding")).to_have_text("Fuel dilution")
    expect(page.locator("#answer")).to_contain_text("is missing")
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Raise an order").click()
    assert "Fuel dilution" in page.locator("[name=description]").input_value()
