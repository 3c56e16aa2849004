from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists
from maintenance.planning.failures import forms, services
from maintenance.planning.failures.models import Failure, Remedy
from maintenance.planning.failures.register import failed_orders, failure_of, failure_url
from maintenance.planning.failures.tables import FailureTable


@depot_view(Role.STAFF)
def failure_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = forms.FailureFilter(request.GET, depot=depot)
    table = FailureTable(form.orders(), depot.today())
    context = {"title": _("Failures in service"), "form": form, "table": table}
    return render_lists(request, "planning/failures/register.html", context)


@depot_view(Role.STAFF)
def failure_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    failure = _failure(depot, pk)
    order, today = failure.order, depot.today()
    context = {
        "title": f"{_('Failure in service')} · {order} · {order.locomotive}",
        "order": order,
        "failure": failure,
        "actions": [(action, action.is_late(today)) for action in failure.all_actions()],
    }
    return render(request, "planning/failures/failure.html", context)


@depot_view(Role.STAFF)
def describe(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    failure = _failure(depot, pk)
    title, initial = _("Details of the failure"), model_to_dict(failure, services.DETAILS)
    return _change(request, failure, title, forms.DetailsForm, services.describe, initial)


@depot_view(Role.STAFF)
def add_action(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    title = _("Add an action")
    return _change(request, _failure(depot, pk), title, forms.NewActionForm, services.add_action)


@depot_view(Role.STAFF)
def change_action(request: DepotRequest, depot: Depot, pk: int, action_id: int) -> HttpResponse:
    failure = _failure(depot, pk)
    action = get_object_or_404(Remedy, failure__order=pk, pk=action_id)
    save = partial(services.change_action, action_id=action_id)
    initial = model_to_dict(action, services.ACTION_FACTS)
    return _change(request, failure, _("Update the action"), forms.ActionForm, save, initial)


@depot_view(Role.DISPATCHER)
def withdraw_action(request: DepotRequest, depot: Depot, pk: int, action_id: int) -> HttpResponse:
    failure = _failure(depot, pk)
    action = get_object_or_404(Remedy, failure__order=pk, pk=action_id)
    save = partial(services.withdraw_action, action_id=action_id)
    title = _("Withdraw the action")
    return _change(request, failure, title, forms.ReasonForm, save, intro=str(action))


@depot_view(Role.DISPATCHER)
def close(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    title, initial = _("Close the failure"), {"day": depot.today()}
    return _change(request, _failure(depot, pk), title, forms.CloseForm, services.close, initial)


@depot_view(Role.DISPATCHER)
def reopen(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    title = _("Reopen the failure")
    return _change(request, _failure(depot, pk), title, forms.ReasonForm, services.reopen)


def _failure(depot: Depot, order_id: int) -> Failure:
    return failure_of(get_object_or_404(failed_orders(depot), pk=order_id))


def _change(
    request: DepotRequest,
    failure: Failure,
    title: str,
    form_class: type[forms.ChangeForm],
    save: Callable[..., Failure],
    initial: dict[str, Any] | None = None,
    intro: str = "",
) -> HttpResponse:
    order, edition, missed = failure.order, failure.edition, []
    posted = request.POST.copy() if request.method == "POST" else None
    form = form_class(posted, initial={**(initial or {}), "edition": edition})
    if posted and form.is_valid():
        values = dict(form.cleaned_data)
        failure.edition = values.pop("edition")
        try:
            save(request.access, failure, **values)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, services.StaleFailure):
                # They now see what changed, so sending it again is a choice.
                missed, posted["edition"] = failure.trail()[failure.edition :], str(edition)
        else:
            messages.success(request, _("The failure's record is saved."))
            return redirect(failure_url(order))
    context = {
        "title": title,
        "intro": intro or f"{order} · {order.locomotive} · {order.subject}",
        "form": form,
        "missed": missed,
        "back_url": failure_url(order),
    }
    return render(request, "planning/failures/change.html", context)
