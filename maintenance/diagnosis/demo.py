"""A simulated table of oil analyses, a model trained on it, and a batch of new samples."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation
from django.utils.translation import gettext as _

from depots.models import Component, Depot, Locomotive, User
from depots.spreadsheets import Sheet, csv_chunks
from maintenance.diagnosis import services
from maintenance.diagnosis.columns import likely_target
from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.oil_samples import simulated_samples
from maintenance.diagnosis.study import Plan
from maintenance.imports.uploads import store_upload

TRAINING_ROWS = 900
NEW_ROWS = 24


def example_table(depot: Depot, rows: int = TRAINING_ROWS, seed: int = 1) -> Sheet:
    fleet = list(Locomotive.objects.active(depot).values_list("name", flat=True)[:100])
    fleet = fleet or [f"DF4B-{number}" for number in range(1001, 1041)]
    return simulated_samples(fleet, depot.today(), rows, seed)


def load_demo(depot: Depot, user: User, language: str) -> SavedModel:
    with translation.override(language):
        sheet = example_table(depot)
        file = SimpleUploadedFile(f"{sheet.title}.csv", b"".join(csv_chunks(sheet)))
        upload = store_upload(depot, user, file, services.PURPOSE)
        services.survey_upload(upload)
        guesses = services.guesses_of(upload)
        model = services.train_upload(
            upload,
            Plan(likely_target(guesses), [guess.kind for guess in guesses]),
            name=_("Engine oil analysis"),
            component=Component.objects.find(depot, _("Diesel engine")),
            simulated=True,
        )
        title, header, rows = example_table(depot, NEW_ROWS, seed=2)
        cases = b"".join(csv_chunks(Sheet(title, header[:-1], (row[:-1] for row in rows))))
        services.diagnose_file(model, user, _("New samples (simulated).csv"), cases)
    return model
