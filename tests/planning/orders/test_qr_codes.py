import re

import segno
from django.urls import reverse

from tests.screens import soup_of


def drawn(svg):
    return {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", svg.path["d"])}


def code_of(order):
    code = segno.make_qr(f"http://testserver{order.get_absolute_url()}", error="m", mask=2)
    rows = enumerate(code.matrix_iter(border=4))
    return {(x, y) for y, row in rows for x, dark in enumerate(row) if dark}


def test_each_defects_row_and_each_repairs_sheet_has_the_code_of_its_order(shop, client_of):
    defects, repair = [shop.working(), shop.assigned()], shop.in_shop()
    url = reverse("planning:board_print", args=[shop.depot.pk])
    page = soup_of(client_of(shop.worker.user), url)
    assert [drawn(svg) for svg in page.select("td .qr-code")] == list(map(code_of, defects))
    assert [drawn(svg) for svg in page.select(".sheet > .qr-code")] == [code_of(repair)] * 2
