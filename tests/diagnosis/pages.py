from django.core.files.uploadedfile import SimpleUploadedFile

from depots.access import access_to
from depots.models import Role
from maintenance.diagnosis import services
from maintenance.diagnosis.models import Run
from maintenance.diagnosis.study import Plan
from maintenance.imports.services import import_file
from maintenance.imports.uploads import store_upload

MARKUP = "<i>x</i>"


def diagnose_file(access, model, name, data):
    batch = import_file(access, data, kind="cases", file_name=name, subject=model.pk)
    return Run.objects.get(pk=batch.subject)


def pages(depot, user):
    rows = [f"{MARKUP}{n % 2},{n},{MARKUP}{n % 2}" for n in range(8)]
    data = "\n".join([f"{MARKUP},iron,class", *rows, f"{MARKUP}0,0,{MARKUP}1"]).encode()
    upload = store_upload(
        access_to(depot.pk, user), SimpleUploadedFile("x.csv", data), services.TRAINING
    )
    services.survey_upload(upload, services.table_of(upload))
    model = services.train_upload(
        access_to(depot.pk, user), upload, Plan(2, ["category", "number", "category"]), name=MARKUP
    )
    run = diagnose_file(access_to(depot.pk, user), model, MARKUP, data)
    of_a_model = ("rules", "steps", "accuracy", "model_file", "case", "files")
    return [
        ("diagnosis:list", [], Role.STAFF, "GET"),
        ("diagnosis:new", [], Role.DISPATCHER, "GET"),
        ("diagnosis:columns", [upload.pk], Role.DISPATCHER, "GET"),
        *((f"diagnosis:{name}", [model.pk], Role.STAFF, "GET") for name in of_a_model),
        ("diagnosis:run", [run.pk], Role.STAFF, "GET"),
        ("diagnosis:delete", [model.pk], Role.DISPATCHER, "POST"),
    ]
