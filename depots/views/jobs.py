from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRedirect

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Job, Role
from depots.toolkit.jobs import latest_state


@depot_view(Role.STAFF)
def job_progress(request: DepotRequest, depot: Depot, job_id: UUID) -> HttpResponse:
    job = latest_state(get_object_or_404(Job, pk=job_id, depot=depot, user=request.user))
    if job.result_url:
        return (HttpResponseClientRedirect if request.htmx else redirect)(job.result_url)
    return render(request, "toolkit/job.html", {"job": job, "title": job.title})
