"""A saved model's rules, steps and accuracy."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.listing import render_lists, requested_format
from depots.toolkit.spreadsheets import Sheet, download
from maintenance.analysis.diagram import svg_download
from maintenance.diagnosis import wording
from maintenance.diagnosis.columns import Why
from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.tables import ColumnTable, ModelTable, RuleTable
from maintenance.diagnosis.tree_picture import draw_model, node_title
from maintenance.imports.models import Upload
from maintenance.mining.entropy import entropy


def model_context(request: DepotRequest, pk: int) -> dict[str, Any]:
    """What the frame round each of a model's pages shows."""
    model = get_object_or_404(SavedModel, depot=request.depot, pk=pk)
    own_uploads = Upload.objects.filter(user=request.user)
    tabs = {
        "rules": _("Tree and rules"),
        "case": _("Diagnose a case"),
        "files": _("Diagnose a file"),
        "accuracy": _("Accuracy"),
        "steps": _("How it was learnt"),
    }
    page = request.resolver_match.url_name if request.resolver_match else ""
    current = page if page in tabs else "files"
    return {
        "tabs": [
            (reverse(f"diagnosis:{name}", args=[request.depot.pk, pk]), label, name == current)
            for name, label in tabs.items()
        ],
        "title": model.name,
        "model": model,
        "report": model.report,
        "evaluation": model.report["evaluation"],
        "method": wording.METHODS[model.report["method"]],
        "warnings": wording.warnings(model.report),
        "can_train_again": model.upload_id and own_uploads.filter(pk=model.upload_id).exists(),
    }


def class_shares(model: SavedModel, node: int) -> list[tuple[str, int, float]]:
    counts = model.classifier.tree.counts[node].tolist()
    pairs = sorted(zip(model.classifier.classes, counts, strict=True), key=lambda pair: -pair[1])
    return [(name, count, count / sum(counts)) for name, count in pairs if count]


@depot_view(Role.STAFF)
def model_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    table = ModelTable(list(SavedModel.objects.filter(depot=depot).defer("stored")))
    return render_lists(request, "diagnosis/list.html", {"title": _("Diagnosis"), "table": table})


@depot_view(Role.STAFF)
def rules(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    context = model_context(request, pk)
    model = context["model"]
    tree = model.classifier.tree
    asked = request.GET.get("node", "")[:9]
    node = int(asked) if asked.isdecimal() and int(asked) < len(tree) else 0
    diagram = draw_model(model, node, query=request.GET)
    if request.GET.get("export") == "svg":
        return svg_download(diagram)
    rule = model.rule_book.rule(node)
    children = tree.counts[tree.children(node)]
    bits = float(entropy(tree.counts[node]))
    left = float(entropy(children) @ children.sum(axis=1)) / rule.support
    context |= {
        "diagram": diagram,
        "node": {
            "title": node_title(model, node),
            "rule": rule,
            "text": wording.rule_text(rule),
            "classes": class_shares(model, node),
            "entropy": bits,
            "split": model.classifier.scales[tree.split[node]].name if len(children) else "",
            "gain": bits - left,
        },
    }
    return render_lists(
        request, "diagnosis/rules.html", {"title": model.name, "table": RuleTable(model), **context}
    )


@depot_view(Role.STAFF)
def steps(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    context = model_context(request, pk)
    report = context["report"]
    roles = [_("Core"), _("Reduct"), _("Dispensable")]
    rows = []
    for column in report["columns"]:
        rank = (column["name"] not in report["core"]) + (column["name"] not in report["reduct"])
        used = _("Yes") if column["in_rules"] else _("No")
        coding = wording.coding_text(column)
        rows.append({**column, "rank": rank, "role": roles[rank], "coding": coding, "used": used})
    context |= {key: wording.listed(report[key]) for key in ("core", "reduct", "beyond_reduct")}
    context["ignored"] = [
        (column["name"], Why(column["why"]).label if column["why"] else "")
        for column in report["ignored"]
    ]
    table = ColumnTable(rows, order_by=("role", "-reduct_significance"))
    return render_lists(request, "diagnosis/steps.html", {"table": table, **context})


@depot_view(Role.STAFF)
def accuracy(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    context = model_context(request, pk)
    if evaluation := context["evaluation"]:
        context["rivals"] = wording.rivals(evaluation)
        header, matrix = wording.confusion(context["report"])
        context["matrix"] = matrix
        if file_format := requested_format(request):
            rows = [[name, *counts, *shares] for name, counts, *shares in matrix]
            return download(file_format, Sheet(_("Confusion matrix"), header, rows))
    return render(request, "diagnosis/accuracy.html", context)


@depot_view(Role.STAFF)
def model_file(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    model = get_object_or_404(SavedModel, depot=depot, pk=pk)
    return JsonResponse(
        {**model.stored, "name": model.name, "simulated": model.simulated, "report": model.report},
        json_dumps_params={"ensure_ascii": False},
        headers={"Content-Disposition": content_disposition_header(True, f"{model.name}.json")},
    )
