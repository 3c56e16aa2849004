from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from maintenance.analysis.diagram import svg_download
from maintenance.analysis.profiles import ATTRIBUTES, label
from maintenance.analysis.tree_picture import draw_repair_tree, node_title
from maintenance.analysis.trees import RepairTree
from maintenance.analysis.views.paths import report_context
from maintenance.mining.entropy import entropy
from maintenance.records.selection import records_url


@depot_view(Role.STAFF)
def tree(request: DepotRequest, depot: Depot) -> HttpResponse:
    context = report_context(request, _("Repair tree"))
    report = context["report"]
    if report and report.counts.records:
        grown = RepairTree(report)
        node = grown.find(request.GET.get("node", ""))
        diagram = draw_repair_tree(grown, query=request.GET, selected=node)
        if request.GET.get("export") == "svg":
            return svg_download(diagram)
        context |= {"diagram": diagram, "node": _node_facts(grown, node), **root_advice(grown)}
    return render(request, "analysis/tree.html", context)


def root_advice(tree: RepairTree) -> dict[str, Any]:
    if tree.usurper is None:
        return {}
    alphas = tree.alphas_for_team_root() or {}
    return {
        "usurper": {"label": label(tree.usurper), "values": tree.value_count(tree.usurper)},
        "proposal": [(label(name), f"{alpha:g}") for name, alpha in alphas.items()],
        "proposal_query": urlencode({f"alpha_{name}": alpha for name, alpha in alphas.items()}),
    }


def _node_facts(tree: RepairTree, node: int) -> dict[str, Any]:
    report, steps = tree.report, tree.steps(node)
    selection = {**report.selection, **{step.attribute: step.id for step in steps}}
    return {
        "title": node_title(tree, node),
        "steps": [(label(step.attribute), step.name) for step in steps],
        "records": tree.records[node],
        "faults": tree.faults[node],
        "rate": tree.faults[node] / tree.records[node],
        "entropy": float(entropy(tree.tree.counts[node])),
        "frequent": tree.frequent[node],
        "candidates": [(label(each.attribute), each) for each in tree.candidates(node)],
        "excluded": [label(name) for name in ATTRIBUTES if name not in tree.attributes],
        "records_url": records_url(report.depot, selection),
    }
