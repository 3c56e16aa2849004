"""Diagnosing a typed case or a file of cases."""

from django.db.models import Case, Count, Q, When
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Locomotive, Role
from depots.toolkit.listing import render_lists
from maintenance.diagnosis import wording
from maintenance.diagnosis.cases import answer_case
from maintenance.diagnosis.forms import CaseForm
from maintenance.diagnosis.models import Finding, Run
from maintenance.diagnosis.tables import FindingTable, RunTable
from maintenance.diagnosis.views.reading import class_shares, model_context
from maintenance.diagnosis.work_orders import order_url
from maintenance.imports.forms import FileForm
from maintenance.imports.views import start_import


@depot_view(Role.STAFF)
def case(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    context = model_context(request, pk)
    model, typed = context["model"], request.GET.copy()
    # A file's finding names its locomotive in words.
    if known := Locomotive.objects.find(depot, typed.get("named", "")):
        typed["locomotive"] = str(known.pk)
    form = CaseForm(
        typed or None,
        depot=depot,
        scales=model.classifier.needed_scales(),
        initial={"locomotive": known},
    )
    if form.is_valid():
        answer = answer_case(model.classifier, form.cells())
        locomotive = str(form.cleaned_data["locomotive"] or typed.get("named", ""))
        context |= {
            "rule": answer.rule,
            "conditions": [wording.condition_text(each) for each in answer.rule.conditions],
            "flags": [wording.flag_text(flag) for flag in answer.flags_to_check()],
            "classes": class_shares(model, answer.rule.node),
            "all_clear": wording.is_all_clear(answer.rule.label),
            "order_url": order_url(model, answer.rule, locomotive, form.cells()),
        }
    return render(request, "diagnosis/case.html", {**context, "form": form})


@depot_view(Role.STAFF)
def files(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    context = model_context(request, pk)
    model = context["model"]
    form = FileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        return start_import(request, form.cleaned_data["file"], "cases", model.pk)
    needed = wording.listed(scale.name for scale in model.classifier.needed_scales())
    table = RunTable(model.runs.select_related("created_by"))
    context |= {"form": form, "needed": needed}
    return render_lists(
        request, "diagnosis/files.html", {"title": model.name, "table": table, **context}
    )


@depot_view(Role.STAFF)
def run(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    done = get_object_or_404(Run, model__depot=depot, pk=pk)
    context = model_context(request, done.model_id)
    findings = Finding.objects.filter(run=done)
    totals = list(
        findings.values("label")
        .annotate(cases=Count("pk"), doubtful=Count("pk", filter=Q(flagged=True)))
        .order_by("-cases", "label")
    )
    all_clear = [total["label"] for total in totals if wording.is_all_clear(total["label"])]
    # An empty list would compile to ORDER BY 0, which PostgreSQL reads as a column number.
    clear_last = [Case(When(label__in=all_clear, then=1), default=0)] if all_clear else []
    findings = findings.order_by(*clear_last, "pk")
    if (label := request.GET.get("label")) in context["model"].classifier.classes:
        findings = findings.filter(label=label)
    if request.GET.get("flagged"):
        findings = findings.filter(flagged=True)
    context |= {"run": done, "totals": totals, "flagged": sum(t["doubtful"] for t in totals)}
    table = FindingTable(context["model"], findings)
    return render_lists(request, "diagnosis/run.html", {"table": table, **context})
