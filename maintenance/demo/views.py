from django.http import HttpResponseBase

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.spreadsheets import download
from maintenance.demo.oil_samples import example_table


@depot_view(Role.STAFF)
def oil_samples(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    """A table to try the diagnosis on."""
    return download("xlsx", example_table(depot))
