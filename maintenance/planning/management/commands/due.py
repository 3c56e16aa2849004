from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.models import ServiceState
from depots.names import printable
from depots.states import PRESENT
from depots.toolkit.commands import DepotCommand, iso_date, text_table
from maintenance.planning.fleet.status import by_urgency, standings
from maintenance.planning.fleet.wording import LIMITS, STATUSES


class Command(DepotCommand):
    help = "List each locomotive's repair levels, the most urgent first."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--as-of", type=iso_date, help="by default, today in the depot")

    def result(self, **options: Any) -> dict[str, Any]:
        depot = self.depot(options["depot"])
        today = options["as_of"] or depot.today()
        fleet = standings(depot, today)
        return {
            "as_of": today,
            "items": [item.summary() for item in by_urgency(fleet)],
            "without_rules": [each.locomotive.name for each in fleet if not each.rules],
        }

    def describe(self, result: dict[str, Any]) -> str:
        header = [_("Locomotive"), _("Repair level"), _("Status"), _("Km left"), _("Days left")]
        header += [_("Expected"), _("Limited by"), "W", "", ""]
        rows = [
            [
                *(item["locomotive"], item["level"], STATUSES[item["status"]]),
                *(item["km_left"], item["days_left"], item["expected_date"]),
                LIMITS.get(item["binds"]),
                None if item["w"] is None else f"{item['w']:.2f}",
                _("stale km") if item["stale"] else _("usual km a day") if item["assumed"] else "",
                "" if item["state"] in PRESENT else ServiceState(item["state"]).label,
            ]
            for item in result["items"]
        ]
        lines = [text_table(header, rows)] if rows else []
        if names := result["without_rules"]:
            lines.append(_("No rules apply to: %s") % printable(", ".join(names)))
        return "\n".join(lines) or _("There are no locomotives yet. Run import_fleet first.")
