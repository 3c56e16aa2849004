from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.toolkit.commands import DepotCommand, text_table
from maintenance.analysis.profiles import label
from maintenance.forecasts.arguments import add_forecast_arguments
from maintenance.forecasts.summary import forecast_summary
from maintenance.forecasts.wording import interval_text


class Command(DepotCommand):
    help = "Expected faults per path, team or locomotive, with an 80% interval."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_forecast_arguments(parser)

    def result(self, **options: Any) -> dict[str, Any]:
        depot = self.depot(options["depot"])
        return forecast_summary(depot, options["by"], options["days"], options["as_of"])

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
