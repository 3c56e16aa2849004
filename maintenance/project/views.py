"""Pages for whoever runs the installation: its health, and its backup."""

import io
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import FileResponse, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from depots.access import DepotRequest, superuser_view
from depots.audit import audit
from depots.errors import Refusal
from depots.models import Depot
from maintenance.project.backups.saving import write_backup

logger = logging.getLogger("roundhouse.health")

LEAST_FREE_BYTES = 50 * 2**20


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Open to all, so it names what is wrong and leaves the details to the log."""
    problems = []
    try:
        Depot.objects.exists()
    except DatabaseError as cause:
        logger.error("The database does not answer: %s", cause)
        problems.append("database")
    if connection.vendor == "sqlite" and _free_bytes() < LEAST_FREE_BYTES:
        problems.append("disk")
    answer = {"status": "failing" if problems else "ok", "problems": problems}
    return JsonResponse(answer, status=503 if problems else 200)


def _free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


class _PassingBackup(io.FileIO):
    """A fresh backup that is removed once closed. Windows cannot remove it any sooner."""

    def __init__(self) -> None:
        self.folder = TemporaryDirectory(dir=settings.DATA_DIR)
        write_backup(file := Path(self.folder.name, "backup"))
        super().__init__(file)

    def close(self) -> None:
        super().close()
        self.folder.cleanup()


@superuser_view
@never_cache
@require_POST
def download_backup(request: DepotRequest) -> HttpResponseBase:
    name = f"roundhouse-{timezone.localtime():%Y-%m-%d-%H%M}.sqlite3"
    try:
        file = _PassingBackup()
        audit(None, request.user, gettext_noop("Downloaded a backup"), name)
    except (Refusal, OSError, DatabaseError) as cause:
        messages.error(request, str(cause))
        return redirect("installation")
    return FileResponse(file, as_attachment=True, filename=name)


urlpatterns = [
    path("health/", health, name="health"),
    path("installation/backup/", download_backup, name="backup"),
]
