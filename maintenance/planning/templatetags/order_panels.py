"""What an order's page shows of the packages above `orders`, whose views cannot import them."""

from typing import Any

from django import template

from depots.access import Access
from depots.models import Role
from maintenance.planning.failures.models import Failure
from maintenance.planning.failures.register import failure_of, is_failure
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.photos import albums, images

register = template.Library()


@register.simple_tag
def failure_on(order: WorkOrder, access: Access) -> Failure | None:
    return failure_of(order) if is_failure(order) and access.allows(Role.STAFF) else None


@register.simple_tag
def album_of(order: WorkOrder, access: Access) -> dict[str, Any] | None:
    if not albums.may_see(access, order):
        return None
    return {
        "photos": [(each, albums.may_remove(access, each)) for each in albums.photos_of(order)],
        "lines": list(order.checklist()) if order.is_scheduled else [],
        "most": albums.MOST_PHOTOS,
        "megabytes": images.MOST_MEGABYTES,
        "megapixels": images.MOST_MEGAPIXELS,
    }
