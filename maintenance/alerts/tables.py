import django_tables2 as tables
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.toolkit.columns import MomentColumn, tag
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.alerts.models import Alert
from maintenance.alerts.wording import word


class AlertTable(Table):
    per_page = 25

    kind = tables.Column(_("Kind"), order_by=("kind", "-weight"))
    alert = tables.Column(_("Alert"), orderable=False, empty_values=())
    raised_at = MomentColumn(verbose_name=pgettext_lazy("alert", "Raised at"))
    acknowledged_at = tables.Column(_("State"), empty_values=())

    class Meta:
        attrs = {"class": "table alert-table"}
        row_attrs = {"class": lambda record: "is-new" if record.is_new else ""}

    def render_kind(self, record: Alert, value: str) -> str:
        return tag(value, word(record).tone)

    # A TemplateColumn would run every context processor again for each cell.
    def render_alert(self, record: Alert) -> str:
        return render_to_string("alerts/text.html", {"record": record, "wording": word(record)})

    def render_acknowledged_at(self, record: Alert) -> str:
        context = {"record": record, "wording": word(record), "access": self.request.access}
        return render_to_string("alerts/state.html", context)

    def new_ids(self) -> list[int]:
        return [row.record.pk for row in self.paginated_rows if row.record.is_new]

    def sheet(self, title: str) -> Sheet:
        header = [_("Kind"), _("Alert"), _("Evidence"), self.columns["raised_at"].header]
        header += [_("Acknowledged"), _("Acknowledged by"), _("Cleared")]
        rows = [
            [
                *(alert.get_kind_display(), *word(alert)[:2], alert.raised_at),
                *(alert.acknowledged_at, alert.acknowledged_by, alert.cleared_at),
            ]
            for alert in self.data
        ]
        return Sheet(title, header, rows)
