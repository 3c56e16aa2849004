"""Repair rules with their checklists, and the settings behind W."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Grade, Level, LocomotiveModel, Role
from depots.toolkit.fields import refusals_shown_on
from depots.toolkit.listing import render_lists
from maintenance.planning.fleet import rulebook
from maintenance.planning.fleet.forms import ChecklistForms, RuleForm, SettingsForm, StartForm
from maintenance.planning.fleet.models import DueSettings, Rule
from maintenance.planning.fleet.tables import RuleTable


@depot_view(Role.STAFF)
def rule_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    rules = Rule.objects.filter(depot=depot)
    table = RuleTable(
        rules.select_related("model", "level").annotate(
            lines=Count("checklist"), hours=Sum("checklist__hours")
        )
    )
    in_use = Count("locomotives", Q(locomotives__is_active=True, locomotives__merged_into=None))
    bare = LocomotiveModel.objects.active(depot).filter(rules=None).annotate(in_use=in_use)
    context = {"has_examples": rules.filter(is_example=True).exists(), "bare_models": bare}
    return render_lists(
        request,
        "planning/fleet/rules.html",
        {"title": _("Repair rules"), "table": table, **context},
    )


@depot_view(Role.STAFF)
def rule_detail(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    rule = get_object_or_404(Rule, depot=depot, pk=pk)
    checklist = rule.checklist.select_related("component", "team", "subgroup")
    context = {"title": str(rule), "rule": rule, "checklist": checklist}
    return render(request, "planning/fleet/rule_detail.html", context)


@depot_view(Role.ADMIN)
def edit_rule(request: DepotRequest, depot: Depot, pk: int | None = None) -> HttpResponseBase:
    rule = get_object_or_404(Rule, depot=depot, pk=pk) if pk else Rule(depot=depot)
    title = str(rule) if pk else _("New rule")
    data = request.POST or None
    form = RuleForm(data, depot=depot, instance=rule)
    lines = [forms.model_to_dict(item) for item in rule.checklist.all()] if pk else []
    checklist = ChecklistForms(data, initial=lines, form_kwargs={"depot": depot})
    if form.is_valid() and checklist.is_valid():
        with refusals_shown_on(form), depot.writing():
            rule.model = rulebook.obtain_name(depot, LocomotiveModel, form.cleaned_data["model"])
            rule.level = rulebook.obtain_name(depot, Level, form.cleaned_data["level"])
            rulebook.save_rule(request.access, rule, checklist.items())
            messages.success(request, _("Saved."))
            if "more" in request.POST:
                return redirect(
                    reverse("planning:rule_edit", args=[depot.pk, rule.pk]) + "#checklist"
                )
            return redirect("planning:rules", depot.pk)
    context = {"title": title, "form": form, "checklist": checklist, "pk": pk}
    return render(request, "planning/fleet/rule.html", context)


@depot_view(Role.ADMIN)
@require_POST
def remove_rule(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    rulebook.delete_rule(request.access, get_object_or_404(Rule, depot=depot, pk=pk))
    messages.success(request, _("Removed."))
    return redirect("planning:rules", depot.pk)


@depot_view(Role.ADMIN)
def start_rules(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = StartForm(request.POST or None, depot=depot, initial={"model": request.GET.get("model")})
    if form.is_valid():
        with refusals_shown_on(form), depot.writing():
            model = rulebook.obtain_name(depot, LocomotiveModel, form.cleaned_data["model"])
            if (source := form.cleaned_data["source"]) in rulebook.EXAMPLES:
                rulebook.add_examples(request.access, model, source)
            else:
                rulebook.copy_rules(request.access, model, form.sources[source])
            return redirect("planning:rules", depot.pk)
    context = {
        "title": _("Start from examples"),
        "intro": _(
            "The examples are typical figures, not any railway's rules. "
            "Check each against your own before you plan by it."
        ),
        "form": form,
        "submit": _("Add the rules"),
        "back_url": reverse("planning:rules", args=[depot.pk]),
    }
    return render(request, "toolkit/form.html", context)


@depot_view(Role.ADMIN)
def due_settings(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = SettingsForm(request.POST or None, instance=DueSettings.of(depot))
    if form.is_valid():
        with refusals_shown_on(form):
            rulebook.save_settings(request.access, form.instance)
            messages.success(request, _("Saved."))
            return redirect("planning:due", depot.pk)
    context = {"title": _("Due list settings"), "form": form, "grades": Grade.labels}
    return render(request, "planning/fleet/settings.html", context)


@depot_view(Role.ADMIN)
def x_table(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    """A fragment for the tuning page, which takes α from the button that is pressed."""
    rows = [
        (condition, [(route, f"{x:g}") for route, x in zip(Grade.labels, row, strict=True)])
        for condition, row in zip(Grade.labels, DueSettings.of(depot).x_table, strict=True)
    ]
    return render(request, "planning/fleet/x_table.html", {"rows": rows, "grades": Grade.labels})
