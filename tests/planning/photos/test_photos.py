import io

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from django.urls import reverse
from PIL import ExifTags, Image

from depots.access import access_to
from depots.errors import Refusal
from depots.models import Role
from maintenance.planning.orders import services as orders
from maintenance.planning.photos.albums import photos_of
from maintenance.planning.photos.images import reencode
from maintenance.planning.photos.models import Photo
from maintenance.planning.photos.services import add_photos, remove_photo
from tests.factories import make_member
from tests.planning.orders.shop import fresh
from tests.planning.photos.pictures import picture, upload


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_a_photo_comes_out_upright_smaller_and_without_its_location(file_format):
    sideways = Image.new("RGB", (4000, 3000), "blue")
    sideways.paste("red", (0, 0, 2000, 3000))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    result = reencode(upload(sideways, file_format, exif=exif, comment="Secret place"))
    image = opened(result.image)
    assert image.size == (result.width, result.height) == (1500, 2000)
    assert image.getpixel((750, 100)) == pytest.approx((255, 0, 0), abs=5)
    assert opened(result.thumbnail).size == (270, 360)
    for data in (result.image, result.thumbnail):
        assert not opened(data).getexif()
        assert b"Secret" not in data


@pytest.mark.parametrize(
    "mode, colour, grey", [("RGBA", (0, 0, 0, 0), 255), ("L", 90, 90), ("I;16", 2**15, 128)]
)
def test_other_kinds_of_pixel_keep_their_look(mode, colour, grey):
    image = opened(reencode(upload(Image.new(mode, (8, 8), colour), "PNG")).image)
    assert image.getpixel((4, 4)) == pytest.approx((grey,) * 3, abs=2)


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: SimpleUploadedFile("a.jpg", b""), "damaged"),
        (lambda: SimpleUploadedFile("a.jpg", b"<svg/>"), "damaged"),
        (lambda: SimpleUploadedFile("a.jpg", picture().read()[:-20]), "damaged"),
        (lambda: upload(Image.new("RGB", (8, 8)), "GIF"), "not a JPEG"),
        (lambda: SimpleUploadedFile("a.jpg", bytes(20 * 2**20 + 1)), "20 MB"),
        (lambda: upload(Image.new("1", (9000, 8000)), "PNG"), "65 megapixels"),
    ],
)
def test_one_bad_file_stores_none(shop, make, cause):
    with pytest.raises(Refusal, match=cause):
        add_photos(shop.worker, shop.raised(), [picture(), make()])
    assert not Photo.objects.exists()


def test_each_line_has_room_for_ten_and_a_repeat_takes_none(shop):
    repair = shop.in_shop()
    first, second = repair.checklist()
    stored = add_photos(shop.worker, repair, [picture(n) for n in range(10)], first.pk)
    assert add_photos(shop.worker, repair, [picture(0)], first.pk) == stored[:1]
    with pytest.raises(Refusal, match="at most 10"):
        add_photos(shop.worker, repair, [picture(10)], first.pk)
    add_photos(shop.worker, repair, [picture(10)], second.pk)
    with pytest.raises(Refusal, match="not on"):
        add_photos(shop.worker, shop.raised(), [picture()], second.pk)
    second.delete()
    assert [photo.line for photo in photos_of(repair)] == [first] * 10 + [None]


def test_a_defects_photos_go_with_it_onto_a_repair_and_off_again(shop):
    defect = orders.defer(shop.dispatcher, shop.raised(component=shop.horn))
    before = add_photos(shop.worker, defect, [picture(1)])
    repair = shop.in_shop()
    after = add_photos(shop.worker, repair, [picture(2)], repair.tasks.get(origin=defect).pk)
    assert list(photos_of(repair)) == list(photos_of(defect)) == before + after
    context = {"order": repair, "access": shop.worker, "csrf_token": "token"}
    panel = render_to_string("planning/photos/on_order.html", context)
    assert (panel.count("<img"), "<i>" in panel) == (2, False)
    orders.cancel(shop.dispatcher, fresh(repair), "Wrong locomotive")
    assert list(photos_of(defect)) == before + after


def test_a_driver_has_only_the_photos_of_their_own_reports(shop, client_of):
    driver = access_to(shop.depot.pk, make_member(shop.depot, "sun", Role.DRIVER), Role.DRIVER)
    own, other = shop.raised(), shop.raised()
    own.steps.update(user=driver.user)
    (mine,) = add_photos(driver, own, [picture()])
    (theirs,) = add_photos(shop.worker, other, [picture()])
    with pytest.raises(PermissionDenied):
        add_photos(driver, other, [picture(1)])
    client = client_of(driver.user)
    assert client.get(mine.get_absolute_url()).status_code == 200
    assert client.get(theirs.get_absolute_url()).status_code == 403
    page = client.post(f"{own.get_absolute_url()}photos/", {"photos": picture(2)}, follow=True)
    assert (page.status_code, page.text.count("?small")) == (200, 2)


def test_its_author_removes_a_photo_until_acceptance_and_a_dispatcher_always(shop):
    order = shop.closed()
    first, second = add_photos(shop.worker, order, [picture(1), picture(2)])
    with pytest.raises(PermissionDenied):
        remove_photo(shop.foreman, first)
    remove_photo(shop.worker, first)
    orders.accept(shop.inspector, order)
    with pytest.raises(PermissionDenied):
        remove_photo(shop.worker, second)
    remove_photo(shop.dispatcher, second)
    assert not Photo.objects.exists()


def test_the_page_stores_serves_and_explains(shop, client_of, outsider):
    order, client = shop.raised(), client_of(shop.worker.user)
    address = reverse("planning:photo_add", args=[shop.depot.pk, order.pk])
    page = client.post(address, {"photos": SimpleUploadedFile("a.txt", b"a")}, follow=True)
    assert "No photo was added. “a.txt” is damaged" in page.text
    client.post(address, {"photos": [picture()], "line": ""})
    url = Photo.objects.get().get_absolute_url()
    shown = client.get(url)
    assert opened(shown.content).size == (40, 30)
    assert "private" in shown["Cache-Control"]
    known = {"if-none-match": shown["ETag"]}
    assert client.get(url, headers=known).status_code == 304
    assert client_of(outsider).get(url, headers=known).status_code == 404
