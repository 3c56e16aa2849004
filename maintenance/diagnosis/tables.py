from functools import cache
from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import (
    NO_WRAP,
    ActionColumn,
    MomentColumn,
    NumberColumn,
    ShareColumn,
    TypedColumn,
    link,
    tag,
)
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.diagnosis import wording
from maintenance.diagnosis.forms import cell_field
from maintenance.diagnosis.models import Finding, SavedModel
from maintenance.diagnosis.work_orders import order_url
from maintenance.mining.rules import Rule

CONDITIONS = {"td": {"class": "conditions"}}


def conditions_html(rule: Rule) -> str:
    texts = list(map(wording.condition_text, rule.conditions)) or [gettext("any case")]
    return format_html_join(
        gettext(" AND "), '<span class="condition">{}</span>', ([text] for text in texts)
    )


class ModelTable(Table):
    name = tables.Column(verbose_name=_("Name"))
    target = tables.Column(verbose_name=_("Class column"), accessor="report__target")
    rules = NumberColumn(verbose_name=_("Rules"), accessor="report__rule_count")
    accuracy = ShareColumn(
        verbose_name=_("Accuracy"), accessor="report__evaluation__accuracy", decimals=1
    )
    rows = NumberColumn(verbose_name=_("Rows"), accessor="report__rows")
    created_at = MomentColumn(verbose_name=_("Trained"))
    use = ActionColumn(verbose_name=_("Use"))

    def render_name(self, record: SavedModel) -> str:
        remark = tag(_("Simulated data"), "warn") if record.simulated else ""
        return format_html("{} {}", link(record.get_absolute_url(), record.name), remark)

    def render_use(self, record: SavedModel) -> str:
        url = reverse("diagnosis:case", args=[record.depot_id, record.pk])
        return format_html(
            '<a class="btn btn-sm btn-outline-primary" href="{}">{}</a>', url, _("Diagnose")
        )


class RuleTable(Table):
    """A rule is put into words only when its row is shown: a tree may have a million."""

    number = TypedColumn(verbose_name=_("Rule"))
    node = tables.Column(verbose_name=_("If"), orderable=False, attrs=CONDITIONS)
    label = tables.Column(verbose_name=_("Then"), attrs={"td": {"class": "fw-bold"}})
    support = NumberColumn(verbose_name=_("Support"))
    confidence = ShareColumn(verbose_name=_("Confidence"), decimals=1)

    def __init__(self, model: SavedModel) -> None:
        book = self.book = model.rule_book
        facts = (
            book.nodes,
            *(a[book.nodes] for a in (book.labels, book.supports, book.confidences)),
        )
        classes = model.classifier.classes
        super().__init__(
            [
                {
                    "number": n,
                    "node": node,
                    "label": classes[label],
                    "support": rows,
                    "confidence": share,
                }
                for n, (node, label, rows, share) in enumerate(
                    zip(*(array.tolist() for array in facts), strict=True), start=1
                )
            ]
        )

    def render_number(self, record: dict[str, Any]) -> str:
        return format_html('<a href="?node={}#tree-view">{}</a>', record["node"], record["number"])

    def render_node(self, value: int) -> str:
        return conditions_html(self.book.rule(value))


class ColumnTable(Table):
    name = tables.Column(verbose_name=_("Column"))
    coding = tables.Column(verbose_name=_("Cut points"), orderable=False)
    role = tables.Column(verbose_name=_("Reduction"), order_by="rank")
    significance = ShareColumn(verbose_name=_("Significance among all columns"), decimals=1)
    reduct_significance = ShareColumn(verbose_name=_("Significance in the reduct"), decimals=1)
    used = tables.Column(verbose_name=_("In the rules"))


class RunTable(Table):
    file_name = tables.Column(verbose_name=_("File"), linkify=True)
    rows = NumberColumn(verbose_name=_("Cases"))
    created_at = MomentColumn(verbose_name=_("Diagnosed"))
    created_by = tables.Column(verbose_name=_("By"))


class FindingTable(Table):
    line = tables.Column(verbose_name=_("Line"))
    case = tables.Column(verbose_name=_("Case"), attrs=NO_WRAP)
    locomotive = tables.Column(verbose_name=_("Locomotive"), attrs=NO_WRAP)
    label = tables.Column(verbose_name=_("Diagnosed as"))
    node = tables.Column(verbose_name=_("Rule that fired"), attrs=CONDITIONS)
    confidence = ShareColumn(verbose_name=_("Confidence"), decimals=1)
    flags = tables.Column(verbose_name=_("To check"), order_by="flagged", empty_values=([],))
    order = ActionColumn(verbose_name=_("Work order"))

    def __init__(self, model: SavedModel, findings: Any) -> None:
        super().__init__(findings)
        self.model = model
        self.needed = [scale.name for scale in model.classifier.needed_scales()]

    def sheet(self, title: str) -> Sheet:
        """Each rule is worded once, rather than once for each case."""
        columns = [column for column in self.columns if not column.column.exclude_from_export]

        @cache
        def rule_text(node: int) -> str:
            rule = self.model.rule_book.rule(node)
            return f"{rule.number or '–'}. {wording.conditions_text(rule)}"

        found = self.data.data.values_list(*(column.name for column in columns))
        rows = [
            [*plain, rule_text(node), confidence, wording.listed(map(wording.flag_text, flags))]
            for *plain, node, confidence, flags in found
        ]
        return Sheet(title, [column.header for column in columns], rows)

    def render_line(self, record: Finding) -> str:
        url = reverse("diagnosis:case", args=[self.model.depot_id, self.model.pk])
        query = {cell_field(place): cell for place, cell in enumerate(record.cells)}
        query["named"] = record.locomotive
        return format_html('<a href="{}?{}">{}</a>', url, urlencode(query), record.line)

    def render_label(self, value: str) -> str:
        return value if wording.is_all_clear(value) else format_html("<strong>{}</strong>", value)

    def render_node(self, value: int) -> str:
        rule = self.model.rule_book.rule(value)
        url = f"{self.model.get_absolute_url()}?node={value}#tree-view"
        anchor = format_html('<a href="{}">{} {}</a>', url, gettext("Rule"), rule.number or "–")
        if wording.is_all_clear(rule.label):
            return anchor
        return format_html("{} {}", anchor, conditions_html(rule))

    def render_flags(self, value: list[dict[str, str]]) -> str:
        return "⚠ " + wording.listed(map(wording.flag_text, value))

    def render_order(self, record: Finding) -> str:
        if wording.is_all_clear(record.label):
            return ""
        cells = dict(zip(self.needed, record.cells, strict=True))
        url = order_url(
            self.model, self.model.rule_book.rule(record.node), record.locomotive, cells
        )
        anchor = '<a class="btn btn-sm btn-outline-primary text-nowrap" href="{}">{}</a>'
        return format_html(anchor, url, gettext("Raise an order"))
