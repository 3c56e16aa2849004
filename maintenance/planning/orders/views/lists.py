from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import arrange, render_list, requested_format
from depots.toolkit.spreadsheets import download
from maintenance.planning.orders.export import orders_sheet
from maintenance.planning.orders.forms.filters import OrderFilter, StayFilter
from maintenance.planning.orders.models import FINISHED_STATES, WorkOrder
from maintenance.planning.orders.tables import OrderTable, StayTable


@depot_view(Role.STAFF)
def order_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = OrderFilter(request.GET, depot=depot)
    open_only = request.GET.get("state") not in ("all", *FINISHED_STATES)
    table = OrderTable(form.orders(), request.GET.get("view", ""), open_only=open_only)
    arrange(request, table)
    if form.is_valid() and (file_format := requested_format(request)):
        return download(file_format, orders_sheet(table.data.data.prefetch_related(None)))
    context = {
        "title": _("Work orders"),
        "form": form,
        "table": table,
        "has_orders": WorkOrder.objects.filter(depot=depot).exists(),
    }
    return render(request, "planning/orders/list.html", context)


@depot_view(Role.STAFF)
def stay_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = StayFilter(request.GET, depot=depot)
    table = StayTable(form.stays())
    return render_list(
        request, "planning/orders/stays.html", table, _("Time out of service"), {"form": form}
    )
