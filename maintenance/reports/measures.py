"""Each figure of the report, once: its name, its formula, and how to read it from a span.

The headline figures, the charts, the monthly table and the workbook are all made from this list.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from maintenance.planning.orders.figures import Share
from maintenance.reports.report import PER_KM, Rate, Span


class Cell(NamedTuple):
    value: float | None = None
    url: str = ""
    working: str = ""  # the formula with this span's numbers in it
    shown: str = "—"


@dataclass(frozen=True)
class Measure:
    key: str
    title: Any
    formula: Any
    read: Callable[[Span], Cell]
    style: str = ",.0f"
    needs_orders: bool = False

    @property
    def is_share(self) -> bool:
        return self.style.endswith("%")

    def of(self, span: Span) -> Cell:
        cell = Cell() if self.needs_orders and not span.shop else self.read(span)
        return cell if cell.value is None else cell._replace(shown=format(cell.value, self.style))


def _rate(rate: Rate) -> Cell:
    return Cell(rate.rate, rate.url, f"{rate.covered:,} ÷ {rate.km:,.0f} km × {PER_KM:,}")


def _share(share: Share) -> Cell:
    return Cell(share.share, share.url, f"{share.good:,} ÷ {share.total:,}")


def _shop(span: Span) -> Any:
    return span.shop


FAULTS = Measure(
    "faults",
    _("Faults"),
    _("Records marked as a fault."),
    lambda span: Cell(span.faults.total, span.faults.url),
)
UNPLANNED = Measure(
    "unplanned",
    _("Unplanned repairs"),
    _(
        "Days on which a locomotive had an unplanned repair or a failure in service. A fault with "
        "no class counts unless it has a repair level or is on form 机统-28."
    ),
    lambda span: Cell(span.unplanned.total, span.unplanned.url),
)
KM = Measure(
    "km",
    _("Km run"),
    _("On a straight line between readings, from each locomotive's first to its last."),
    lambda span: Cell(round(span.faults.km) or None),
)
FAULT_RATE = Measure(
    "fault_rate",
    _("Faults per 100,000 km"),
    _("Faults ÷ km run × 100,000. A fault counts only if the km of its day are known."),
    lambda span: _rate(span.faults),
    ",.2f",
)
UNPLANNED_RATE = Measure(
    "unplanned_rate",
    _("Unplanned repairs per 100,000 km"),
    _("Unplanned repairs ÷ km run × 100,000, over the same days."),
    lambda span: _rate(span.unplanned),
    ",.2f",
)
DOWNTIME = Measure(
    "downtime",
    _("Downtime (hours)"),
    _("Hours from coming in for a work order until release, summed over locomotives."),
    lambda span: Cell(_shop(span).downtime.hours, _shop(span).downtime.url),
    needs_orders=True,
)
AVAILABILITY = Measure(
    "availability",
    _("Availability"),
    _(
        "1 − hours in the shop ÷ hours, both on the days when a locomotive was in service or in "
        "reserve. Counted from the depot's first work order."
    ),
    lambda span: Cell(_shop(span).downtime.availability, _shop(span).downtime.url),
    ".1%",
    needs_orders=True,
)
PLAN_KEPT = Measure(
    "plan_kept",
    _("Plan kept"),
    _("Scheduled repairs that came in by their first planned day ÷ those first planned."),
    lambda span: _share(_shop(span).plan_kept),
    ".0%",
    needs_orders=True,
)
ACCEPTED = Measure(
    "accepted",
    _("First-time acceptance"),
    _("Work orders accepted without being sent back ÷ those accepted."),
    lambda span: _share(_shop(span).accepted),
    ".0%",
    needs_orders=True,
)
MEASURES = (
    *(FAULTS, UNPLANNED, KM, FAULT_RATE, UNPLANNED_RATE),
    *(DOWNTIME, AVAILABILITY, PLAN_KEPT, ACCEPTED),
)
