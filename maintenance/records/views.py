from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Locomotive, Role
from depots.toolkit.fields import refusals_as_messages, refusals_shown_on
from depots.toolkit.listing import render_lists
from depots.toolkit.submissions import confirmation
from maintenance.records import conflicts, history, services
from maintenance.records.filters import RecordFilter, SelectionForm
from maintenance.records.forms import ChangeForm, CorrectionForm, RecordForm
from maintenance.records.models import Record
from maintenance.records.owners import OWNERS, owner_of
from maintenance.records.selection import query_string
from maintenance.records.suggestions import likely_crew, usual_contents
from maintenance.records.tables import RecordTable

# A stack of tickets is usually for one locomotive on one day.
CARRIED_OVER = ("date", "locomotive", "fault", "form", "level", "work_class")


@depot_view(Role.STAFF)
def record_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = RecordFilter(request.GET, depot=depot)
    table = RecordTable(form.records(), voided=form.cleaned_data["voided"])
    context = {"title": _("Records"), "form": form, "table": table}
    return render_lists(request, "records/list.html", context)


@depot_view(Role.STAFF)
def new_record(request: DepotRequest, depot: Depot) -> HttpResponse:
    initial = {"date": depot.today(), "fault": True} | _carried_over(request, depot)
    form = RecordForm(request.POST or None, depot=depot, initial=initial)
    duplicates: Any = []
    in_hand: list[Any] = []
    confirmed = ""
    if form.is_valid():
        confirmed = confirmation(*map(form.cleaned_data.get, services.DUPLICATES_SHARE))
        # The check and the write share the lock, so two people cannot both be first.
        with refusals_shown_on(form), depot.writing():
            if request.POST.get("confirmed") != confirmed:
                duplicates = list(services.likely_duplicates(depot, form.values())[:5])
                where = [form.cleaned_data[name] for name in ("locomotive", "component")]
                in_hand = [
                    each for owner in OWNERS.values() for each in owner.open_on(depot, *where)
                ]
            record = (
                None
                if duplicates or in_hand
                else services.add_record(request.access, form.values())
            )
        if form.is_valid() and record:
            messages.success(request, _("Saved record %s.") % record)
            if "finish" in request.POST:
                return redirect("records:detail", depot.pk, record.pk)
            kept = {name: value for name in CARRIED_OVER if (value := getattr(record, name))}
            return redirect(f"{request.path}?{query_string(kept | {'fault': record.fault})}")
    context = {
        "form": form,
        "duplicates": duplicates,
        "in_hand": in_hand,
        "confirmed": confirmed,
        "has_fleet": Locomotive.objects.active(depot).exists(),
    }
    return render(request, "records/new.html", context)


def _carried_over(request: DepotRequest, depot: Depot) -> dict[str, Any]:
    data = request.GET.dict()
    if "fault" in data:
        data["fault"] = str(data["fault"] == "1")
    form = RecordForm(data, depot=depot)
    form.is_valid()
    return {name: form.cleaned_data[name] for name in data if name in form.cleaned_data}


@depot_view(Role.STAFF)
def suggest(request: DepotRequest, depot: Depot) -> JsonResponse:
    form = SelectionForm(request.GET, depot=depot)
    chosen = form.selection() if form.is_valid() else {}
    if not (component := chosen.get("component")):
        return JsonResponse({"team": None, "subgroup": None, "contents": []})
    contents = usual_contents(depot, component, request.GET.get("fault") != "False")
    return JsonResponse({**likely_crew(depot, component, chosen.get("team")), "contents": contents})


@depot_view(Role.STAFF)
def record_detail(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    record = get_object_or_404(Record.with_voided, depot=depot, pk=pk)
    context = {
        "record": record,
        "owner": owner_of(record),
        "values": history.readable(record),
        "changes": history.changes(record),
    }
    return render(request, "records/detail.html", context)


@depot_view(Role.STAFF)
def correct(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    record = get_object_or_404(Record.with_voided if request.POST else Record, depot=depot, pk=pk)
    initial = {**record.values(), "edition": record.edition}
    form = CorrectionForm(request.POST or None, depot=depot, initial=initial)
    differences: list[conflicts.Difference] = []
    if form.is_valid():
        record.edition = edition = form.cleaned_data["edition"]
        reason = form.cleaned_data["reason"]
        try:
            saved = services.correct_record(request.access, record, form.values(), reason)
        except services.Conflict:
            record.refresh_from_db()
            values, differences = conflicts.merge(record, edition, form.values())
            initial = values | {"edition": record.edition, "reason": reason}
            form = CorrectionForm(depot=depot, initial=initial)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            if saved.edition == edition:
                messages.info(request, _("Nothing was changed."))
            else:
                messages.success(request, _("Saved record %s.") % saved)
            return redirect("records:detail", depot.pk, pk)
    context = {"form": form, "record": record, "differences": differences}
    return render(request, "records/correct.html", context)


@depot_view(Role.STAFF)
@require_POST
def void_or_reinstate(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    record = get_object_or_404(Record.with_voided, depot=depot, pk=pk)
    form = ChangeForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refusal(" ".join(str(errors[0]) for errors in form.errors.values()))
        record.edition = form.cleaned_data["edition"]
        if "reinstate" in request.POST:
            services.reinstate_record(request.access, record)
        else:
            services.void_record(request.access, record, form.cleaned_data["reason"])
    return redirect("records:detail", depot.pk, pk)
