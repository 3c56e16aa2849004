from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.jobs import Progress, start_job
from depots.toolkit.listing import render_lists, requested_format
from depots.toolkit.spreadsheets import download
from maintenance.tabular import DATE_ORDERS, ENCODINGS, limits

from . import preview
from .choices import Choices, Decisions
from .forms import ChoicesForm, DecisionsForm, UploadForm, kinds_for
from .kinds import KINDS
from .models import COUNTS, Batch, Upload
from .tables import BatchTable
from .template import template_workbook
from .undo import undo_batch
from .uploads import find_upload, store_upload


def start_import(
    request: DepotRequest, file: Any, kind: str, subject: int | None = None, **options: Any
) -> HttpResponse:
    """For any page that takes a table: on to its check."""
    request.access.require(KINDS[kind].role)
    upload = store_upload(request.access, file, kind, subject)
    return _start_check(request, upload, Choices(options=options))


@depot_view(Role.STAFF)
def import_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*sent, access=request.access, initial={"kind": request.GET.get("kind")})
    if form.is_valid():
        return start_import(request, form.cleaned_data["file"], form.cleaned_data["kind"])
    context = {
        "title": _("Imports"),
        "form": form,
        "kinds": [
            (kind.name, kind.label, kind.hint, kind.template_url(depot)) for kind in form.kinds
        ],
        "table": BatchTable(_batches(request).select_related("user")),
        "megabytes": limits.FILE_BYTES // limits.MEGABYTE,
        "rows": limits.ROWS,
    }
    return render_lists(request, "imports/list.html", context)


@depot_view(Role.STAFF)
def template(request: DepotRequest, depot: Depot, name: str) -> FileResponse:
    subject = request.GET.get("subject", "")[:18]
    try:
        kind = KINDS[name]
        fields = kind.fields_for(depot, int(subject) if subject.isdecimal() else None)
    except (KeyError, Refusal):
        raise Http404 from None
    file = template_workbook(str(kind.label), fields.values())
    return FileResponse(file, as_attachment=True, filename=_("%s template") % kind.label + ".xlsx")


@depot_view(Role.STAFF)
def upload_preview(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponse:
    upload = find_upload(request, upload_id)
    state, kind = upload.state, KINDS[upload.kind]
    if "batch" in state:
        return redirect("imports:batch", depot.pk, state["batch"])
    if "choices" not in state:
        return redirect("imports:list", depot.pk)
    check, accepting = state.get("check"), "accept" in request.POST
    try:
        form = ChoicesForm(request.POST or None, upload)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("imports:list", depot.pk)
    decisions = check and DecisionsForm(request.POST if accepting else None, check)
    if form.is_valid():
        is_as_shown = not form.has_changed()
        if accepting and not is_as_shown:
            messages.info(request, _("You changed how the file is read, so it is checked again."))
        if not (accepting and decisions and is_as_shown):
            return _start_check(request, upload, form.choices())
        if decisions.is_valid():
            return _start_accept(request, upload, decisions.decisions())
    context = {
        "title": f"{kind.label}: {upload.name}",
        "upload": upload,
        "changes_hint": kind.changes_hint,
        "accept_label": kind.accept_label,
        "form": form,
        "decisions": decisions,
        "encoding": ENCODINGS.get((state["file"] or {}).get("encoding", "")),
        "date_order": check and DATE_ORDERS.get(check["date_order"]),
    }
    return render(request, "imports/preview.html", state | context)


@depot_view(Role.STAFF)
def bad_rows(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponseBase:
    upload = find_upload(request, upload_id)
    try:
        sheet = preview.bad_rows_of(request.access, upload)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(_preview_url(upload))
    return download(requested_format(request) or "xlsx", sheet)


@depot_view(Role.STAFF)
def batch_detail(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    batch = _batch(request, pk)
    kind, mapping = KINDS[batch.kind], batch.layout["mapping"]
    uploads = Upload.objects.filter(depot=depot, user=request.user, state__batch=batch.pk)
    mapped = {name: field for name, field in kind.fields.items() if mapping.get(name)}
    self_evident = all(mapping[name] == name for name in mapped)
    context = {
        "title": batch.file_name,
        "batch": batch,
        "label": kind.label,
        "results_url": kind.results_url(batch),
        "lists_added": kind.lists_what_it_added,
        "counts": [(text, getattr(batch, name)) for name, text in COUNTS.items()],
        "columns": [] if self_evident else [(f.label, mapping[name]) for name, f in mapped.items()],
        "joined": batch.family().exclude(pk=batch.pk),
        "upload": batch.skipped and uploads.exclude(parts=None).order_by("created_at").last(),
    }
    return render(request, "imports/batch.html", context)


@depot_view(Role.STAFF)
def undo(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    batch = _batch(request, pk)
    title, url = (
        _("Undo the import of %(file)s") % {"file": batch.file_name},
        batch.get_absolute_url(),
    )
    if batch.undone_at:
        return redirect(url)
    corrected = KINDS[batch.kind].corrected_since(batch)
    chosen = [
        each.key or 0 for each in corrected if str(each.key) in request.POST.getlist("remove")
    ]

    def work(progress: Progress) -> str:
        progress(0.1, _("Taking the rows back"))
        undo_batch(request.access, batch, chosen)
        return url

    if request.method == "POST":
        return start_job(request, title, work, url)
    # These did not note which stored rows they hold.
    later = Batch.objects.filter(depot=depot, pk__gt=pk, digest="", undone_at=None)
    context = {
        "title": title,
        "batch": batch,
        "corrected": corrected,
        "later": later.filter(already_stored__gt=0)[:10],
    }
    return render(request, "imports/undo.html", context)


def _batches(request: DepotRequest) -> Any:
    kinds = [kind.name for kind in kinds_for(request.access)]
    return Batch.objects.filter(depot=request.depot, kind__in=kinds, joined=None)


def _batch(request: DepotRequest, pk: int) -> Batch:
    batch = get_object_or_404(Batch, depot=request.depot, pk=pk, joined=None)
    request.access.require(KINDS[batch.kind].role)
    return batch


def _preview_url(upload: Upload) -> str:
    return reverse("imports:preview", args=[upload.depot_id, upload.pk])


def _start_check(request: DepotRequest, upload: Upload, choices: Choices) -> HttpResponse:
    def work(progress: Progress) -> str:
        preview.check_upload(request.access, upload, choices, progress)
        return _preview_url(upload)

    title = _("Checking %(file)s") % {"file": upload.name}
    return start_job(request, title, work, _preview_url(upload))


def _start_accept(request: DepotRequest, upload: Upload, decisions: Decisions) -> HttpResponse:
    title = _("Importing %(file)s") % {"file": upload.name}
    work = partial(preview.accept_upload, request.access, upload, decisions)
    return start_job(request, title, work, _preview_url(upload))
