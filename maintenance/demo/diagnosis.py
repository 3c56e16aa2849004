"""A simulated table of oil analyses, a model trained on it, and a batch of new samples."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation
from django.utils.translation import gettext as _

from depots.access import Access
from depots.models import Component
from depots.toolkit.spreadsheets import Sheet, csv_chunks
from maintenance.demo.oil_samples import example_table
from maintenance.diagnosis import services
from maintenance.diagnosis.columns import likely_target
from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.study import Plan
from maintenance.imports.services import import_file
from maintenance.imports.uploads import store_upload

NEW_ROWS = 24


def load_demo(access: Access, language: str) -> SavedModel:
    depot = access.depot
    with translation.override(language):
        sheet = example_table(depot)
        file = SimpleUploadedFile(f"{sheet.title}.csv", b"".join(csv_chunks(sheet)))
        upload = store_upload(access, file, services.TRAINING)
        services.survey_upload(upload, services.table_of(upload))
        guesses = services.guesses_of(upload)
        model = services.train_upload(
            access,
            upload,
            Plan(likely_target(guesses), [guess.kind for guess in guesses]),
            name=_("Engine oil analysis"),
            component=Component.objects.find(depot, _("Diesel engine")),
            simulated=True,
        )
        title, header, rows = example_table(depot, NEW_ROWS, seed=2)
        cases = b"".join(csv_chunks(Sheet(title, header[:-1], (row[:-1] for row in rows))))
        name = _("New samples (simulated).csv")
        import_file(access, cases, kind="cases", file_name=name, subject=model.pk)
    return model
