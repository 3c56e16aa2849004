from collections.abc import Sequence
from typing import Any

import django_tables2 as tables
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from depots.toolkit.charts import share_bar
from depots.toolkit.columns import NUMERIC, MomentColumn, NumberColumn, count_link, tag
from depots.toolkit.listing import Table
from depots.toolkit.spreadsheets import Sheet
from maintenance.analysis.paths import PathReport, RepairPath
from maintenance.analysis.profiles import label
from maintenance.mining.paths import Basis, rate_interval
from maintenance.records.selection import records_url

ARROW = mark_safe(' <span class="step-arrow">→</span> ')
RECORD_COUNT = pgettext_lazy("count", "Records")


def step_names(path: RepairPath) -> list[str]:
    names = [name or gettext("unassigned") for name in path.steps.values()]
    return names or [gettext("All records")]


def denominator_words(report: PathReport, path: RepairPath) -> str:
    basis, count = report.factors.basis, path.denominator
    if basis is Basis.BUSIEST:
        words = ngettext("of the busiest path's %s fault", "of the busiest path's %s faults", count)
    elif basis is Basis.INSPECTIONS:
        words = ngettext("of its own %s record", "of its own %s records", count)
    elif basis is Basis.TEAM and "team" in path.steps:
        words = ngettext("of its team's %s fault", "of its team's %s faults", count)
    else:
        words = ngettext("of %s fault in all", "of all %s faults", count)
    return words % intcomma(count)


def rule_text(path: RepairPath) -> str:
    conditions = [
        f"{label(attribute)} = {name or gettext('unassigned')}"
        for attribute, name in path.steps.items()
    ]
    return gettext("IF %(conditions)s THEN %(contents)s") % {
        "conditions": gettext(" AND ").join(conditions) or gettext("any record"),
        "contents": _contents_text(path) or gettext("Fault"),
    }


def _contents_text(path: RepairPath) -> str:
    return "; ".join(f"{name} ({count})" for name, count in path.contents)


def trend_words(report: PathReport, path: RepairPath) -> str:
    if not (report.period and report.period.trend_days and path.recent + path.earlier):
        return ""
    return {1: gettext("▲ Rising"), 0: gettext("Steady"), -1: gettext("▼ Falling")}[path.trend]


def paths_sheet(report: PathReport, paths: Sequence[RepairPath], title: str) -> Sheet:
    """One column for each step and figure, so that Excel can filter and add them up."""
    header = [
        _("Rank"),
        *map(label, report.attributes),
        *(_("Faults"), RECORD_COUNT, _("Fault rate"), _("Rate, low end"), _("Rate, high end")),
        *(_("Frequency"), _("Compared with"), _("Recent faults"), _("Faults in the period before")),
        *(_("Usual repair contents"), _("Rule")),
    ]
    marks = [_("Trend"), _("Frequent")]
    forecast = [_("Expected in 30 days")] if paths and paths[0].expected is not None else []
    rows = (
        [
            path.rank,
            *path.steps.values(),
            *(path.faults, path.records, path.rate, *rate_interval(path.faults, path.records)),
            *(path.frequency, denominator_words(report, path), path.recent, path.earlier),
            *(_contents_text(path), rule_text(path)),
            *[path.expected] * len(forecast),
            *(trend_words(report, path), _("Frequent") if path.frequent else ""),
        ]
        for path in paths
    )
    return Sheet(title, header + forecast + marks, list(rows))


class _PathRows(Table):
    per_page = 20

    rank = tables.Column(verbose_name="#", attrs=NUMERIC)
    faults = NumberColumn(_("Faults"))
    records = NumberColumn(RECORD_COUNT)
    frequency = NumberColumn(_("Frequency"))

    def __init__(self, report: PathReport, paths: list[RepairPath], **kwargs: Any) -> None:
        super().__init__(paths, **kwargs)
        self.report = report

    @property
    def paginated_rows(self) -> Any:
        rows = super().paginated_rows
        self.report.add_details([row.record for row in rows])
        return rows

    def sheet(self, title: str) -> Sheet:
        paths = list(self.data)
        self.report.add_details(paths, most_contents=10)
        return paths_sheet(self.report, paths, title)

    def url(self, path: RepairPath, **more: Any) -> str:
        return records_url(self.report.depot, {**self.report.selection, **path.ids, **more})

    def render_faults(self, record: RepairPath) -> str:
        return count_link(self.url(record, fault=True), record.faults)

    def render_records(self, record: RepairPath) -> str:
        return count_link(self.url(record), record.records)

    def render_frequency(self, record: RepairPath) -> str:
        words = denominator_words(self.report, record)
        return format_html('{}<small class="words">{}</small>', f"{record.frequency:.0%}", words)


