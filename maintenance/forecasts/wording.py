"""What the pages and the commands both say about a forecast."""

import math

from django.utils.translation import gettext as _

from maintenance.forecasts.expected import DepotForecast

LONG_SILENCE = 14  # days


def interval_text(low: float, high: float) -> str:
    """The whole numbers of faults that an interval holds."""
    least, most = math.ceil(low), math.floor(high)
    return f"{least:,}–{most:,}" if least < most else f"{most:,}"


def cautions(result: DepotForecast) -> list[str]:
    if not len(result.forecast.units):
        return []
    said = []
    if result.is_thin:
        said.append(_("The history is thin, so these figures are only a rough guide."))
    last_record = result.units.latest_day(result.as_of)
    if (result.as_of - last_record).days > LONG_SILENCE:
        said.append(
            _("Nothing was recorded after %s. The forecast takes those days as free of faults.")
            % last_record
        )
    return said
