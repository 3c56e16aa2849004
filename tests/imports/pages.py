from django.core.files.uploadedfile import SimpleUploadedFile

from depots.access import access_to
from depots.models import Role
from maintenance.imports.choices import Choices
from maintenance.imports.preview import check_upload
from maintenance.imports.services import import_columns
from maintenance.imports.uploads import store_upload

LOG = b"""date,locomotive,fault,component,<i>x</i>
2026-09-01,DF4B-1001,yes,<i>x</i> pump,
2026-08-30,DF4B-1001,no,<i>x</i> pump,
<i>x</i>,DF4B-1001,<i>x</i>,,
"""


def pages(depot, user):
    access = access_to(depot.pk, user)
    columns = {"date": ["2026-08-30"], "locomotive": ["DF4B-1001"], "fault": [False]}
    batch = import_columns(access, "<i>x</i>", columns)
    upload = store_upload(access, SimpleUploadedFile("<i>x.csv", LOG), "records")
    check_upload(access, upload, Choices())
    return [
        ("imports:list", [], Role.STAFF, "GET"),
        ("imports:template", ["records"], Role.STAFF, "GET"),
        ("imports:preview", [upload.pk], Role.DISPATCHER, "GET"),
        ("imports:bad_rows", [upload.pk], Role.DISPATCHER, "GET"),
        ("imports:batch", [batch.pk], Role.DISPATCHER, "GET"),
        ("imports:undo", [batch.pk], Role.DISPATCHER, "GET"),
    ]
