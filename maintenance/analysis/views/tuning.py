from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.cache import until_records_change
from depots.toolkit.listing import render_lists
from maintenance.analysis import profiles
from maintenance.analysis.forms import FactorsForm
from maintenance.analysis.models import Profile
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import Factors, label
from maintenance.analysis.tables import ProfileTable
from maintenance.analysis.tree_picture import draw_repair_tree
from maintenance.analysis.trees import ROOT, RepairTree
from maintenance.analysis.views.tree import root_advice

PATHS_IN_PREVIEW = 5


@depot_view(Role.ADMIN)
def tuning(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    """Starts from the active profile, or from `?version=`; the URL may propose single values."""
    saved = Profile.objects.filter(depot=depot)
    version = request.GET.get("version", "")
    if version == "defaults":
        start = Factors()
    elif version.isdecimal():
        start = profiles.factors_of(get_object_or_404(saved, version=version[:9]))
    else:
        start = profiles.active_factors(depot)
    form = FactorsForm(request.POST or FactorsForm.data_for(start) | request.GET.dict())
    if request.POST and "preview" not in request.POST and form.is_valid():
        note = form.cleaned_data["note"]
        profile = profiles.save_profile(request.access, form.factors(), note)
        messages.success(request, _("Version %d is saved and active.") % profile.version)
        return redirect("analysis:tuning", depot.pk)
    table = ProfileTable(
        saved.select_related("author"),
        empty_text=_("Nothing is saved yet, so the paper's factors apply."),
    )
    context = _preview(depot, form)
    return render_lists(
        request, "analysis/tuning.html", {"title": _("Tuning α and β"), "table": table, **context}
    )


@depot_view(Role.ADMIN)
def preview(request: DepotRequest, depot: Depot) -> HttpResponse:
    return render(request, "analysis/preview.html", _preview(depot, FactorsForm(request.GET)))


@depot_view(Role.ADMIN)
def plain_preview(request: DepotRequest, depot: Depot) -> HttpResponse:
    """Apart from the live preview, since counting by repair content is slow and α leaves it be."""
    form = FactorsForm(request.GET)
    plain = (form.factors() if form.is_valid() else profiles.active_factors(depot)).plain()
    side = until_records_change(
        depot,
        ("plain tree", repr(plain), get_language()),
        lambda: _side(RepairTree(PathReport(depot, {}, plain))),
    )
    return render(request, "analysis/preview_side.html", {"side": side, "plain": True})


@depot_view(Role.ADMIN)
@require_POST
def activate(request: DepotRequest, depot: Depot, version: int) -> HttpResponse:
    profiles.activate_profile(
        request.access, get_object_or_404(Profile, depot=depot, version=version)
    )
    messages.success(request, _("Version %d is active.") % version)
    return redirect("analysis:tuning", depot.pk)


def _preview(depot: Depot, form: FactorsForm) -> dict[str, Any]:
    if not form.is_valid():
        return {"form": form}
    factors, active = form.factors(), profiles.active_factors(depot)
    proposed = RepairTree(PathReport(depot, {}, factors))
    changes = []
    if factors != active:
        changes = _changes(RepairTree(PathReport(depot, {}, active)), proposed)
    return {
        "form": form,
        "report": proposed.report,
        "side": _side(proposed),
        "changes": changes,
        **root_advice(proposed),
    }


def _side(tree: RepairTree) -> dict[str, Any]:
    return {
        "records": tree.report.counts.records,
        "gains": [
            {
                "label": str(label(each.attribute)),
                "values": tree.value_count(each.attribute),
                "break_even": None
                if (a := tree.break_even(each.attribute)) is None
                else f"{a:.3g}",
                **each._asdict(),
            }
            for each in tree.candidates(ROOT)
        ],
        "diagram": draw_repair_tree(tree, PATHS_IN_PREVIEW, deepest=2),
    }


def _changes(before: RepairTree, after: RepairTree) -> list[tuple[str, Any, Any]]:
    def facts(tree: RepairTree) -> dict[str, Any]:
        root = tree.split(ROOT)
        return {
            _("Root"): str(label(root)) if root else "—",
            _("Steps of a path"): ", ".join(str(label(name)) for name in tree.attributes) or "—",
            _("Rules"): tree.report.rule_count,
            _("Frequent paths"): tree.report.frequent_count,
            _("Nodes"): len(tree.tree),
        }

    old, new = facts(before), facts(after)
    return [(name, old[name], new[name]) for name in old if old[name] != new[name]]
