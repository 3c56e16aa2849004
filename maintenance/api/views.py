"""The page on which people make and revoke their tokens."""

import django_tables2 as tables
from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.columns import MomentColumn
from depots.toolkit.listing import Table, render_lists
from maintenance.api.models import Token
from maintenance.api.tokens import issue_token, revocable_tokens, revoke_token


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "may_write"]


class TokenTable(Table):
    name = tables.Column()
    user = tables.Column()
    may_write = tables.Column()
    created_at = MomentColumn()
    revoke = tables.TemplateColumn(
        template_name="api/revoke.html",
        verbose_name=_("Action"),
        orderable=False,
        exclude_from_export=True,
        attrs={"cell": {"class": "d-print-none"}},
    )

    class Meta:
        order_by = "-created_at"
        empty_text = _("No program has access yet.")

    def render_may_write(self, value: bool) -> str:
        return str(_("Yes") if value else _("No"))


@depot_view(Role.STAFF)
@never_cache
def tokens(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        # The session carries it to the next page, which shows it once.
        request.session["new_token"] = issue_token(request.access, **form.cleaned_data)
        return redirect("tokens:list", depot.pk)
    table = TokenTable(revocable_tokens(request.access).select_related("user"))
    context = {"form": form, "secret": request.session.pop("new_token", "")}
    return render_lists(
        request, "api/tokens.html", {"title": _("API tokens"), "table": table, **context}
    )


@depot_view(Role.STAFF)
@require_POST
def revoke(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    revoke_token(request.access, get_object_or_404(revocable_tokens(request.access), pk=pk))
    return redirect("tokens:list", depot.pk)
