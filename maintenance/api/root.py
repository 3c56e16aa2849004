"""The JSON API: who is calling, and how refusals are answered."""

from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.security import HttpBearer

from depots.access import Access, access_to
from depots.errors import Refusal
from maintenance.api.endpoints import (
    admin,
    afterwards,
    alerts,
    analysis,
    failures,
    fleet,
    morning,
    orders,
    photos,
    records,
    roster,
)
from maintenance.api.tokens import find_token


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Access | None:
        found = find_token(token)
        if found is None:
            return None
        if request.method != "GET" and not found.may_write:
            raise HttpError(403, _("This token may only read."))
        try:
            return access_to(found.depot_id, found.user)
        except Http404:
            return None


api = NinjaAPI(
    title="Roundhouse",
    version="1",
    description="A token acts as its user, in its depot. Make one from the user menu.",
    urls_namespace="api",
    auth=TokenAuth(),
    # Swagger UI would otherwise ask a public server to validate the schema.
    docs=Swagger(settings={"validatorUrl": None}),
)
for module in (
    records,
    fleet,
    roster,
    orders,
    afterwards,
    failures,
    photos,
    morning,
    analysis,
    alerts,
    admin,
):
    api.add_router("", module.router)


def _answer(status: int, request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, ValidationError):
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors[:10])
        detail = "; ".join(causes)
    else:
        detail = _("Your role cannot do this") if status == 403 else str(error)
    return api.create_response(request, {"detail": detail}, status=status)


for kind, code in ((PermissionDenied, 403), (Refusal, 409), (ValidationError, 422)):
    api.add_exception_handler(kind, partial(_answer, code))


def api_urls() -> Any:
    """Tokens take the place of signing in, and the documentation holds no data."""
    urls: Any = api.urls
    for pattern in urls[0]:
        login_not_required(pattern.callback)
    return urls
