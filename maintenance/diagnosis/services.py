"""Every write of the diagnosis pages and the command."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from depots.names import NAME_LENGTH, clean_name
from depots.toolkit.jobs import Progress, no_progress
from maintenance import tabular
from maintenance.diagnosis.cases import answer_table
from maintenance.diagnosis.columns import Guess, survey
from maintenance.diagnosis.models import Finding, Run, SavedModel
from maintenance.diagnosis.record_table import records_table, survey_records
from maintenance.diagnosis.study import Plan, Study, run_study
from maintenance.imports import bulk
from maintenance.imports.models import Upload
from maintenance.imports.preview import note_import, source_of
from maintenance.imports.uploads import store_upload

TRAINING = "training"
MOST_CASES = 100_000


def start_from_records(access: Access) -> Upload:
    """An upload with no file, which keeps the state between the steps as one with a file does."""
    upload = store_upload(access, SimpleUploadedFile(_("Repair records"), b""), TRAINING)
    upload.state["records"] = True
    return upload


def survey_upload(upload: Upload, table: tabular.Table, progress: Progress = no_progress) -> None:
    """Guess what the columns are, for the user to confirm."""
    progress(0.6, _("Reading the columns"))
    guesses = survey_records(table) if upload.state.get("records") else survey(table)
    upload.state |= {"rows": len(table), "notes": table.notes, "guesses": [*map(asdict, guesses)]}
    upload.save(update_fields=["state"])


def guesses_of(upload: Upload) -> Sequence[Guess]:
    return [Guess(**guess) for guess in upload.state["guesses"]]


def train_upload(
    access: Access, upload: Upload, plan: Plan, progress: Progress = no_progress, **details: Any
) -> SavedModel:
    """`details` are those of `save_model`."""
    table = table_of(upload)
    events = bool(upload.state.get("records"))
    study = run_study(table, guesses_of(upload), plan, events=events, progress=progress)
    with access.writing(Role.DISPATCHER):
        model = save_model(access, study, source=upload.name, upload_id=upload.pk, **details)
        if not events:
            note_import(access, upload, subject=model.pk, added=len(table))
    return model


def table_of(upload: Upload) -> tabular.Table:
    return (
        records_table(upload.depot)
        if upload.state.get("records")
        else source_of(upload).good_table()
    )


def save_model(access: Access, study: Study, *, name: str, **details: Any) -> SavedModel:
    name = clean_name(name)
    if not 0 < len(name) <= NAME_LENGTH:
        raise Refusal(_("A model needs a name of 1 to %d characters.") % NAME_LENGTH)
    stored = study.classifier.to_json()
    with access.writing(Role.DISPATCHER):
        model = SavedModel.objects.create(
            depot=access.depot,
            created_by=access.user,
            name=name,
            report=study.report,
            stored=stored,
            **details,
        )
        access.audit(gettext_noop("Trained a diagnosis model"), model)
    return model


def delete_model(access: Access, model: SavedModel) -> None:
    with access.writing(Role.DISPATCHER, model):
        access.audit(gettext_noop("Deleted a diagnosis model"), model)
        model.delete()


def save_run(
    access: Access,
    model: SavedModel,
    file_name: str,
    table: tabular.Table,
    cases: list[str] | None,
    locomotives: list[str] | None,
) -> Run:
    answers = list(answer_table(model.classifier, table))
    flags = [answer.flags_to_check() for answer in answers]
    needed = [scale.name for scale in model.classifier.needed_scales()]
    cells = [table.column(name).texts() for name in needed]
    columns: dict[str, Sequence[Any]] = {
        "line": table.lines.tolist(),
        "case": cases or [""] * len(table),
        "locomotive": locomotives or [""] * len(table),
        "label": [answer.rule.label for answer in answers],
        "node": [answer.rule.node for answer in answers],
        "confidence": [answer.rule.confidence for answer in answers],
        "flagged": list(map(bool, flags)),
        "flags": list(map(json.dumps, flags)),
        "cells": [json.dumps([column[row] for column in cells]) for row in range(len(table))],
    }
    with access.writing(Role.STAFF, model):
        if not SavedModel.objects.filter(pk=model.pk).exists():
            raise Refusal(_("The model has been deleted."))
        run = Run.objects.create(
            model=model,
            file_name=file_name,
            rows=len(table),
            notes=table.notes,
            created_by=access.user,
        )
        bulk.insert(Finding, columns, run=run)
    return run