class PathTable(_PathRows):
    path = tables.Column(_("Repair path"), accessor="rank", orderable=False)
    expected = NumberColumn(_("Expected in 30 days"), decimals=1)
    rate = NumberColumn(_("Fault rate"))
    trend = tables.Column(_("Trend"), orderable=False)
    contents = tables.Column(_("Usual repair contents"), orderable=False, empty_values=())

    class Meta:
        attrs = {"class": "table paths"}
        sequence = ("rank", "path", "expected", "faults", "records", "rate", "frequency", "...")

    def render_path(self, record: RepairPath) -> str:
        steps = [
            ("step", Truncator(name).chars(60)) if name else ("step hint", _("unassigned"))
            for name in record.steps.values()
        ]
        return format_html(
            "<strong>{}</strong>{}",
            format_html_join(ARROW, '<span class="{}">{}</span>', steps) or _("All records"),
            share_bar(record.faults / self.report.ranked.faults[0]),
        )

    def render_rate(self, record: RepairPath) -> str:
        low, high = rate_interval(record.faults, record.records)
        return format_html("{}<small>{}</small>", f"{record.rate:.0%}", f"{low:.0%}–{high:.0%}")

    def render_trend(self, record: RepairPath) -> str:
        period, words = self.report.period, trend_words(self.report, record)
        if period is None or not words:
            return "—"
        return format_html(
            "{}<small>{} → {}</small>",
            tag(words, {1: "bad", 0: "", -1: "good"}[record.trend]),
            count_link(self.url(record, fault=True, **period.trend_window(1)), record.earlier),
            count_link(self.url(record, fault=True, **period.trend_window(0)), record.recent),
        )

    def render_contents(self, record: RepairPath) -> str:
        return format_html_join(
            "",
            '<span class="usual"><span title="{0}">{0}</span> <b>×{1}</b></span>',
            (
                (Truncator(name or "").chars(200), intcomma(count))
                for name, count in record.contents
            ),
        )


class RuleTable(_PathRows):
    rule = tables.Column(_("Rule"), accessor="rank", orderable=False)
    frequent = tables.Column(_("Frequent"), initial_sort_descending=True)

    class Meta:
        attrs = {"class": "table paths"}
        sequence = ("rank", "rule", "...")

    def render_rule(self, record: RepairPath) -> str:
        return rule_text(record)

    def render_frequent(self, value: bool) -> str:
        return tag(f"★ {_('Frequent')}", "warn") if value else ""


class ProfileTable(Table):
    per_page = 10

    version = NumberColumn(_("Version"))
    note = tables.Column(_("Note"))
    factors = tables.Column(_("Factors"), accessor="version", orderable=False)
    author = tables.Column(_("Author"), order_by="author__username")
    saved_at = MomentColumn(verbose_name=_("Saved"))
    is_active = tables.TemplateColumn(
        template_name="analysis/profile_actions.html", verbose_name=_("Active")
    )

    def render_factors(self, record: Any) -> str:
        parts = []
        for name, beta in record.beta.items():
            if beta is not None:
                set_here = [f"α {record.alpha[name]:g}"] * bool(record.alpha[name])
                set_here += [f"β {beta:g}"] * bool(beta)
                parts.append(" ".join([str(label(name)), *set_here]))
        return " · ".join([*parts, f"{gettext('Threshold')} {record.threshold}"])

    def value_is_active(self, value: bool) -> str:
        return gettext("Active") if value else ""
