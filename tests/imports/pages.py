from django.core.files.uploadedfile import SimpleUploadedFile

from depots.access import access_to
from depots.models import Role
from depots.toolkit.jobs import no_progress
from maintenance.imports.preview import check_upload
from maintenance.imports.services import import_columns
from maintenance.imports.uploads import store_upload
from maintenance.imports.views import PURPOSE

LOG = b"""date,locomotive,fault,component,<i>x</i>
2026-09-01,DF4B-1001,yes,<i>x</i> pump,
<i>x</i>,DF4B-1001,yes,,
"""


def pages(depot, user):
    columns = {"date": ["2026-08-30"], "locomotive": ["DF4B-1001"], "fault": [False]}
    batch = import_columns(access_to(depot.pk, user), "<i>x</i>", columns)
    upload = store_upload(access_to(depot.pk, user), SimpleUploadedFile("<i>x.csv", LOG), PURPOSE)
    check_upload(upload, None, no_progress)
    return [
        ("imports:list", [], Role.DISPATCHER, "GET"),
        ("imports:template", [], Role.DISPATCHER, "GET"),
        ("imports:preview", [upload.pk], Role.DISPATCHER, "GET"),
        ("imports:bad_rows", [upload.pk], Role.DISPATCHER, "GET"),
        ("imports:batch", [batch.pk], Role.DISPATCHER, "GET"),
        ("imports:undo", [batch.pk], Role.DISPATCHER, "GET"),
    ]
