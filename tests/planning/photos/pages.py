from depots.access import access_to
from depots.models import Locomotive, Role
from maintenance.planning.orders.services import raise_order
from maintenance.planning.photos.services import add_photos
from tests.planning.photos.pictures import picture


def pages(depot, user):
    access = access_to(depot.pk, user)
    order = raise_order(access, Locomotive.objects.obtain(depot, "DF4B-1001"), "Cracked")
    kept, spare = add_photos(access, order, [picture(1), picture(2)])
    return [
        ("planning:photo", [kept.pk], Role.DRIVER, "GET"),
        ("planning:photo_add", [order.pk], Role.DRIVER, "POST"),
        ("planning:photo_remove", [order.pk, spare.pk], Role.DRIVER, "POST"),
    ]
