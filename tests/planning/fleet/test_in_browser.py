from playwright.sync_api import expect

from tests.planning.fleet.scene import Engine

PASTE = """(cell, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def test_km_are_typed_and_pasted_into_the_grid(transactional_db, fleet, staff, page_of):
    page = page_of(staff)
    page.goto(f"/d/{fleet.pk}/mileage/")
    page.get_by_label("HXD3-0101").fill("561000")
    page.keyboard.press("Enter")
    expect(page.get_by_label("HXD3-0102")).to_be_focused()
    page.get_by_label("HXD3-0102").evaluate(PASTE, "447,000\r\n\r\n12\r\n")
    page.get_by_role("button", name="Save readings").click()
    expect(page.get_by_label("HXD3-0104")).to_be_focused()
    page.get_by_label("HXD3-0104").fill("")
    page.get_by_role("button", name="Save readings").click()
    expect(page.get_by_role("status")).to_contain_text("New: 2.")

    page.get_by_label("Unit").select_option("10000")
    page.get_by_label("ES44-7001").evaluate(PASTE, "HXD3-0104\t12.05\r\nHXD3-0103\t79.2\r\n")
    page.get_by_role("button", name="Accept and import").click()
    expect(page.get_by_text("The file is imported.")).to_be_visible()
    latest = [Engine(fleet, f"HXD3-010{number}").readings()[-1] for number in (1, 2, 3, 4)]
    assert latest == [561_000, 447_000, 792_000, 120_500]
