from typing import Any

import django_tables2 as tables
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from depots.toolkit.charts import share_bar
from depots.toolkit.columns import DayColumn, NumberColumn, ShareColumn, count_link
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.analysis.paths import PathReport, RepairPath
from maintenance.analysis.profiles import label
from maintenance.analysis.tables import step_names
from maintenance.records.selection import records_url
from maintenance.reports import measures


class DepotTable(Table):
    title = _("Depots")

    name = tables.Column(_("Depot"))
    first = DayColumn(verbose_name=_("First record"))
    last = DayColumn(verbose_name=_("Last record"))
    locomotives = NumberColumn(_("Locomotives"))
    records = NumberColumn(
        pgettext_lazy("count", "Records"), linkify=lambda record: record["records_url"]
    )
    faults = NumberColumn(_("Faults"), linkify=lambda record: record["faults_url"])
    fault_share = ShareColumn(_("Records with a fault"), decimals=1)
    yearly = NumberColumn(_("Faults per locomotive a year"), decimals=1)
    per_km = NumberColumn(measures.FAULT_RATE.title, decimals=2)

    class Meta:
        prefix = "depots-"


class _DepotColumn(tables.Column):
    """One depot's part in a path. It sorts by the share, which does not depend on its size."""

    def __init__(self, report: PathReport, widest: float) -> None:
        super().__init__(report.depot.name, empty_values=(), initial_sort_descending=True)
        self.report, self.widest = report, widest

    def render(self, record: dict[str, Any], value: float) -> str:
        report = self.report
        if (path := record["paths"].get(report.depot.pk)) is None:
            return "—"
        url = records_url(report.depot, {**report.selection, **path.ids, "fault": True})
        return format_html(
            "<strong>{}</strong> · {}{}<small>{}</small>",
            f"{value:.1%}",
            count_link(url, path.faults),
            share_bar(value / self.widest),
            "" if report.faults_only else gettext("fault rate %s") % f"{path.rate:.0%}",
        )


class PathTable(Table):
    per_page = 20

    path = tables.Column(_("Repair path"), empty_values=(), order_by="key")

    class Meta:
        attrs = {"class": "table compared"}
        empty_text = _("No fault in these days.")

    def __init__(self, rows: list[dict[str, Any]], reports: list[PathReport]) -> None:
        widest = max((row["largest"] for row in rows), default=1)
        columns = [(f"depot{each.depot.pk}", _DepotColumn(each, widest)) for each in reports]
        super().__init__(rows, extra_columns=columns)
        self.reports = reports

    def sheet(self, title: str) -> Sheet:
        figures = (_("Faults"), _("Share of faults"), _("Fault rate"))
        header = [*map(label, self.reports[0].attributes)]
        header += [f"{report.depot}: {figure}" for report in self.reports for figure in figures]
        lines = []
        for row in self.data:
            line: list[Any] = [*_named(row).steps.values()]
            for pk in (report.depot.pk for report in self.reports):
                path = row["paths"].get(pk)
                line += [path.faults, row[f"depot{pk}"], path.rate] if path else [0, 0, None]
            lines.append(line)
        return Sheet(title, header, lines)

    def render_path(self, record: dict[str, Any]) -> str:
        return " → ".join(step_names(_named(record)))


def _named(row: dict[str, Any]) -> RepairPath:
    """The path as the first depot that has it spells it."""
    return next(iter(row["paths"].values()))
