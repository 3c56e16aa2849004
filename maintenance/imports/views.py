from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.jobs import Progress, start_job
from depots.toolkit.listing import render_lists, requested_format
from depots.toolkit.spreadsheets import download
from maintenance.tabular import ENCODINGS, limits

from . import preview
from .fields import FIELDS, label
from .forms import DATE_ORDERS, ChoicesForm, DecisionsForm, UploadForm
from .models import COUNTS, Batch, Upload
from .rows import Choices
from .services import Decisions
from .tables import BatchTable, records_url
from .template import template_workbook
from .undo import undo_batch
from .uploads import find_upload, store_upload

PURPOSE = "records"


@depot_view(Role.DISPATCHER)
def import_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        upload = store_upload(request.access, form.cleaned_data["file"], PURPOSE)
        return _start_check(request, upload, None)
    table = BatchTable(Batch.objects.filter(depot=depot).select_related("user"))
    context = {"form": form, "megabytes": limits.FILE_BYTES // limits.MEGABYTE, "rows": limits.ROWS}
    return render_lists(
        request, "imports/list.html", {"title": _("Imports"), "table": table, **context}
    )


@depot_view(Role.DISPATCHER)
def template(request: DepotRequest, depot: Depot) -> FileResponse:
    name = _("Repair records template")
    return FileResponse(template_workbook(), as_attachment=True, filename=f"{name}.xlsx")


@depot_view(Role.DISPATCHER)
def upload_preview(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponse:
    upload = find_upload(request, upload_id, PURPOSE)
    state = upload.state
    if "batch" in state:
        return redirect("imports:batch", depot.pk, state["batch"])
    if not state:
        return redirect("imports:list", depot.pk)
    check, accepting = state.get("check"), "accept" in request.POST
    form = ChoicesForm(request.POST or None, state)
    decisions = check and DecisionsForm(request.POST if accepting else None, check)
    if form.is_valid():
        if accepting and form.has_changed():
            messages.info(request, _("You changed how the file is read, so it is checked again."))
        if not accepting or not decisions or form.has_changed():
            return _start_check(request, upload, form.choices())
        if decisions.is_valid():
            return _start_accept(request, upload, decisions.decisions())
    context = {
        "title": upload.name,
        "upload": upload,
        "form": form,
        "decisions": decisions,
        "encoding": ENCODINGS.get((state["file"] or {}).get("encoding", "")),
        "date_order": check and DATE_ORDERS.get(check["date_order"]),
    }
    return render(request, "imports/preview.html", state | context)


@depot_view(Role.DISPATCHER)
def bad_rows(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponseBase:
    upload = find_upload(request, upload_id, PURPOSE)
    try:
        return download(requested_format(request) or "xlsx", preview.bad_rows_of(upload))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("imports:preview", depot.pk, upload.pk)


@depot_view(Role.DISPATCHER)
def batch_detail(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, depot=depot, pk=pk)
    uploads = Upload.objects.filter(depot=depot, user=request.user, purpose=PURPOSE)
    mapping = batch.layout["mapping"]
    mapped = [name for name in FIELDS if mapping.get(name)]
    self_evident = all(mapping[name] == name for name in mapped)
    context = {
        "title": batch.file_name,
        "batch": batch,
        "records_url": records_url(batch),
        "counts": [(text, getattr(batch, name)) for name, text in COUNTS.items()],
        "columns": [] if self_evident else [(label(name), mapping[name]) for name in mapped],
        "upload": batch.skipped and uploads.filter(state__batch=batch.pk).first(),
    }
    return render(request, "imports/batch.html", context)


@depot_view(Role.DISPATCHER)
def undo(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, depot=depot, pk=pk)
    title = _("Undo the import of %(file)s") % {"file": batch.file_name}
    batch_url = reverse("imports:batch", args=[depot.pk, pk])
    if batch.undone_at:
        return redirect(batch_url)

    def work(progress: Progress) -> str:
        progress(0.1, _("Removing the records"))
        undo_batch(request.access, batch)
        return batch_url

    if request.method == "POST":
        return start_job(request, title, work, batch_url)
    later = Batch.objects.filter(depot=depot, pk__gt=pk, undone_at=None, already_stored__gt=0)
    context = {
        "title": title,
        "batch": batch,
        "edited": batch.records().filter(edition__gt=0).count(),
        "later": later[:10],
    }
    return render(request, "imports/undo.html", context)


def _preview_url(upload: Upload) -> str:
    return reverse("imports:preview", args=[upload.depot_id, upload.pk])


def _start_check(request: DepotRequest, upload: Upload, choices: Choices | None) -> HttpResponse:
    def work(progress: Progress) -> str:
        preview.check_upload(upload, choices, progress)
        return _preview_url(upload)

    title = _("Checking %(file)s") % {"file": upload.name}
    return start_job(request, title, work, _preview_url(upload))


def _start_accept(request: DepotRequest, upload: Upload, decisions: Decisions) -> HttpResponse:
    def work(progress: Progress) -> str:
        if batch := preview.accept_upload(request.access, upload, decisions, progress):
            return reverse("imports:batch", args=[batch.depot_id, batch.pk])
        return _preview_url(upload)

    title = _("Importing %(file)s") % {"file": upload.name}
    return start_job(request, title, work, _preview_url(upload))
