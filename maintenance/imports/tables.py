import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from depots.toolkit.listing import NumberColumn, count_link

from .models import COUNTS, Batch


def records_url(batch: Batch) -> str:
    return f"{reverse('records:list', args=[batch.depot_id])}?batch={batch.pk}"


class BatchTable(tables.Table):
    created_at = tables.DateTimeColumn(verbose_name=_("When"), short=False)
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

    def value_added(self, value: int) -> int:
        return value

    def render_undone_at(self, record: Batch) -> str:
        style = "tag-warn" if record.undone_at else "tag-good"
        return format_html('<span class="tag {}">{}</span>', style, self.value_undone_at(record))

    def value_undone_at(self, record: Batch) -> str:
        return str(_("Undone") if record.undone_at else _("Imported"))
