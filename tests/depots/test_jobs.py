import datetime as dt
import threading

from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from depots.errors import Refusal
from depots.models import Job
from depots.toolkit.jobs import start_job


def started(rf, user, depot, work):
    request = rf.post("/")
    request.user, request.depot = user, depot
    return start_job(request, "Working", work, "/").url


def test_a_page_shows_progress_and_then_the_result(page_of, rf, staff, depot):
    seen = threading.Event()

    def work(progress):
        progress(0.4, "Reading")
        seen.wait(30)
        return reverse("records:list", args=[depot.pk])

    page = page_of(staff)
    page.goto(started(rf, staff, depot, work))
    expect(page.get_by_text("40% Reading")).to_be_visible()
    seen.set()
    expect(page.get_by_role("heading", name="Records")).to_be_visible()


def test_a_refusal_is_shown_to_its_owner_only(rf, staff, admin, depot, client_of):
    def work(progress):
        raise Refusal("Line 3 has no date")

    url = started(rf, staff, depot, work)
    assert "Line 3 has no date" in client_of(staff).get(url).text
    assert client_of(admin).get(url).status_code == 404


def test_a_job_whose_server_died_says_so(staff, depot, client_of):
    job = Job.objects.create(
        depot=depot, user=staff, heard_at=timezone.now() - dt.timedelta(hours=1)
    )
    assert (
        "server stopped"
        in client_of(staff).get(reverse("depots:job", args=[depot.pk, job.pk])).text
    )
