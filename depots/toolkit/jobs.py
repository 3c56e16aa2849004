"""Run long work in a thread of the web server, with progress that any server can show."""

import datetime as dt
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from django.db import DatabaseError, connection
from django.http import HttpResponseRedirect
from django.shortcuts import redirect
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from depots.access import DepotRequest
from depots.errors import Refusal
from depots.models import Job

logger = logging.getLogger("roundhouse.jobs")

Progress = Callable[[float, str], None]
Work = Callable[[Progress], str]

HEARTBEAT_SECONDS = 1.0
PRESUMED_DEAD_AFTER = dt.timedelta(seconds=60)
KEPT_FOR = dt.timedelta(days=2)

# SQLite has one writer, so an import's progress cannot be stored while it writes. The server
# that runs a job therefore answers from memory.
_running: dict[UUID, Job] = {}


def no_progress(share_done: float, step: str) -> None:
    """The progress callback for callers that have nobody to tell."""


def start_job(request: DepotRequest, title: str, work: Work, back_url: str) -> HttpResponseRedirect:
    """Send the user to a progress page, then to the URL that `work(progress)` returns.

    A `Refusal` is shown there instead, with a link to `back_url`.
    """
    Job.objects.filter(heard_at__lt=timezone.now() - KEPT_FOR).delete()
    job = Job.objects.create(depot=request.depot, user=request.user, title=title, back_url=back_url)
    language = translation.get_language()
    if connection.in_atomic_block:
        # Another thread could not see what this transaction has written.
        _run(job, work, language)
    else:
        _running[job.pk] = job
        threading.Thread(target=_run_in_thread, args=(job, work, language), daemon=True).start()
    return redirect("depots:job", request.depot.pk, job.pk)


def latest_state(job: Job) -> Job:
    if job.pk in _running:
        return _running[job.pk]
    job.refresh_from_db()
    if not (job.result_url or job.error) and timezone.now() - job.heard_at > PRESUMED_DEAD_AFTER:
        job.error = _("The server stopped before this finished. Please start it again.")
    return job


def _run(job: Job, work: Work, language: str | None) -> None:
    def progress(share_done: float, step: str) -> None:
        job.share_done, job.step = share_done, str(step)

    with translation.override(language), timezone.override(job.depot.zone):
        try:
            job.result_url = work(progress)
        except Refusal as refusal:
            job.error = str(refusal)
        except Exception:
            logger.exception("%r failed", job.title)
            job.error = _("This failed unexpectedly. The server's log has the details.")
    job.save(update_fields=["result_url", "error"])


def _run_in_thread(job: Job, work: Work, language: str | None) -> None:
    finished = threading.Event()
    threading.Thread(target=_report_until, args=(job, finished), daemon=True).start()
    try:
        _run(job, work, language)
        # Not reached when the outcome could not be stored, as on a full disk: memory still has it.
        del _running[job.pk]
    finally:
        finished.set()
        connection.close()


def _report_until(job: Job, finished: threading.Event) -> None:
    while not finished.wait(HEARTBEAT_SECONDS):
        with suppress(DatabaseError):
            Job.objects.filter(pk=job.pk).update(
                share_done=job.share_done, step=job.step, heard_at=timezone.now()
            )
    connection.close()
