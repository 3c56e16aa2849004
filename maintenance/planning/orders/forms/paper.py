from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from depots.models import Locomotive, Subgroup, Team
from depots.names import NAME_LENGTH
from depots.toolkit.fields import MomentField, NameField
from maintenance.planning.orders.forms.lines import OutcomeForm
from maintenance.planning.orders.forms.new import DEFECT_CLASSES, text_field, token_field
from maintenance.planning.orders.services import PaperTicket
from maintenance.records.models import WorkClass


def _person(label: Any, **options: Any) -> forms.CharField:
    widget = forms.TextInput({"list": "people", "autocomplete": "off"})
    return forms.CharField(label=label, max_length=NAME_LENGTH, widget=widget, **options)


class PaperTicketForm(OutcomeForm):
    locomotive = NameField(Locomotive)
    work_class = forms.ChoiceField(
        label=_("Class of work"), choices=DEFECT_CLASSES, initial=WorkClass.UNPLANNED
    )
    description = text_field(_("Defect reported"))
    found_at = MomentField(
        label=_("Found at"), required=False, help_text=_("If before the work began.")
    )
    found_by = _person(_("Found by"), required=False)
    team = NameField(Team)
    subgroup = NameField(Subgroup, required=False)
    worker = _person(_("Worker"))
    began_at = MomentField(label=_("Work began"))
    finished_at = MomentField(label=_("Work finished"))
    inspector = _person(_("Accepted by"))
    accepted_at = MomentField(label=_("Accepted at"), required=False, help_text=_("If later."))
    released_at = MomentField(label=_("Released"), required=False, help_text=_("If later."))
    token = token_field()

    def sections(self) -> list[tuple[Any, list[forms.BoundField]]]:
        names = [
            (_("What was found"), "locomotive component work_class description found_at found_by"),
            (
                _("What was done"),
                "team subgroup worker began_at finished_at hours content cause result",
            ),
            (_("Acceptance and release"), "inspector accepted_at released_at"),
        ]
        return [(title, [self[name] for name in each.split()]) for title, each in names]

    def ticket(self) -> PaperTicket:
        data = self.cleaned_data
        given = {
            name: data[name] for name in data.keys() - OutcomeForm.base_fields.keys() - {"token"}
        }
        return PaperTicket(outcome=self.outcome(), **given)
