from typing import Any

from django.core.management.base import CommandParser

from depots.toolkit.commands import DepotCommand, iso_date
from depots.toolkit.dates import require_in_order
from maintenance.analysis.forms import parse_overrides
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import active_factors
from maintenance.mining.paths import Basis


class ReportCommand(DepotCommand):
    """The options that `tree` and `paths` share."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        for name, example in (("alpha", "subgroup=0.5"), ("beta", "content=-inf")):
            parser.add_argument(
                f"--{name}",
                action="append",
                default=[],
                metavar="ATTRIBUTE=NUMBER",
                help=f"override one value of the active profile, as in {example}",
            )
        parser.add_argument("--from", type=iso_date, metavar="DATE", help="first day, included")
        parser.add_argument("--to", type=iso_date, metavar="DATE", help="last day, included")
        parser.add_argument("--threshold", help="the least frequency of a frequent path, 0 to 1")
        parser.add_argument("--basis", choices=[basis.value for basis in Basis])

    def report(self, options: dict[str, Any]) -> PathReport:
        depot = self.depot(options["depot"])
        overrides = (options[name] for name in ("alpha", "beta", "threshold", "basis"))
        factors = parse_overrides(active_factors(depot), *overrides)
        dates = {end: options[end] for end in ("from", "to") if options[end]}
        require_in_order(options["from"], options["to"])
        return PathReport(depot, dates, factors)
