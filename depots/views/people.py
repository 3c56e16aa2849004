from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.forms import model_to_dict
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots import people
from depots.access import DepotRequest, depot_view
from depots.forms import AccountForm, ExistingUserForm, NewUserForm, RoleForm
from depots.models import Depot, Membership, Role
from depots.tables import FormerMemberTable, MemberTable
from depots.toolkit.fields import refusals_as_messages, refusals_shown_on
from depots.toolkit.listing import render_lists
from depots.views.names import settings_tabs


@depot_view(Role.ADMIN)
def member_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    table = MemberTable(depot.memberships.select_related("user", "team", "foreman_of"))
    removed = FormerMemberTable(depot.former_members.select_related("user", "team", "foreman_of"))
    context = {"add_url": reverse("depots:new_member", args=[depot.pk]), **settings_tabs(request)}
    return render_lists(
        request,
        "depots/members.html",
        {"title": _("Users"), "table": table, "removed": removed, **context},
    )


@depot_view(Role.ADMIN)
@require_POST
def bring_back(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    former = get_object_or_404(depot.former_members, pk=pk)
    with refusals_as_messages(request):
        people.bring_back(request.access, former)
        messages.success(request, _("“%s” is back, with the role that they had.") % former)
    return redirect("depots:members", depot.pk)


@depot_view(Role.ADMIN)
def new_member(request: DepotRequest, depot: Depot) -> HttpResponse:
    # Only the installation's admin may see who has an account outside this depot.
    existing = request.user.is_superuser and "existing" in request.GET
    data = request.POST or None
    role = (ExistingUserForm if existing else RoleForm)(data, depot=depot)
    account = None if existing else NewUserForm(data)
    if role.is_valid() and (account is None or account.is_valid()):
        chosen = dict(role.cleaned_data)
        user = account.save(commit=False) if account else chosen.pop("user")
        people.grant_role(request.access, user, **chosen)
        messages.success(request, _("Saved “%s”.") % user)
        return redirect("depots:members", depot.pk)
    typed = request.POST.get("username", "").replace("\0", "").strip()
    if account and depot.former_members.filter(user__username__iexact=typed).exists():
        account.add_error("username", _("This user was removed. Bring them back on the Users tab."))
    back_url = reverse("depots:members", args=[depot.pk])
    context = {"title": _("Add a user"), "form": role, "account": account, "back_url": back_url}
    return render(request, "depots/new_member.html", context)


@depot_view(Role.ADMIN)
def edit_member(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    member = get_object_or_404(Membership, depot=depot, pk=pk)
    back_url = reverse("depots:members", args=[depot.pk])
    posted = {request.POST.get("action", "save"): request.POST or None}
    initial = model_to_dict(member)
    form = RoleForm(posted.get("save"), depot=depot, initial=initial)
    password = SetPasswordForm(member.user, posted.get("password"))

    if form.is_valid():
        with refusals_shown_on(form):
            people.grant_role(request.access, member.user, **form.cleaned_data)
            messages.success(request, _("Saved “%s”.") % member)
            return redirect(back_url)
    elif password.is_valid():
        with refusals_as_messages(request):
            new = password.cleaned_data["new_password1"]
            people.set_member_password(request.access, member, new)
            messages.success(request, _("The new password is set."))
        return redirect(back_url)
    elif "remove" in posted:
        with refusals_as_messages(request):
            people.revoke_role(request.access, member)
            messages.success(request, _("“%s” no longer has a role here.") % member)
        return redirect(back_url)
    context = {
        "title": str(member),
        "form": form,
        "password": password if people.may_manage_account(request.user, member.user) else None,
        "back_url": back_url,
    }
    return render(request, "depots/member.html", context)


def account(request: DepotRequest) -> HttpResponse:
    posted = {request.POST.get("action", "save"): request.POST or None}
    form = AccountForm(posted.get("save"), instance=request.user)
    password = PasswordChangeForm(request.user, posted.get("password"))
    password.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved “%s”.") % request.user)
        return redirect("account")
    if password.is_valid():
        people.set_password(request.user, request.user, password.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, _("The new password is set."))
        return redirect("account")
    context = {"title": _("My account"), "form": form, "password": password, "back_url": "/"}
    return render(request, "depots/member.html", context | {"own": True})
