import datetime as dt
from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from depots.toolkit.columns import NO_WRAP, MomentColumn, NumberColumn, clipped, link, tag
from depots.toolkit.listing import Table
from maintenance.planning.failures.forms import CLOSED, OPEN
from maintenance.planning.failures.models import Remedy
from maintenance.planning.failures.register import failure_of, failure_url
from maintenance.planning.orders.models import WorkOrder


def _detail(name: str, label: Any, **options: Any) -> tables.Column:
    field = f"failure__{name}"
    return tables.Column(label, accessor=field, order_by=(field, "number"), **options)


def _pair(first: str, second: str) -> str:
    return format_html(
        '{} <div class="text-body-secondary">{}</div>', clipped(first), clipped(second)
    )


class FailureTable(Table):
    """The screen pairs some facts to fit its width. An export has a column for each."""

    number = tables.Column(attrs=NO_WRAP, initial_sort_descending=True)
    raised_at = MomentColumn(_("Failed at"), order_by=("raised_at", "number"))
    locomotive = tables.Column(order_by=("locomotive__key", "number"), attrs=NO_WRAP)
    train = _detail("train", pgettext_lazy("failure", "Train"), empty_values=())
    place = _detail("place", pgettext_lazy("failure", "Place"), visible=False)
    delay = NumberColumn(
        _("Delay in minutes"),
        accessor="failure__delay_minutes",
        order_by=("failure__delay_minutes", "number"),
    )
    subject = tables.Column(_("Defect reported"), visible=False)
    cause = _detail(
        "cause",
        pgettext_lazy("failure", "Cause"),
        empty_values=(),
        attrs={"td": {"class": "cause"}},
    )
    responsibility = _detail("responsibility", _("Responsibility"))
    remedies = tables.Column(
        pgettext_lazy("failure", "Actions"),
        empty_values=(),
        orderable=False,
        attrs={"td": {"class": "remedies"}},
    )
    status = tables.Column(_("State"), empty_values=(), order_by=("failure__closed_on", "number"))

    class Meta:
        order_by = "-raised_at"
        attrs = {"class": "table small"}
        empty_text = _(
            "No failure in service here. A defect is listed once its class of work is"
            " “Failure in service”."
        )

    def __init__(self, orders: QuerySet[WorkOrder], today: dt.date) -> None:
        super().__init__(orders)
        self.today = today

    def render_number(self, record: WorkOrder) -> str:
        return link(failure_url(record), record)

    def render_raised_at(self, value: dt.datetime) -> str:
        return format_html(
            "{} <div>{}</div>", *f"{timezone.localtime(value):%Y-%m-%d %H:%M}".split()
        )

    def render_train(self, record: WorkOrder) -> str:
        failure = failure_of(record)
        return _pair(failure.train or self.default, failure.place)

    def value_train(self, record: WorkOrder) -> str:
        return failure_of(record).train

    def render_cause(self, record: WorkOrder) -> str:
        return _pair(failure_of(record).cause or self.default, record.subject)

    def value_cause(self, record: WorkOrder) -> str:
        return failure_of(record).cause

    def render_remedies(self, record: WorkOrder) -> str:
        actions = failure_of(record).all_actions()
        lines = (
            (clipped(each.text), each.owner, each.deadline.isoformat(), self._progress(each))
            for each in actions
        )
        # The line breaks part the actions in an export too.
        pattern = '<div>{} <div>{} · <span class="text-nowrap">{}</span> {}</div></div>'
        return format_html_join("\n", pattern, lines) if actions else self.default

    def _progress(self, action: Remedy) -> str:
        if action.done_on:
            return tag(gettext("Done %s") % action.done_on, "good")
        return tag(gettext("Past its date"), "bad") if action.is_late(self.today) else ""

    def render_status(self, record: WorkOrder) -> str:
        day = failure_of(record).closed_on
        if day is None:
            return tag(OPEN, "warn")
        return format_html('{} <span class="text-nowrap">{}</span>', tag(CLOSED, "good"), str(day))
