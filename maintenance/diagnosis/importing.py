"""The two tables of diagnosis: one to learn from, and one of cases to put through a model."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.jobs import Progress
from maintenance.diagnosis import services
from maintenance.diagnosis.cases import answer_table
from maintenance.diagnosis.columns import names_a_case
from maintenance.diagnosis.models import Run, SavedModel
from maintenance.diagnosis.work_orders import header_of
from maintenance.imports.bad_rows import require_consent
from maintenance.imports.choices import Decisions
from maintenance.imports.kinds import Field, Kept, Kind
from maintenance.imports.locomotives import LOCOMOTIVE
from maintenance.imports.models import Batch, Upload
from maintenance.imports.report import ROWS_SHOWN, Report
from maintenance.imports.source import Source
from maintenance.tabular import Table


class Training(Kind):
    name = services.TRAINING
    label = _("Diagnosis: a table to learn from")
    hint = _("A row for each past case, with its measurements and what it turned out to be.")
    accept_label = _("Go on to the columns")
    role = Role.DISPATCHER

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()

    @classmethod
    def template_url(cls, depot: Depot) -> str:
        return reverse("demo:oil_samples", args=[depot.pk])

    def check(self, access: Access, decisions: Decisions) -> Report:
        return Report(added=len(self.source.good_rows()))

    def next_step(self, upload: Upload, progress: Progress) -> str:
        services.survey_upload(upload, self.source.good_table(), progress)
        return reverse("diagnosis:columns", args=[upload.depot_id, upload.pk])

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        model = SavedModel.objects.filter(pk=batch.subject or 0).first()
        return model.get_absolute_url() if model else ""

    @classmethod
    def undo(cls, access: Access, batch: Batch, chosen: Collection[int] | None) -> list[Kept]:
        for model in SavedModel.objects.filter(pk=batch.subject or 0):
            if model.runs.exists():
                return [Kept(None, gettext("%s is in use.") % model, model.get_absolute_url())]
            services.delete_model(access, model)
        return []


class Cases(Kind):
    name = "cases"
    label = _("Diagnosis: cases")
    role = Role.STAFF
    needs_subject = True
    lists_what_it_added = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        source.require_columns()
        if len(source.table) > services.MOST_CASES:
            message = gettext(
                "The file has more than %s cases. Split it, or use the diagnose command."
            )
            raise Refusal(message % f"{services.MOST_CASES:,}")
        self.model = _model(source.depot, source.subject)

    @classmethod
    def fields_for(cls, depot: Depot, subject: int | None) -> Mapping[str, Field]:
        # The sign keeps a model's own columns apart from the two that any file may have.
        needed = {
            f"={scale.name}": Field(
                scale.name, required=True, holds="number" if scale.is_number else "text"
            )
            for scale in _model(depot, subject).classifier.needed_scales()
        }
        case = Field(_("Case"), ["sample", "样品编号", "样本编号", "油样编号", "编号", "id"])
        return needed | {"locomotive": LOCOMOTIVE._replace(required=False), "case": case}

    def check(self, access: Access, decisions: Decisions) -> Report:
        table = self._under_own_names()
        report = Report(added=len(table), labels=[*table.headers, gettext("Diagnosed as")])
        answers = answer_table(self.model.classifier, table) if len(table) else ()
        rows = zip(answers, *table.columns, strict=False)
        for row, (answer, *cells) in enumerate(islice(rows, ROWS_SHOWN)):
            report.show_row(table.place(row), "new", [*cells, answer.rule.label])
        return report

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        require_consent(self.source, decisions)
        whole, mapping = self.source.good_table(), self.source.choices.mapping
        # Any column that looks like a sample's number will do to name the case.
        free = [header for header in whole.headers if header not in mapping.values()]
        case = mapping["case"] or next(filter(names_a_case, free), "")
        locomotive = mapping["locomotive"] or header_of("locomotive", whole.headers)
        names = [whole.column(header).texts() if header else None for header in (case, locomotive)]
        table = self._under_own_names()
        batch.subject = services.save_run(access, self.model, batch.file_name, table, *names).pk
        return Report(added=len(table))

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        run = Run.objects.filter(pk=batch.subject or 0).first()
        return run.get_absolute_url() if run else ""

    @classmethod
    def undo(cls, access: Access, batch: Batch, chosen: Collection[int] | None) -> list[Kept]:
        Run.objects.filter(pk__in=batch.family().values("subject")).delete()
        return []

    def _under_own_names(self) -> Table:
        table, mapping = self.source.good_table(), self.source.choices.mapping
        columns = [
            replace(table.column(h), header=n[1:]) for n, h in mapping.items() if n[0] == "="
        ]
        return replace(table, columns=columns)


def _model(depot: Depot, pk: int | None) -> SavedModel:
    if model := SavedModel.objects.filter(depot=depot, pk=pk or 0).first():
        return model
    raise Refusal(gettext("The model has been deleted."))
