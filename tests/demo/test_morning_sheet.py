import io

import pytest
from django.urls import reverse
from pypdf import PdfReader

from depots.models import User
from maintenance.demo.loading import load_demo
from maintenance.planning.failures.register import failed_orders
from maintenance.planning.orders.figures import in_shop
from maintenance.planning.photos.models import Photo


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_demos_morning_sheet_prints_on_one_page(page_of, language):
    depot = load_demo(language, "x")
    assert all(failed_orders(depot, status) for status in ("open", "late", "closed"))
    assert Photo.objects.exclude(line=None).exists()
    tab = page_of(User.objects.get(username="dispatcher"), language)
    tab.goto(reverse("dashboard:morning", args=[depot.pk]))
    assert tab.locator("#failures .engine").count() >= 1
    (page,) = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True))).pages
    text = page.extract_text()
    assert {stay.locomotive.name in text for stay in in_shop(depot)} == {True}
