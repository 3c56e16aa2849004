"""The date range that lists and reports are filtered by."""

import datetime as dt
from typing import Any

from django.utils.translation import gettext_lazy as _

from depots.toolkit.dates import require_in_order
from depots.toolkit.fields import DayField, DepotForm, refusals_shown_on


class PeriodFilter(DepotForm):
    """`from` and `to`, both included, and both optional."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for key, label in (("from", _("From")), ("to", _("To"))):
            self.fields[key] = DayField(label=label, required=False)

    def clean(self) -> None:
        with refusals_shown_on(self, "to"):
            require_in_order(self.cleaned_data.get("from"), self.cleaned_data.get("to"))

    def period(self) -> dict[str, dt.date]:
        """The ends that were given."""
        return {key: day for key in ("from", "to") if (day := self.cleaned_data.get(key))}
