"""Teams, subgroups, components, locomotives, models and levels: one set of pages for all."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots import catalogue
from depots.access import DepotRequest, depot_view
from depots.forms import MergeForm, name_form
from depots.models import (
    Component,
    Depot,
    Level,
    Locomotive,
    LocomotiveModel,
    Named,
    Role,
    Subgroup,
    Team,
)
from depots.names import name_key
from depots.tables import name_table
from depots.toolkit.fields import refusals_as_messages, refusals_shown_on
from depots.toolkit.listing import render_lists

KINDS: dict[Any, type[Named]] = {
    model._meta.model_name: model
    for model in (Team, Subgroup, Component, Locomotive, LocomotiveModel, Level)
}


def settings_tabs(request: DepotRequest) -> dict[str, Any]:
    pk = request.depot.pk
    tabs = [
        (reverse("depots:settings", args=[pk]), _("Depot")),
        (reverse("depots:members", args=[pk]), _("Users")),
        *(
            (reverse("depots:names", args=[pk, kind]), model._meta.verbose_name_plural)
            for kind, model in KINDS.items()
        ),
        (reverse("depots:audit", args=[pk]), _("Audit log")),
    ]
    return {"tabs": tabs}


def model_of(kind: str) -> type[Named]:
    if kind not in KINDS:
        raise Http404
    return KINDS[kind]


@depot_view(Role.ADMIN)
def name_list(request: DepotRequest, depot: Depot, kind: str) -> HttpResponseBase:
    model = model_of(kind)
    names = model.objects.of(depot).filter(key__contains=name_key(request.GET.get("q", "")))
    context = {
        "add_url": reverse("depots:new_name", args=[depot.pk, kind]),
        "searchable": True,
        "kind": kind,
    }
    return render_lists(
        request,
        "depots/settings_list.html",
        {
            "title": model._meta.verbose_name_plural,
            "table": name_table(model, names),
            **context,
            **settings_tabs(request),
        },
    )


@depot_view(Role.ADMIN)
def edit_name(
    request: DepotRequest, depot: Depot, kind: str, pk: int | None = None
) -> HttpResponse:
    model = model_of(kind)
    item: Any = get_object_or_404(model.objects.of(depot), pk=pk) if pk else model(depot=depot)
    what = str(model._meta.verbose_name)
    title = f"{what} · {item.name}" if pk else _("New %s") % what.lower()
    back_url = reverse("depots:names", args=[depot.pk, kind])
    action = request.POST.get("action", "save") if pk else "save"
    posted = {action: request.POST or None}
    form = name_form(model)(posted.get("save"), instance=item, depot=depot)
    merge = MergeForm(source=item) if pk else None

    if form.is_valid():
        with refusals_shown_on(form):
            catalogue.save_name(request.access, item)
            messages.success(request, _("Saved “%s”.") % item)
            return redirect(request.path if "another" in request.POST else back_url)
    elif action == "delete":
        with refusals_as_messages(request):
            catalogue.delete_name(request.access, item)
            messages.success(request, _("Deleted “%s”.") % item)
        return redirect(back_url)
    context = {
        "title": title,
        "form": form,
        "merge": merge,
        "back_url": back_url,
        "aliases": item.aliases.old() if pk else [],
        "kind": kind,
        "merge_url": pk and reverse("depots:merge", args=[depot.pk, kind, pk]),
    }
    return render(request, "depots/name.html", context)


@depot_view(Role.ADMIN)
@require_POST
def free_name(request: DepotRequest, depot: Depot, kind: str, pk: int) -> HttpResponse:
    names: Any = model_of(kind).objects
    alias = get_object_or_404(names.exclude(merged_into=None), depot=depot, pk=pk)
    with refusals_as_messages(request):
        catalogue.free_old_name(request.access, alias)
        messages.success(request, _("“%s” is free to use again.") % alias)
    return redirect("depots:name", depot.pk, kind, alias.merged_into_id)
