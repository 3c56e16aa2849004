"""Drawings that stand in for photos, on a defect and on a checklist line of the demo depot."""

import io

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from depots.access import Access
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.photos.services import add_photos


def load_demo(access: Access) -> None:
    orders = WorkOrder.objects.open().filter(depot=access.depot).order_by("raised_at")
    for defect in orders.defects().filter(blocking=True)[:2]:
        add_photos(access, defect, [_cracked_flange(0), _cracked_flange(60)])
    for repair in orders.scheduled().exclude(started_on=None)[:1]:
        for line in repair.checklist()[:1]:
            add_photos(access, repair, [_cracked_flange(30)], line.pk)


def _cracked_flange(shift: int) -> ContentFile:
    image = Image.new("RGB", (800, 600), "#39434e")
    draw = ImageDraw.Draw(image)
    draw.circle((400, 280), 230, "#9aa5b1")
    draw.circle((400, 280), 90, "#20272e")
    for x, y in ((400, 110), (570, 280), (400, 450), (230, 280)):
        draw.regular_polygon((x, y, 26), 6, shift, "#5c6773")
    crack = [(465, 215), (490, 200 - shift / 3), (510, 165), (545, 150 - shift / 4), (562, 118)]
    draw.line(crack, "#a8231a", 6)
    draw.text((400, 560), "SIMULATED", "white", anchor="mm", font_size=40)
    out = io.BytesIO()
    image.save(out, "PNG")
    return ContentFile(out.getvalue(), "simulated.png")
