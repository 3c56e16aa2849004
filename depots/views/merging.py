from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from depots import catalogue
from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.forms import MergeForm
from depots.models import Depot, Role
from depots.views.names import model_of


@depot_view(Role.ADMIN)
def merge_name(request: DepotRequest, depot: Depot, kind: str, pk: int) -> HttpResponse:
    """Shows what a merge into `?target=` would do, and does it when that is confirmed."""
    source = get_object_or_404(model_of(kind).objects.of(depot), pk=pk)
    form = MergeForm(request.GET or None, source=source)
    context = {
        "title": _("Merge “%s”") % source,
        "form": form,
        "back_url": reverse("depots:name", args=[depot.pk, kind, pk]),
    }
    if form.is_valid():
        target = form.cleaned_data["target"]
        try:
            if request.method == "POST":
                catalogue.merge_names(request.access, source, target)
                messages.success(request, _("Merged into “%s”.") % target)
                return redirect("depots:names", depot.pk, kind)
            context["preview"] = catalogue.preview_merge(request.access, source, target)
        except Refusal as refusal:
            context["refusal"] = refusal
    return render(request, "depots/merge.html", context)
