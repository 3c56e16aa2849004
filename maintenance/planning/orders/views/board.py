from http import HTTPStatus

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Locomotive, Role
from depots.toolkit.fields import refusals_as_messages
from maintenance.planning.orders import board, figures, services
from maintenance.planning.orders.forms.filters import TeamFilter
from maintenance.planning.orders.forms.new import TimingForm


@depot_view(Role.STAFF)
def shop_board(request: DepotRequest, depot: Depot) -> HttpResponse:
    stamp = board.stamp(depot)
    if request.htmx and request.GET.get("stamp") == stamp:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    form = TeamFilter(request.GET, depot=depot)
    team = form.chosen()
    context = {
        "title": _("Shop board"),
        "form": form,
        "team": team,
        "board": board.board_of(request.access, team),
        "counts": figures.shop_counts(depot),
        "stamp": stamp,
        "today": depot.today(),
    }
    return render(request, f"planning/orders/{'live' if request.htmx else 'board'}.html", context)


@depot_view(Role.DISPATCHER)
@require_POST
def release(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    locomotive = get_object_or_404(Locomotive, depot=depot, pk=pk)
    form = TimingForm(request.POST, prefix="release")
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refusal(" ".join(str(errors[0]) for errors in form.errors.values()))
        services.release(request.access.entering(**form.cleaned_data), locomotive)
        messages.success(request, _("%s is back in service.") % locomotive)
    return redirect("planning:board", depot.pk)
