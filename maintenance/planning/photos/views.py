from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.cache import get_conditional_response
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.orders.queues import page_of
from maintenance.planning.photos import albums, services
from maintenance.planning.photos.models import Photo


@depot_view(Role.DRIVER)
def show_photo(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    return jpeg_response(request, albums.find_photo(request.access, pk), "small" in request.GET)


def jpeg_response(request: HttpRequest, photo: Photo, small: bool = False) -> HttpResponse:
    """Terminals are shared, so the browser asks each time whether it may show its copy."""
    headers = {"ETag": f'"{photo.digest}"', "Cache-Control": "private, no-cache"}
    response = HttpResponse(content_type="image/jpeg", headers=headers)
    answer = get_conditional_response(request, etag=headers["ETag"], response=response)
    if answer is response:
        response.content = bytes(photo.thumbnail if small else photo.image)
    return answer or response


@depot_view(Role.DRIVER)
@require_POST
def add_photos(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    order = get_object_or_404(WorkOrder, depot=depot, pk=pk)
    try:
        line = forms.IntegerField(required=False).clean(request.POST.get("line"))
        services.add_photos(request.access, order, request.FILES.getlist("photos"), line)
    except ValidationError:
        raise BadRequest from None
    except Refusal as refusal:
        messages.error(request, _("No photo was added. %s") % refusal)
        return redirect(
            page_of(request.access, order)
        )  # to the top of the page, where the message is
    return redirect(f"{page_of(request.access, order)}#photos")


@depot_view(Role.DRIVER)
@require_POST
def remove_photo(request: DepotRequest, depot: Depot, pk: int, photo_id: int) -> HttpResponse:
    order = get_object_or_404(WorkOrder, depot=depot, pk=pk)
    services.remove_photo(request.access, get_object_or_404(albums.photos_of(order), pk=photo_id))
    return redirect(f"{page_of(request.access, order)}#photos")
