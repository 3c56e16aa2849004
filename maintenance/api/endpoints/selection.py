import datetime as dt
from typing import Any

from ninja import Field, Schema

from depots.models import Depot
from depots.toolkit.dates import require_in_order
from maintenance.api.endpoints.common import ClassName, Name, required
from maintenance.records.selection import DIMENSIONS


class Selection(Schema):
    """The filters of the record list and the paths page, by name."""

    first: dt.date | None = Field(None, alias="from")
    last: dt.date | None = Field(None, alias="to")
    locomotive: Name | None = None
    model: Name | None = None
    team: Name | None = None
    component: Name | None = None
    work_class: ClassName = Field("", alias="class")
    worker: Name | None = None

    def resolved(self, depot: Depot) -> dict[str, Any]:
        require_in_order(self.first, self.last)
        selection: dict[str, Any] = {"from": self.first, "to": self.last}
        selection |= {"work_class": self.work_class, "worker": self.worker}
        for key, model in DIMENSIONS.items():
            if text := getattr(self, key, None):
                selection[key] = required(model, depot, text).pk
        return {key: value for key, value in selection.items() if value}
