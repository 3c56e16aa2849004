from django.http import HttpResponse
from django.shortcuts import redirect, render

from depots.access import DepotRequest
from depots.models import Depot


def start(request: DepotRequest) -> HttpResponse:
    depot = Depot.objects.visible_to(request.user).first()
    if depot is None:
        return render(request, "depots/no_depot.html")
    return redirect("records:list", depot.pk)
