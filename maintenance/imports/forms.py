from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from maintenance.tabular import ENCODINGS

from .fields import FIELDS, label
from .rows import Choices
from .services import Decisions, Verdict
from .uploads import TableFileField

DATE_ORDERS = {
    "dmy": _("Day first (31/12/2026)"),
    "mdy": _("Month first (12/31/2026)"),
    "ymd": _("Year first (26/12/31)"),
}


class UploadForm(forms.Form):
    file = TableFileField(label=_("File"))


class ChoicesForm(forms.Form):
    """How to read an upload, starting from what its last check used."""

    use_required_attribute = False

    fault_values = forms.CharField(
        label=_("Values that mean a fault"),
        required=False,
        help_text=_("Only for words other than yes/no and the like. Separate them with commas."),
    )
    all_faults = forms.BooleanField(label=_("Every row is a fault"), required=False)
    date_order = forms.ChoiceField(
        label=_("Date order"), required=False, choices={"": _("Automatic"), **DATE_ORDERS}
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"), required=False, choices={"": _("Automatic"), **ENCODINGS}
    )
    sheets = forms.MultipleChoiceField(
        label=_("Sheets"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, state: dict[str, Any]) -> None:
        choices, file = state["choices"], state["file"] or {}
        initial = choices | choices["mapping"]
        initial["fault_values"] = ", ".join(choices["fault_values"])
        initial["sheets"] = choices["sheets"] or file.get("sheets", [])
        super().__init__(data, initial=initial)
        if sheets := file.get("all_sheets"):
            self.fields["sheets"].choices = [(name, name) for name in sheets]  # type: ignore[attr-defined]
            del self.fields["encoding"]
        else:
            del self.fields["sheets"]
        headers = [("", "—"), *((header, header) for header in file.get("headers", []))]
        for name in FIELDS if file else ():
            self.fields[name] = forms.ChoiceField(
                label=label(name), required=False, choices=headers
            )

    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FIELDS if name in self.fields]

    def choices(self) -> Choices:
        data = self.cleaned_data
        mapping = {name: data[name] for name in FIELDS if name in data}
        words = Choices.split_words(data["fault_values"])
        if data["all_faults"]:
            mapping["fault"], words = "", []
        return Choices(
            mapping=mapping,
            fault_values=words,
            all_faults=data["all_faults"],
            date_order=data["date_order"],
            encoding=data.get("encoding", ""),
            sheets=data.get("sheets", []),
        )


class DecisionsForm(forms.Form):
    use_required_attribute = False

    skip_bad_rows = forms.BooleanField(
        label=_("Leave out the bad rows and import the rest"),
        error_messages={"required": _("Correct the bad rows, or agree to leave them out.")},
    )
    changes = forms.ChoiceField(
        label=_("What to do with these rows"),
        choices=Verdict.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose what to do with the changes.")},
    )

    def __init__(self, data: Any, check: dict[str, Any]) -> None:
        super().__init__(data)
        self.listed = check["changes"]
        self.fields["skip_bad_rows"].required = bool(check["bad"])
        self.fields["changes"].required = bool(check["changed"])
        for change in self.listed:
            self.fields[f"record_{change['record']}"] = forms.ChoiceField(
                choices=[("", _("As chosen above")), *Verdict.choices],
                required=False,
                widget=forms.Select(
                    {"class": "form-select form-select-sm", "aria-label": change["place"]}
                ),
            )

    def change_rows(self) -> list[tuple[dict[str, Any], forms.BoundField]]:
        return [(change, self[f"record_{change['record']}"]) for change in self.listed]

    def decisions(self) -> Decisions:
        data = self.cleaned_data
        chosen = {change["record"]: data[field.name] for change, field in self.change_rows()}
        return Decisions(
            skip_bad_rows=data["skip_bad_rows"],
            changes=data["changes"] or Verdict.KEEP,
            by_record={pk: verdict for pk, verdict in chosen.items() if verdict},
        )
