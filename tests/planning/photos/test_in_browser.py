from playwright.sync_api import expect

from maintenance.planning.photos.models import Photo
from tests.browsing import accessibility_faults
from tests.planning.photos.pictures import picture


def test_a_fitter_photographs_a_line_on_a_phone(page_of, shop):
    repair, tab = shop.in_shop(), page_of(shop.worker.user, width=390)
    line = repair.checklist().last()
    tab.goto(repair.get_absolute_url())
    tab.select_option("#photo-line", str(line.pk))
    shot = {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": picture().read()}
    tab.get_by_label("Take a photo").set_input_files(shot)
    tab.get_by_role("button", name="Add the photos").click()
    expect(tab.locator("#photos img")).to_have_js_property("naturalWidth", 40)
    expect(tab.locator("#photos li")).to_contain_text(line.component.name)
    assert tab.locator("#photos").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    assert accessibility_faults(tab) == []
    tab.on("dialog", lambda question: question.accept())
    tab.locator("#photos").get_by_role("button", name="Remove").click()
    expect(tab.locator("#photos img")).to_have_count(0)
    assert not Photo.objects.exists()
