from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists
from maintenance.analysis.tables import PathTable
from maintenance.analysis.views.paths import report_context
from maintenance.dashboard.morning import MOST_PATHS, morning_sheet
from maintenance.planning.failures.register import register_url


@depot_view(Role.STAFF)
def morning_page(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    """The filters of the repair paths, if the URL has any, narrow the paths alone."""
    context = report_context(request, _("Morning sheet"))
    if report := context["report"]:
        hidden = ["expected", "records", "rate", "frequency"]
        context["table"] = PathTable(report, report.paths(limit=MOST_PATHS), exclude=hidden)
    sheet = morning_sheet(depot)
    context |= {
        "sheet": sheet,
        "now": timezone.now(),
        "available": sum(len(count.available) for count in sheet.fleet),
        "total": sum(count.total for count in sheet.fleet),
        "open_url": register_url(depot, status="open"),
        "late_url": register_url(depot, status="late"),
    }
    return render_lists(request, "dashboard/morning.html", context)
