from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from depots.names import printable
from depots.toolkit.commands import text_table
from maintenance.analysis.management.report_command import ReportCommand
from maintenance.analysis.profiles import label
from maintenance.analysis.trees import RepairTree


class Command(ReportCommand):
    help = "Print the whole repair tree and the gains at its root. A * marks the frequent paths."

    def result(self, **options: Any) -> dict[str, Any]:
        return RepairTree(self.report(options)).as_json()

    def describe(self, result: dict[str, Any]) -> str:
        gains = [
            [
                label(name),
                f"{gain['plain']:.6f}",
                _("excluded") if gain["adjusted"] is None else f"{gain['adjusted']:.6f}",
            ]
            for name, gain in result["gains"].items()
        ]
        table = text_table([_("Attribute"), _("Plain gain"), _("Adjusted gain")], gains)
        return "\n".join([table, "", *_lines(result, _("All records"), 0)])


def _lines(node: dict[str, Any], title: str, depth: int) -> Iterator[str]:
    counts = _("%(faults)s faults in %(records)s") % node
    yield f"{'    ' * depth}{printable(title)}: {counts}{' *' * node['frequent']}"
    for child in node["children"]:
        name = child["value"] or _("unassigned")
        yield from _lines(child, f"{label(node['split'])} = {name}", depth + 1)
