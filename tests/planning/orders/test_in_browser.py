import re

from django.urls import reverse
from playwright.sync_api import expect

from maintenance.planning.fleet.status import standing_of
from maintenance.planning.orders import services
from maintenance.planning.orders.models import Stay, WorkOrder
from tests.browsing import accessibility_faults
from tests.factories import make_records


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_a_defect_goes_round_while_the_board_follows(shop, page_of):
    make_records(shop.depot, 2, team="柴组装", subgroup="底部组", component="柴油机")
    root = f"/d/{shop.depot.pk}"
    board = page_of(shop.dispatcher.user)
    board.goto(f"{root}/board/")

    worker = page_of(shop.worker.user, width=800)
    worker.goto(f"{root}/orders/new/?locomotive=HXN5B-0001&component=柴油机")
    worker.get_by_label("Description").fill("Oil leak")
    worker.get_by_label("Blocks release").check()
    with worker.expect_navigation():
        worker.get_by_role("button", name="Raise the order").dblclick()
    address = WorkOrder.objects.get().get_absolute_url()

    expect(board.locator(".order-card")).to_contain_text("Oil leak", timeout=30_000)
    assert accessibility_faults(board) == []
    board.locator(".order-card").click()
    press(board, "Assign the team")

    foreman = page_of(shop.foreman.user, "zh")
    foreman.goto(address)
    press(foreman, "派给小组")

    worker.reload()
    worker.get_by_label("Repair content").fill("Gasket replaced")
    press(worker, "Close the work")
    expect(worker.get_by_text("someone else must check it")).to_be_visible()

    board.reload()
    board.get_by_label("Release the locomotive too").check()
    press(board, "Accept the work")
    assert Stay.objects.get().released_at
    assert shop.records(ticket="WO-1").get().subgroup == shop.bottom


def test_a_checklist_is_closed_and_accepted(shop, page_of):
    services.defer(shop.dispatcher, shop.raised())
    repair = shop.planned()
    dispatcher = page_of(shop.dispatcher.user)
    dispatcher.goto(repair.get_absolute_url())
    press(dispatcher, "Bring the locomotive in")

    worker = page_of(shop.worker.user, width=800)
    worker.goto(repair.get_absolute_url())
    for button in worker.get_by_role("button", name="Mark the rest No fault").all():
        button.click()
    known_defect = worker.get_by_role("radiogroup", name="柴油机")
    expect(known_defect.get_by_label("No fault")).not_to_be_checked()
    known_defect.get_by_label(re.compile(r"^\s*Fault")).check()
    press(worker, "Close the marked lines")
    expect(worker.get_by_text("Say what was repaired.")).to_be_visible()
    assert accessibility_faults(worker) == []
    worker.get_by_label("柴油机: Repair content").fill("换垫")
    press(worker, "Close the marked lines")

    dispatcher.reload()
    expect(dispatcher.get_by_label("Meter km")).to_have_value("168000")
    press(dispatcher, "Accept the work")
    press(dispatcher, "Release HXN5B-0001")
    assert sorted(shop.records().values_list("fault", flat=True)) == [False, True]
    assert standing_of(shop.locomotive).items[0].due.due_km == 238_000


def test_marking_the_rest_skips_a_line_with_a_repair_typed_on_it(shop, page_of):
    page = page_of(shop.worker.user, width=390)
    page.goto(shop.in_shop().get_absolute_url())
    page.get_by_label("柴油机: Repair content").fill("换垫")
    for button in page.get_by_role("button", name="Mark the rest No fault").all():
        button.click()
    no_fault = [
        page.get_by_role("radiogroup", name=name).get_by_label("No fault").is_checked()
        for name in ("柴油机", "转向架")
    ]
    assert no_fault == [False, True]


def test_a_fitters_pages_fit_a_phone(shop, page_of):
    page, root = page_of(shop.worker.user, width=390), f"/d/{shop.depot.pk}"
    grid = reverse("planning:mileage", args=[shop.depot.pk])
    for address in (f"{root}/orders/new/", shop.in_shop().get_absolute_url(), grid):
        page.goto(address)
        fields = page.locator("main :is(input, textarea):visible").all()
        edges = [box["x"] + box["width"] for box in (field.bounding_box() for field in fields)]
        assert max(edges) <= 390 == page.evaluate("document.documentElement.scrollWidth")
