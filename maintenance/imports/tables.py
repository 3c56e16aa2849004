import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import NUMERIC, MomentColumn, NumberColumn, count_link, tag
from depots.toolkit.listing import Table

from .kinds import KINDS
from .models import COUNTS, Batch


class BatchTable(Table):
    id = tables.Column("#", attrs=NUMERIC)
    created_at = MomentColumn(verbose_name=_("When"))
    kind = tables.Column(_("The file holds"))
    file_name = tables.Column(_("File"), linkify=True)
    user = tables.Column(_("By"), order_by="user__username")
    added = NumberColumn(COUNTS["added"])
    already_stored = NumberColumn(COUNTS["already_stored"])
    updated = NumberColumn(COUNTS["updated"])
    skipped = NumberColumn(COUNTS["skipped"])
    undone_at = tables.Column(_("Status"), empty_values=())

    class Meta:
        order_by = "-created_at"

    def render_added(self, record: Batch) -> str:
        kind = KINDS[record.kind]
        if record.undone_at or not record.added or not kind.lists_what_it_added:
            return f"{record.added:,}"
        return count_link(kind.results_url(record), record.added)

    def render_kind(self, value: str) -> str:
        return KINDS[value].label

    def render_undone_at(self, value: object) -> str:
        return tag(_("Undone"), "warn") if value else tag(_("Imported"), "good")
