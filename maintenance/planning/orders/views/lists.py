from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists
from maintenance.planning.orders.forms.filters import OrderFilter, StayFilter
from maintenance.planning.orders.models import FINISHED_STATES, WorkOrder
from maintenance.planning.orders.tables import OrderTable, StayTable


@depot_view(Role.STAFF)
def order_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = OrderFilter(request.GET, request.access)
    open_only = request.GET.get("state") not in ("all", *FINISHED_STATES)
    table = OrderTable(form.orders(), request.GET.get("view", ""), open_only=open_only)
    context = {
        "title": _("Work orders"),
        "form": form,
        "table": table,
        "has_orders": WorkOrder.objects.filter(depot=depot).exists(),
    }
    return render_lists(request, "planning/orders/list.html", context)


@depot_view(Role.STAFF)
def stay_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = StayFilter(request.GET, depot=depot)
    is_bounded = form.is_valid() and (form.cleaned_data["from"] or form.cleaned_data["to"])
    table = StayTable(
        form.stays(),
        form.moments() if is_bounded else None,
        may_change=request.access.is_dispatcher,
    )
    return render_lists(
        request,
        "planning/orders/stays.html",
        {"title": _("Time out of service"), "table": table, "form": form},
    )
