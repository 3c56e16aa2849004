"""The lists of the admin's pages."""

from typing import Any

import django_tables2 as tables
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.audit_search import NO_USER
from depots.models import Depot, Locomotive, LocomotiveModel, Named, Subgroup
from depots.toolkit.columns import ActionColumn, MomentColumn, NumberColumn
from depots.toolkit.listing import Table


class NameTable(Table):
    name = tables.Column(
        order_by="key",
        linkify=lambda record: reverse(
            "depots:name", args=[record.depot_id, record._meta.model_name, record.pk]
        ),
    )
    is_active = tables.Column(_("Status"))

    class Meta:
        empty_text = _("None yet. Add one here, or import records, which adds the names in them.")

    def render_is_active(self, value: bool) -> str:
        return gettext("Active") if value else gettext("Inactive")


def name_table(model: type[Named], names: Any) -> NameTable:
    extra: dict[str, tables.Column] = {}
    if model is Subgroup:
        names, extra = names.select_related("team"), {"team": tables.Column(order_by="team__key")}
    elif model is LocomotiveModel:
        extra = {"usual_daily_km": NumberColumn()}
    elif model is Locomotive:
        names = names.select_related("model")
        extra = {
            "model": tables.Column(order_by="model__key"),
            "condition": tables.Column(),
            "route": tables.Column(),
        }
    return NameTable(names, extra_columns=extra.items(), sequence=("name", "...", "is_active"))


class MemberTable(Table):
    username = tables.Column(
        _("Username"),
        accessor="user__username",
        linkify=lambda record: reverse("depots:member", args=[record.depot_id, record.pk]),
    )
    name = tables.Column(accessor="user__name")
    role = tables.Column()
    team = tables.Column()
    foreman_of = tables.Column()
    is_inspector = tables.Column()
    last_login = MomentColumn(verbose_name=_("Last signed in"), accessor="user__last_login")

    class Meta:
        order_by = "username"
        empty_text = _("Nobody has a role here yet. Add the dispatchers and the depot staff.")

    def render_is_inspector(self, value: bool) -> str:
        return gettext("Yes") if value else ""


class FormerMemberTable(Table):
    title = _("Removed users")
    username = tables.Column(_("Username"), accessor="user__username")
    name = tables.Column(accessor="user__name")
    role = tables.Column()
    team = tables.Column()
    foreman_of = tables.Column()
    is_inspector = tables.Column()
    removed_at = MomentColumn()
    back = tables.TemplateColumn(
        template_name="depots/bring_back.html",
        verbose_name=_("Action"),
        **ActionColumn.usual_options,
    )

    class Meta:
        order_by = "-removed_at"
        prefix = "removed-"

    render_is_inspector = MemberTable.render_is_inspector


class AuditTable(Table):
    at = MomentColumn(_("When"), order_by="pk")
    user = tables.Column(_("Who"), empty_values=(), order_by="user__username")
    action = tables.Column(_("Action"))
    subject = tables.Column(_("Subject"))
    changes = tables.Column(_("What changed"), accessor="what_changed", orderable=False)

    class Meta:
        order_by = "-at"

    def render_user(self, value: Any) -> str:
        return str(value or gettext(NO_USER))

    def render_action(self, value: str) -> str:
        return gettext(value)

    def render_changes(self, value: str) -> str:
        return render_to_string("depots/audit_changes.html", {"value": value})

    def value_changes(self, value: str) -> str:
        return value


class DepotTable(Table):
    name = tables.Column(linkify=lambda record: reverse("depots:settings", args=[record.pk]))
    time_zone = tables.Column()

    class Meta:
        model = Depot
        fields = ["name", "time_zone"]
