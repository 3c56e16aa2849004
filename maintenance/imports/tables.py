import django_tables2 as tables
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import MomentColumn, NumberColumn, count_link, tag
from depots.toolkit.listing import Table

from .models import COUNTS, Batch


def records_url(batch: Batch) -> str:
    return f"{reverse('records:list', args=[batch.depot_id])}?batch={batch.pk}"


class BatchTable(Table):
    created_at = MomentColumn(verbose_name=_("When"))
    file_name = tables.Column(
        _("File"),
        linkify=lambda record: reverse("imports:batch", args=[record.depot_id, record.pk]),
    )
    user = tables.Column(_("By"), order_by="user__username")
    added = NumberColumn(COUNTS["added"])
    already_stored = NumberColumn(COUNTS["already_stored"])
    updated = NumberColumn(COUNTS["updated"])
    skipped = NumberColumn(COUNTS["skipped"])
    undone_at = tables.Column(_("Status"), empty_values=())

    class Meta:
        order_by = "-created_at"

    def render_added(self, record: Batch) -> str:
        if record.undone_at or not record.added:
            return f"{record.added:,}"
        return count_link(records_url(record), record.added)

    def render_undone_at(self, value: object) -> str:
        return tag(_("Undone"), "warn") if value else tag(_("Imported"), "good")
