"""Files kept between the steps of an import."""

import datetime as dt
from typing import Any
from uuid import UUID

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from depots.access import Access, DepotRequest
from depots.errors import Refusal
from maintenance.tabular import limits

from .kinds import KINDS
from .models import Upload, UploadPart

KEPT_FOR = dt.timedelta(days=2)
PART_BYTES = 4 * limits.MEGABYTE


class TableFileField(forms.FileField):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"accept": ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,.htm,.html,.xml"}

    def validate(self, value: Any) -> None:
        super().validate(value)
        try:
            limits.check_file_size(value.size if value else 0)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


def store_upload(
    access: Access, file: UploadedFile, kind: str, subject: int | None = None
) -> Upload:
    size = file.size or 0
    limits.check_file_size(size)
    with transaction.atomic():
        Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
        upload = Upload.objects.create(
            depot=access.depot,
            user=access.person,
            kind=kind,
            subject=subject,
            name=file.name or "",
            size=size,
        )
        for data in file.chunks(PART_BYTES):
            UploadPart.objects.create(upload=upload, data=data)
    return upload


def find_upload(request: DepotRequest, upload_id: UUID) -> Upload:
    """Only whoever uploaded a file may go on with it."""
    upload = get_object_or_404(Upload, pk=upload_id, depot=request.depot)
    request.access.require(KINDS[upload.kind].role)
    if upload.user_id != request.user.pk:
        raise Http404
    return upload


def upload_bytes(upload: Upload) -> bytes:
    data = b"".join(upload.parts.order_by("pk").values_list("data", flat=True))
    if len(data) != upload.size:
        raise Refusal(_("The uploaded file is no longer kept. Upload it again."))
    return data
