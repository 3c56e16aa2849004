from typing import Any

from django.utils.translation import gettext as _

from depots.toolkit.commands import text_table
from maintenance.analysis.management.report_command import ReportCommand


class Command(ReportCommand):
    help = "Print the frequent repair paths, best first."

    def result(self, **options: Any) -> dict[str, Any]:
        return self.report(options).as_json()

    def describe(self, result: dict[str, Any]) -> str:
        header = ["#", _("Repair path"), _("Faults"), _("Records"), _("Frequency")]
        rows = [
            [
                rank,
                " → ".join(name or _("unassigned") for name in path["steps"].values()),
                path["faults"],
                path["records"],
                f"{path['frequency']:.3f}",
                "; ".join(each["content"] for each in path["contents"][:3] if each["content"]),
            ]
            for rank, path in enumerate(result["paths"], start=1)
        ]
        table = text_table([*header, _("Usual repair contents")], rows)
        return _("%(faults)s faults in %(records)s") % result + f"\n\n{table}"
