from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from depots.toolkit.commands import DepotCommand, text_table
from maintenance.alerts.mail import email_new_alerts
from maintenance.alerts.models import Alert
from maintenance.alerts.services import check_alerts
from maintenance.alerts.wording import as_json


class Command(DepotCommand):
    help = "Check for alerts and list those that are open. `serve` checks by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--new", action="store_true", help="leave out acknowledged alerts")
        parser.add_argument("--email", action="store_true", help="also send those not yet sent")

    def result(self, **options: Any) -> dict[str, Any]:
        depot = self.depot(options["depot"])
        if depot.pk:
            while not check_alerts(depot):
                depot.refresh_from_db()
        emailed = email_new_alerts(depot) if options["email"] else 0
        alerts = Alert.objects.new() if options["new"] else Alert.objects.open()
        alerts = alerts.filter(depot=depot.pk).select_related("acknowledged_by")
        return {"items": [as_json(alert) for alert in alerts], "emailed": emailed}

    def describe(self, result: dict[str, Any]) -> str:
        if not result["items"]:
            return _("Nothing needs attention.")
        return text_table(
            [_("Alert"), _("Evidence"), _("Acknowledged by")],
            ([item["title"], item["text"], item["acknowledged_by"]] for item in result["items"]),
        )
