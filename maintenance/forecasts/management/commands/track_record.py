import datetime as dt
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.toolkit.commands import DepotCommand, text_table
from depots.toolkit.tags import percent
from maintenance.forecasts.arguments import add_forecast_arguments, count_up_to
from maintenance.forecasts.track import WINDOWS, track_record, verdict_text
from maintenance.forecasts.units import attributes_of, units_of


class Command(DepotCommand):
    help = "Replay the forecast on the depot's own past, beside all-time counts."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_forecast_arguments(parser)
        parser.add_argument("--windows", type=count_up_to(60), default=WINDOWS)

    def result(self, **options: Any) -> dict[str, Any]:
        depot, days = self.depot(options["depot"]), options["days"]
        units = units_of(depot, attributes_of(depot, options["by"]))
        record = track_record(units, days, options["as_of"], options["windows"])
        return {
            "by": options["by"],
            "days": days,
            "verdict": record.verdict,
            "summary": verdict_text(record, days),
            "score": record.score,
            "coverage": record.coverage,
            "busy_coverage": record.busy_coverage,
            "top_tenth": record.top_tenth,
            "windows": [
                asdict(window)
                | {end: dt.date.fromordinal(getattr(window, end)) for end in ("first", "last")}
                for window in record.windows
            ],
        }

    def describe(self, result: dict[str, Any]) -> str:
        if not result["windows"]:
            return result["summary"]
        header = [_("From"), _("To"), _("Faults"), _("Forecast"), _("All-time counts")]
        header += [_("Forecast's error"), _("All-time counts' error")]
        figures = ("faults", "expected", "all_time_expected", "deviance", "all_time_deviance")
        rows = [
            [window["first"], window["last"], *(f"{window[name]:.0f}" for name in figures)]
            for window in result["windows"]
        ]
        caught = {rule: percent(share) for rule, share in result["top_tenth"].items()}
        return "\n".join(
            [
                result["summary"],
                _("The ranges held %s of outcomes.") % percent(result["coverage"]),
                _(
                    "The top tenth caught %(forecast)s of the faults; by all-time counts "
                    "%(all_time)s, and by last failure plus MTBF %(mtbf)s."
                )
                % caught,
                "",
                text_table(header, rows),
            ]
        )
