"""Which photos an order shows, and to whom."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from depots.access import Access
from depots.models import Role
from maintenance.planning.orders.models import Action, State, WorkOrder
from maintenance.planning.photos.models import Photo

MOST_PHOTOS = 10  # on a defect, on a checklist line, or on a scheduled repair as a whole


def _without_pixels() -> QuerySet[Photo]:
    related = ("order", "added_by", "line__component")
    return Photo.objects.defer("image", "thumbnail").select_related(*related)


def photos_of(order: WorkOrder) -> QuerySet[Photo]:
    """A scheduled repair also shows those of the defects that it carries."""
    carried = order.tasks.exclude(origin=None).values_list("origin", flat=True)
    return _without_pixels().filter(order__in=[order.pk, *carried])


def find_photo(access: Access, pk: int) -> Photo:
    photo = get_object_or_404(_without_pixels(), order__depot=access.depot, pk=pk)
    require_sight(access, photo.order)
    return photo


def may_see(access: Access, order: WorkOrder) -> bool:
    """Whoever may see an order's photos may add to them."""
    return order.depot_id == access.depot.pk and (
        access.allows(Role.STAFF)
        or order.steps.filter(action=Action.RAISE, user=access.person).exists()
    )


def require_sight(access: Access, order: WorkOrder) -> None:
    if not may_see(access, order):
        raise PermissionDenied


def may_remove(access: Access, photo: Photo) -> bool:
    """Once the work is accepted, its photos are evidence."""
    is_own = photo.added_by_id == access.person.pk if access.user else False
    return access.is_dispatcher or (is_own and photo.order.state != State.ACCEPTED)
