"""Several depots side by side: their fault rates, and their paths matched by name."""

from functools import cache
from typing import Any

from depots.models import Locomotive
from depots.names import name_key
from depots.toolkit.cache import until_anything_changes
from maintenance.analysis.paths import PathReport
from maintenance.planning.fleet.service_days import service_days
from maintenance.records.selection import records_url
from maintenance.reports.report import Report


def depot_summary(paths: PathReport) -> dict[str, Any]:
    depot, counts, period = paths.depot, paths.counts, paths.period
    fleet = Locomotive.objects.active(depot).count()
    row = {
        "name": depot.name,
        "locomotives": fleet,
        "records": counts.records,
        "faults": counts.faults,
        "records_url": records_url(depot, paths.selection),
        "faults_url": records_url(depot, {**paths.selection, "fault": True}),
        **dict.fromkeys(("first", "last", "fault_share", "yearly", "per_km")),
    }
    if period:
        row["locomotives"], days = service_days(depot).within(*period)
        row |= {
            **period._asdict(),
            "fault_share": counts.faults / counts.records,
            "yearly": counts.faults / days * 365.25 if days else None,
            "per_km": until_anything_changes(
                depot,
                ("faults per km", period),
                lambda: Report(depot, *period).fault_rate,
            ).rate,
        }
    return row


def matched_paths(reports: list[PathReport]) -> list[dict[str, Any]]:
    """A row for each path that any depot has, shared ones first, then by their largest share."""
    key_of = cache(lambda name: name_key(name) if name else "")
    no_share = {f"depot{report.depot.pk}": 0.0 for report in reports}
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for report in reports:
        pk, total = report.depot.pk, report.counts.faults
        for path in report.paths(frequent_only=False):
            key = tuple(map(key_of, path.steps.values()))
            row = rows.setdefault(key, {"key": key, "paths": {}, "largest": 0.0, **no_share})
            row["paths"][pk], row[f"depot{pk}"] = path, path.faults / total
            row["largest"] = max(row["largest"], path.faults / total)
    return sorted(rows.values(), key=lambda row: (len(row["paths"]) == 1, -row["largest"]))
