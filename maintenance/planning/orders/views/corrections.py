from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.fields import refusals_shown_on
from maintenance.planning.orders import services
from maintenance.planning.orders.forms.corrections import ReasonForm, RetimeForm, StayForm
from maintenance.planning.orders.models import Stay, Step


@depot_view(Role.STAFF)
def step_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    step = get_object_or_404(Step, order__depot=depot, pk=pk)
    if not services.may_retime(request.access, step):
        raise PermissionDenied
    initial = {"at": step.at.replace(second=0, microsecond=0), "done_by": step.doer}
    form = RetimeForm(request.POST or None, initial=initial)
    if form.is_valid():
        data, changed = form.cleaned_data, form.changed_data
        access = request.access.entering(
            data["at"] if "at" in changed else step.at,
            data["done_by"] if "done_by" in changed else step.done_by,
        )
        with refusals_shown_on(form):
            order = services.retime(access, step, data["reason"])
            messages.success(request, _("Saved “%s”.") % order)
            return redirect(order)
    context = {"title": f"{step.order} · {step.get_action_display()}", "form": form}
    return render(
        request, "toolkit/form.html", context | {"back_url": step.order.get_absolute_url()}
    )


@depot_view(Role.DISPATCHER)
def stay_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    stay = get_object_or_404(Stay, depot=depot, pk=pk)
    posted = {request.POST.get("action", "save"): request.POST or None}
    form = StayForm(posted.get("save"), stay)
    taking_back = ReasonForm(posted.get("take_back"), prefix="back")
    for each in (form, taking_back):
        if each.is_valid():
            with refusals_shown_on(each):
                if each is form:
                    changes = {name: form.cleaned_data[name] for name in form.changed_data}
                    services.change_stay(request.access, stay, **changes)
                else:
                    services.take_back_release(request.access, stay, **each.cleaned_data)
                messages.success(request, _("Saved “%s”.") % stay.locomotive)
                return redirect(
                    "planning:stays" if stay.released_at else "planning:board", depot.pk
                )
            stay.refresh_from_db()
    title = _("%s in the shop") % stay.locomotive
    context = {"title": title, "stay": stay, "form": form, "taking_back": taking_back}
    return render(request, "planning/orders/stay.html", context)
