"""Pages about the installation and its depots."""

from dataclasses import replace

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from depots import installation
from depots.access import Access, DepotRequest, depot_view, superuser_view
from depots.audit_search import search
from depots.forms import DepotSettingsForm, NewUserForm
from depots.models import AuditEntry, Depot, Role
from depots.tables import AuditTable, DepotTable
from depots.toolkit.fields import refusals_shown_on
from depots.toolkit.listing import render_lists
from depots.views.names import settings_tabs

sign_in = LoginView.as_view(
    template_name="depots/sign_in.html",
    extra_context={"needs_first_admin": installation.needs_first_admin},
)


def start(request: DepotRequest) -> HttpResponse:
    depot = Depot.objects.visible_to(request.user).first()
    if depot:
        return redirect("dashboard:home", depot.pk)
    if request.user.is_superuser:
        return redirect("installation")
    return render(request, "depots/no_depot.html")


@login_not_required
def first_admin(request: DepotRequest, token: str) -> HttpResponse:
    if not installation.link_is_valid(token):
        raise Http404
    account = NewUserForm(request.POST or None)
    # An import from the command line may have made the depot already.
    depot = Depot.objects.first() or Depot()
    form = DepotSettingsForm(request.POST or None, instance=depot, prefix="depot")
    if account.is_valid() and form.is_valid():
        with refusals_shown_on(form):
            user = account.save(commit=False)
            installation.create_first_admin(user, depot)
            login(request, user, "django.contrib.auth.backends.ModelBackend")
            return redirect("start")
    context = {"title": _("Set up Roundhouse"), "form": form, "account": account}
    return render(request, "depots/new_member.html", context)


@superuser_view
def installation_page(request: DepotRequest) -> HttpResponseBase:
    form = DepotSettingsForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            installation.save_depot(Access(request.user, form.instance, Role.ADMIN))
            return redirect("depots:members", form.instance.pk)
    table = DepotTable(Depot.objects.all())
    return render_lists(
        request,
        "depots/installation.html",
        {"title": _("Installation"), "table": table, "form": form},
    )


@depot_view(Role.ADMIN)
def depot_settings(request: DepotRequest, depot: Depot) -> HttpResponse:
    # A copy, so that a refused name does not show in the page's header.
    form = DepotSettingsForm(request.POST or None, instance=Depot.objects.get(pk=depot.pk))
    if form.is_valid():
        with refusals_shown_on(form):
            installation.save_depot(replace(request.access, depot=form.instance))
            messages.success(request, _("Saved “%s”.") % form.instance)
            return redirect("depots:settings", depot.pk)
    context = {"title": _("Depot settings"), "form": form, **settings_tabs(request)}
    return render(request, "depots/settings.html", context)


@depot_view(Role.ADMIN)
def audit_log(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    entries = AuditEntry.objects.filter(depot=depot)
    if request.user.is_superuser:
        entries |= AuditEntry.objects.filter(depot=None)
    entries = search(entries, request.GET.get("q", ""), depot.zone)
    table = AuditTable(entries.select_related("user"))
    context = {"searchable": True, "is_wide": True, **settings_tabs(request)}
    return render_lists(
        request, "depots/settings_list.html", {"title": _("Audit log"), "table": table, **context}
    )
