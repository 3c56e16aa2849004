"""Types and look-ups that the endpoints share."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Schema
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Locomotive, Named
from depots.names import CONTENT_LENGTH, NAME_LENGTH, clean_name
from depots.roster import find_locomotive
from depots.toolkit.dates import within_reason
from maintenance.api.models import REQUEST_ID_LENGTH

T = TypeVar("T")
N = TypeVar("N", bound=Named)

MOST_ROWS = 5000
_NO_NUL = r"^[^\x00]*$"


def _reasonable(moment: dt.datetime) -> dt.datetime:
    within_reason(moment.date())
    return moment


Name = Annotated[str, Field(max_length=NAME_LENGTH, pattern=_NO_NUL)]
Text = Annotated[str, Field(max_length=CONTENT_LENGTH, pattern=_NO_NUL)]
ClassName = Literal["", "running", "unplanned", "failure", "scheduled"]
Day = Annotated[dt.date, AfterValidator(within_reason)]
Moment = Annotated[AwareDatetime, AfterValidator(_reasonable)]
Whole = Annotated[int, Field(ge=0, le=2**31 - 1)]
RequestId = Annotated[
    str,
    Field(
        min_length=1,
        max_length=REQUEST_ID_LENGTH,
        pattern=_NO_NUL,
        description="Yours to choose, such as a UUID. Sending the request again adds nothing.",
    ),
]


class ApiRequest(HttpRequest):
    auth: Access


class Body(BaseModel):
    # A misspelt field must not be dropped in silence.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(Schema):
    detail: str


class Page(Schema, Generic[T]):
    count: int
    items: list[T]


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: Whole = 0

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def page(self, items: Sequence[Any] | Any) -> dict[str, Any]:
        count = len(items) if isinstance(items, Sequence) else items.count()
        return {"count": count, "items": list(items[self.window])}


def answers(schema: Any) -> dict[Any, Any]:
    return {200: schema, frozenset({400, 401, 403, 404, 409, 422}): Problem}


def known(model: type[N], depot: Depot, text: str | None, **scope: Any) -> N | None:
    """What `text` names, or None if it is empty. An unknown name is refused."""
    if not clean_name(text or ""):
        return None
    return required(model, depot, text or "", **scope)


def required(model: type[N], depot: Depot, text: str, **scope: Any) -> N:
    found: Any = (
        find_locomotive(depot, text)
        if model is Locomotive
        else model.objects.find(depot, text, **scope)
    )
    if found is None:
        kind = model._meta.verbose_name
        raise Refusal(_("%(kind)s “%(name)s” is not known.") % {"kind": kind, "name": text})
    return found


def name_of(field: str) -> Any:
    """An output field that holds the name of a related object, or null."""
    return Field(None, validation_alias=f"{field}.name")
