import datetime as dt
from typing import Any

from django.utils.translation import gettext as _
from ninja import Field, Schema

from depots.errors import Refusal
from depots.models import Depot
from maintenance.api.endpoints.common import Name, required
from maintenance.records.selection import DIMENSIONS


class Selection(Schema):
    """The filters of the record list and the paths page, by name."""

    first: dt.date | None = Field(None, alias="from")
    last: dt.date | None = Field(None, alias="to")
    locomotive: Name | None = None
    model: Name | None = None
    team: Name | None = None
    component: Name | None = None

    def resolved(self, depot: Depot) -> dict[str, Any]:
        if self.first and self.last and self.first > self.last:
            raise Refusal(_("The last date comes before the first."))
        selection: dict[str, Any] = {"from": self.first, "to": self.last}
        for key, model in DIMENSIONS.items():
            if text := getattr(self, key, None):
                selection[key] = required(model, depot, text).pk
        return {key: value for key, value in selection.items() if value}
