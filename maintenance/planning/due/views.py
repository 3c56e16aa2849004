from collections import Counter, defaultdict

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import gettext_lazy as _

from depots.access import DepotRequest, depot_view
from depots.models import Depot, Level, LocomotiveModel, Role, ServiceState
from depots.names import name_key
from depots.toolkit.fields import DayField, DepotForm, NameField
from depots.toolkit.listing import render_lists
from maintenance.planning.due.tables import DueTable
from maintenance.planning.fleet.models import DueSettings
from maintenance.planning.fleet.status import DueItem, by_urgency, leading_item, standings
from maintenance.planning.fleet.wording import STATE, STATE_FILTERS, STATUSES, matches_state


class DueFilter(DepotForm):
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[("all", _("All")), *STATUSES.items()]
    )
    q = forms.CharField(
        label=_("Locomotive"), required=False, max_length=200, widget=forms.SearchInput
    )
    model = NameField(LocomotiveModel, required=False, inactive_too=True)
    level = NameField(Level, required=False, inactive_too=True)
    state = forms.ChoiceField(
        label=STATE,
        required=False,
        choices=[("", _("All")), *(each for each in STATE_FILTERS if each[0] != ServiceState.LEFT)],
    )
    as_of = DayField(label=_("As of"), required=False)
    stale = forms.BooleanField(label=_("Stale mileage only"), required=False)
    levels = forms.BooleanField(label=_("Every level"), required=False)

    def narrow(self, items: list[DueItem]) -> list[DueItem]:
        """By everything but the status, so that the page can count each status."""
        chosen = self.cleaned_data
        if self.errors:
            return []
        if part := name_key(chosen["q"]):
            items = [item for item in items if part in item.locomotive.key]
        if model := chosen["model"]:
            items = [item for item in items if item.rule.model_id == model.pk]
        if level := chosen["level"]:
            items = [item for item in items if item.rule.level_id == level.pk]
        if state := chosen["state"]:
            items = [item for item in items if matches_state(item.standing.state, state)]
        if chosen["stale"]:
            items = [item for item in items if item.standing.stale]
        return items if chosen["levels"] else _one_each(items)


def _one_each(items: list[DueItem]) -> list[DueItem]:
    """Each locomotive's leading level, with those that are away last."""
    by_locomotive = defaultdict(list)
    for item in items:
        by_locomotive[item.locomotive.pk].append(item)
    leading = map(leading_item, by_locomotive.values())
    return sorted(leading, key=lambda item: (not item.standing.is_present, item.urgency()))


@depot_view(Role.STAFF)
def due_list(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = DueFilter(request.GET, depot=depot)
    form.is_valid()
    fleet = standings(depot, form.cleaned_data.get("as_of"))
    items = form.narrow(by_urgency(fleet))
    counts = Counter(item.due.status for item in items)
    if (status := form.cleaned_data.get("status")) in STATUSES:
        items = [item for item in items if item.due.status == status]
    without_rules = [each.locomotive for each in fleet if not each.rules]
    context = {
        "form": form,
        "counts": [(key, label, counts[key]) for key, label in STATUSES.items()],
        "stale": sum(each.needs_reading for each in fleet),
        "has_items": len(without_rules) < len(fleet),
        "without_rules": without_rules,
        "settings": DueSettings.of(depot),
    }
    table = DueTable(items, request.access, empty_text=_("Nothing matches these filters."))
    return render_lists(
        request, "planning/fleet/due.html", {"title": _("Due list"), "table": table, **context}
    )
