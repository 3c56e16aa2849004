from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.access import Access

from .choices import DATE_OPTIONS, READING_OPTIONS, Choices, Decisions, Verdict
from .kinds import KINDS, Kind
from .models import Upload
from .uploads import TableFileField


def kinds_for(access: Access) -> list[type[Kind]]:
    """The records first, then as their apps registered them."""
    kinds = sorted(KINDS.values(), key=lambda kind: kind.name != "records")
    return [kind for kind in kinds if access.allows(kind.role)]


class FileForm(forms.Form):
    file = TableFileField(label=_("File"))


class UploadForm(FileForm):
    kind = forms.ChoiceField(label=_("The file holds"))

    def __init__(self, *args: Any, access: Access, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kinds = [kind for kind in kinds_for(access) if not kind.needs_subject]
        choices = self.fields["kind"].choices = [(k.name, k.label) for k in self.kinds]  # type: ignore[attr-defined]
        if self.initial.get("kind") not in dict(choices):
            self.initial["kind"] = choices[0][0]


class ChoicesForm(forms.Form):
    """How to read an upload, starting from what its last check used."""

    use_required_attribute = False

    def __init__(self, data: Any, upload: Upload) -> None:
        super().__init__(data)
        state, kind = upload.state, KINDS[upload.kind]
        self.last, file = Choices(**state["choices"]), state["file"] or {}
        self.words = (state["words"] or {}).get("words", [])
        fields = kind.fields_for(upload.depot, upload.subject) if file else {}
        self.columns = {f"column-{name}": name for name in fields}
        headers = [("", "—"), *((header, header) for header in file.get("headers", []))]
        for key, name in self.columns.items():
            self.fields[key] = forms.ChoiceField(label=fields[name].label, choices=headers)
            self.initial[key] = self.last.mapping.get(name)
        options = READING_OPTIONS | dict(kind.options if file else {})
        self._add_options(options, file, any(each.holds == "date" for each in fields.values()))
        self.asked = state.get("question", {}).get("option")
        if answers := self.asked in self.options and state["question"]["answers"]:
            label = self.fields[self.asked].label
            self.fields[self.asked] = forms.ChoiceField(
                label=label, choices=answers, widget=forms.RadioSelect
            )
        for at, word in enumerate(self.words):
            self.fields[f"word-{at}"] = forms.ChoiceField(
                choices=state["words"]["marks"], widget=forms.RadioSelect
            )
            self.initial[f"word-{at}"] = word["mark"]
        for field in self.fields.values():
            field.required = False

    def _add_options(self, options: dict[str, Any], file: dict[str, Any], has_dates: bool) -> None:
        offered = {
            "sheets": file.get("all_sheets", []),
            "fill_down": [*self.last["fill_down"], *file.get("gappy", [])],
        }
        needless = {name for name, values in offered.items() if not values}
        needless |= set() if has_dates else set(DATE_OPTIONS)
        needless |= {"encoding"} if file and not file["encoding"] else set()
        self.options = [n for n, option in options.items() if option.field and n not in needless]
        for name in self.options:
            self.fields[name] = field = options[name].field()
            given = self.last[name] or (name == "sheets" and file["sheets"]) or None
            self.initial[name] = field.to_python(given)
            if name in offered:
                field.choices = [(value, value) for value in dict.fromkeys(offered[name])]
        self.fields["header_line"].widget.attrs["placeholder"] = file.get("header_line", "")

    def question(self) -> forms.BoundField | None:
        return self[self.asked] if self.asked in self.options else None

    def column_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.columns]

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.options if name != self.asked]

    def has_unmarked_words(self) -> bool:
        return not all(word["mark"] for word in self.words)

    def word_rows(self) -> Iterator[tuple[dict[str, Any], forms.BoundField]]:
        return ((word, self[f"word-{at}"]) for at, word in enumerate(self.words))

    def choices(self) -> Choices:
        data = self.cleaned_data
        mapping = {name: data[key] for key, name in self.columns.items()}
        options = self.last.options | {name: _plain(data[name]) for name in self.options}
        if "sheets" not in self.changed_data:
            options["sheets"] = self.last["sheets"]
        marks = {word["key"]: data[field.name] for word, field in self.word_rows()}
        options["words"] = (self.last["words"] or {}) | {
            k: mark for k, mark in marks.items() if mark
        }
        if options.get("all_faults"):
            # Whichever of the two was chosen last.
            chose_column = "all_faults" not in self.changed_data and mapping.get("fault")
            options["all_faults"] = not chose_column
            mapping["fault"] = chose_column or ""
        return Choices(mapping, options)


def _plain(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value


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
    fill_in = forms.ChoiceField(
        label=_("What to do with these rows"),
        choices={
            "yes": _("Bring their records into line with the file"),
            "no": _("Leave their records as they are"),
        },
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose whether to fill in the stored records.")},
    )

    def __init__(self, data: Any, check: dict[str, Any]) -> None:
        super().__init__(data)
        self.fields["skip_bad_rows"].required = bool(check["bad"])
        self.fields["changes"].required = bool(check["to_confirm"])
        self.fields["fill_in"].required = bool(check["to_fill_in"])
        self.listed = check["changes"]
        for change in self.listed:
            if "key" in change:
                attributes = {"class": "form-select form-select-sm", "aria-label": change["place"]}
                self.fields[f"verdict-{change['key']}"] = forms.ChoiceField(
                    choices=[("", _("As chosen above")), *Verdict.choices],
                    required=False,
                    widget=forms.Select(attributes),
                )

    def to_confirm(self) -> list[tuple[dict[str, Any], Any]]:
        return [(each, self[f"verdict-{each['key']}"]) for each in self.listed if "key" in each]

    def to_fill_in(self) -> list[tuple[dict[str, Any], Any]]:
        return [(each, None) for each in self.listed if "fills_in" in each]

    def updates(self) -> list[tuple[dict[str, Any], Any]]:
        return [(each, None) for each in self.listed if not {"key", "fills_in"} & each.keys()]

    def decisions(self) -> Decisions:
        data = self.cleaned_data
        chosen = {change["key"]: data[field.name] for change, field in self.to_confirm()}
        return Decisions(
            skip_bad_rows=data["skip_bad_rows"],
            changes=data["changes"],
            by_key={key: verdict for key, verdict in chosen.items() if verdict},
            fill_in=data["fill_in"] == "yes",
        )
