import datetime as dt

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Router, Schema, UploadedFile

from maintenance.api.endpoints.common import ApiRequest, Problem, Whole, answers
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.photos import albums, services
from maintenance.planning.photos.models import Photo
from maintenance.planning.photos.views import jpeg_response

router = Router(tags=["Photos"])

REFUSALS = {frozenset({400, 401, 403, 404, 422}): Problem}
JPEG = {
    "description": "OK",
    "content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}},
}


class PhotoOut(Schema):
    id: int
    order: int = Field(
        validation_alias="order.number", description="Or the defect that it carries."
    )
    line_id: int | None
    width: int
    height: int
    added_by: str = Field(validation_alias="added_by.username")
    added_at: dt.datetime


def _order(request: ApiRequest, number: int) -> WorkOrder:
    order = get_object_or_404(WorkOrder, depot=request.auth.depot, number=number)
    albums.require_sight(request.auth, order)
    return order


@router.get("/orders/{number}/photos", response=answers(list[PhotoOut]))
def list_photos(request: ApiRequest, number: int) -> list[Photo]:
    return list(albums.photos_of(_order(request, number)))


@router.post("/orders/{number}/photos", response=answers(list[PhotoOut]))
def add_photos(
    request: ApiRequest, number: int, photos: File[list[UploadedFile]], line: Whole | None = None
) -> list[Photo]:
    """All of them or none. A photo that is already there is not stored again."""
    return services.add_photos(request.auth, _order(request, number), photos, line)


@router.get("/photos/{pk}", response=REFUSALS, openapi_extra={"responses": {200: JPEG}})
def get_photo(request: ApiRequest, pk: int, small: bool = False) -> HttpResponse:
    return jpeg_response(request, albums.find_photo(request.auth, pk), small)


@router.delete("/photos/{pk}", response={204: None, **REFUSALS})
def remove_photo(request: ApiRequest, pk: int) -> HttpResponse:
    services.remove_photo(request.auth, albums.find_photo(request.auth, pk))
    return HttpResponse(status=204)
