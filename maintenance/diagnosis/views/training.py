"""Making and deleting models."""

from pathlib import PurePath
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Role
from depots.toolkit.jobs import Progress, start_job
from maintenance.diagnosis import services
from maintenance.diagnosis.forms import TrainingForm
from maintenance.diagnosis.models import SavedModel
from maintenance.imports.forms import FileForm
from maintenance.imports.uploads import find_upload
from maintenance.imports.views import start_import


@depot_view(Role.DISPATCHER)
def new(request: DepotRequest, depot: Depot) -> HttpResponse:
    form = FileForm(request.POST or None, request.FILES or None)
    if "records" not in request.POST:
        if form.is_valid():
            return start_import(request, form.cleaned_data["file"], services.TRAINING)
        return render(request, "diagnosis/new.html", {"title": _("Train a model"), "form": form})
    upload = services.start_from_records(request.access)

    def work(progress: Progress) -> str:
        services.survey_upload(upload, services.table_of(upload), progress)
        return reverse("diagnosis:columns", args=[depot.pk, upload.pk])

    return start_job(request, _("Reading the table"), work, request.path)


@depot_view(Role.DISPATCHER)
def columns(request: DepotRequest, depot: Depot, upload_id: UUID) -> HttpResponse:
    upload = find_upload(request, upload_id)
    if "guesses" not in upload.state:
        raise Http404
    form = TrainingForm(
        request.POST or None,
        depot=depot,
        guesses=services.guesses_of(upload),
        initial={"name": PurePath(upload.name).stem, **upload.state.get("settings", {})},
    )
    if not form.is_valid():
        context = {"title": _("Confirm the columns"), "form": form, "upload": upload}
        return render(request, "diagnosis/columns.html", context)
    # Whoever comes back, after a refusal or to try other settings, finds the form as they left it.
    upload.state["settings"] = {name: form[name].data for name in form.fields}
    upload.save(update_fields=["state"])

    def work(progress: Progress) -> str:
        details = {key: form.cleaned_data[key] for key in ("name", "component")}
        return services.train_upload(
            request.access, upload, form.plan(), progress, **details
        ).get_absolute_url()

    return start_job(request, _("Training the model"), work, request.path)


@depot_view(Role.DISPATCHER)
@require_POST
def delete(request: DepotRequest, depot: Depot, pk: int) -> HttpResponse:
    model = get_object_or_404(SavedModel, depot=depot, pk=pk)
    services.delete_model(request.access, model)
    messages.success(request, _("The model has been deleted."))
    return redirect("diagnosis:list", depot.pk)
