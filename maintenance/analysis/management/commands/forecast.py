from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.commands import DepotCommand, text_table
from maintenance.analysis.forecasts.arguments import add_forecast_arguments
from maintenance.analysis.forecasts.expected import forecast_of
from maintenance.analysis.forecasts.rows import ForecastRows
from maintenance.analysis.forecasts.units import attributes_of
from maintenance.analysis.forecasts.wording import cautions, interval_text
from maintenance.analysis.profiles import label

FIGURES = ("expected", "low", "high", "hours", "recent", "faults")


class Command(DepotCommand):
    help = "Expected faults per path, team or locomotive, with an 80% interval."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_forecast_arguments(parser)

    def result(self, **options: Any) -> dict[str, Any]:
        depot, by = self.depot(options["depot"]), options["by"]
        result = forecast_of(depot, attributes_of(depot, by), options["days"], options["as_of"])
        items = [
            {
                **({"steps": row["names"]} if by == "path" else row["names"]),
                **{name: _short(row.get(name)) for name in FIGURES},
                "contents": row["contents"],
            }
            for row in ForecastRows(result)
        ]
        return {
            "by": by,
            "as_of": result.as_of,
            "from": result.first,
            "to": result.last,
            "days": result.days,
            "thin": bool(result.is_thin),
            "cautions": cautions(result),
            "items": items,
        }

    def describe(self, result: dict[str, Any]) -> str:
        if not result["items"]:
            return (
                _("There is no fault up to %s, so there is nothing to forecast.") % result["as_of"]
            )

        def names(item: dict[str, Any]) -> dict[str, str | None]:
            return item["steps"] if "steps" in item else {result["by"]: item[result["by"]]}

        header = [label(name) for name in names(result["items"][0])]
        header += [_("Expected faults"), _("80% range"), _("Labour hours"), _("Faults so far")]
        rows = [
            [
                *names(item).values(),
                f"{item['expected']:.2f}",
                interval_text(item["low"], item["high"]),
                None if item["hours"] is None else f"{item['hours']:.1f}",
                item["faults"],
            ]
            for item in result["items"]
        ]
        title = _("Expected faults from %(from)s to %(to)s") % result
        return "\n".join([title, *result["cautions"], "", text_table(header, rows)])


def _short(number: float | None) -> float | None:
    if number is None:
        return None
    rounded = round(float(number), 6)
    return int(rounded) if rounded.is_integer() else rounded
