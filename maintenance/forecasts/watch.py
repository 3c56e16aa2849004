"""The locomotives most likely to fail next, each with its likeliest component and the reason."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from depots.models import Depot, Locomotive
from maintenance.forecasts.expected import DEFAULT_DAYS, DepotForecast, forecast_of
from maintenance.forecasts.units import fading
from maintenance.mining.grouping import Floats, Ints
from maintenance.records.counts import names_of

RECENT_DAYS = 90
FEWEST_LISTED = 10
FLEET_PULL = 5  # faults' worth of the fleet's mix of components, added to a locomotive's own


@dataclass(frozen=True)
class Watched:
    rank: int
    locomotive_id: int
    locomotive: str
    expected: float
    chance: float  # of at least one fault
    component_id: int | None
    component: str | None
    component_share: float | None  # of the locomotive's next faults
    faults: int
    recent_faults: int
    recent_on_component: int
    fleet_recent_faults: float  # the mean of the active fleet
    last_fault: dt.date
    as_of: dt.date

    @property
    def recent_from(self) -> dt.date:
        return self.as_of - dt.timedelta(days=RECENT_DAYS - 1)

    @property
    def reason(self) -> str:
        facts = {
            "count": self.recent_faults or self.faults,
            "days": RECENT_DAYS,
            "fleet": self.fleet_recent_faults,
            "component": self.component,
            "part": self.recent_on_component,
        }
        if not self.recent_faults:
            sentence = ngettext(
                "%(count)d fault on record, though none in the last %(days)d days.",
                "%(count)d faults on record, though none in the last %(days)d days.",
                self.faults,
            )
        elif self.recent_on_component:
            sentence = ngettext(
                "%(count)d fault in %(days)d days, %(part)d on %(component)s; "
                "the fleet averages %(fleet).1f.",
                "%(count)d faults in %(days)d days, %(part)d of them on %(component)s; "
                "the fleet averages %(fleet).1f.",
                self.recent_faults,
            )
        else:
            sentence = ngettext(
                "%(count)d fault in %(days)d days; the fleet averages %(fleet).1f.",
                "%(count)d faults in %(days)d days; the fleet averages %(fleet).1f.",
                self.recent_faults,
            )
        return sentence % facts

    @property
    def inspection_note(self) -> str:
        return _("From the watch list: %s") % self.reason


def watch_list(
    depot: Depot, days: int = DEFAULT_DAYS, as_of: dt.date | None = None, limit: int | None = None
) -> list[Watched]:
    """Active locomotives, most expected faults first: by default the top tenth, or ten."""
    result = forecast_of(depot, ["locomotive"], days, as_of)
    forecast, log, day = result.forecast, result.units.log, result.as_of.toordinal()
    fleet = np.array(Locomotive.objects.active(depot).order_by().values_list("pk", flat=True), int)
    active = np.flatnonzero(np.isin(forecast.units, fleet))
    ranked = active[np.argsort(-forecast.expected[active], kind="stable")]
    rows = ranked[: limit or max(len(active) // 10, FEWEST_LISTED)]
    if not len(rows):
        return []
    ids = forecast.units[rows]
    components, shares = _likeliest_components(result, ids)
    recent = log.between(day - RECENT_DAYS + 1, day)
    span = slice(*np.searchsorted(log.day, [day - RECENT_DAYS + 1, day + 1]))
    on_component = result.units.snapshot.of_faults("component")[span] == components[log.unit[span]]
    recent_on_component = np.bincount(log.unit[span][on_component], minlength=log.units)
    fleet_recent = float(recent[forecast.units[active]].sum() / len(fleet))
    last_faults, chances = log.last_faults(day), forecast.chance_of_any()
    locomotive_names = names_of("locomotive", ids.tolist())
    component_names = names_of("component", components[ids].tolist())
    return [
        Watched(
            rank=rank,
            locomotive_id=pk,
            locomotive=locomotive_names.get(pk, ""),
            expected=float(forecast.expected[row]),
            chance=float(chances[row]),
            component_id=int(components[pk]) or None,
            component=component_names.get(components[pk]),
            component_share=float(shares[pk]) if components[pk] else None,
            faults=int(forecast.faults[row]),
            recent_faults=int(recent[pk]),
            recent_on_component=int(recent_on_component[pk]) if components[pk] else 0,
            fleet_recent_faults=fleet_recent,
            last_fault=dt.date.fromordinal(last_faults[pk]),
            as_of=result.as_of,
        )
        for rank, (row, pk) in enumerate(zip(rows, ids.tolist(), strict=True), 1)
    ]


def _likeliest_components(result: DepotForecast, ids: Ints) -> tuple[Ints, Floats]:
    """By locomotive id: the likeliest component that it has had a fault on, and its share."""
    units, known = result.units, result.units.faults_until(result.as_of)
    ages = result.as_of.toordinal() - units.log.day[known]
    in_fleet = np.bincount(units.snapshot.of_faults("component")[known], fading(ages)) + 1e-12
    locomotive, component, weight = units.tally("component", ids, result.as_of)
    share = (weight + FLEET_PULL * in_fleet[component] / in_fleet.sum()) / (
        np.bincount(locomotive, weight)[locomotive] + FLEET_PULL
    )
    order = np.lexsort((-share, component == 0, locomotive))
    best = order[np.unique(locomotive[order], return_index=True)[1]]
    components, shares = np.zeros(units.log.units, int), np.zeros(units.log.units)
    components[locomotive[best]], shares[locomotive[best]] = component[best], share[best]
    return components, shares
