"""Simulated oil analyses of diesel engines. The patterns are plausible, and no railway's limits."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.utils.translation import gettext as _

from depots.models import Depot, Locomotive
from depots.toolkit.spreadsheets import Sheet

EMPTY_SHARE = 0.01
MISJUDGED_SHARE = 0.02


def simulated_samples(locomotives: Sequence[str], last_day: date, rows: int, seed: int) -> Sheet:
    """Samples with the finding in the last column, named in the active language."""
    random = np.random.RandomState(seed)
    # Each reading's header, usual value, spread on a log scale, and decimals.
    readings = {
        "Fe": (_("Iron (ppm)"), 22, 0.25, 1),
        "Cu": (_("Copper (ppm)"), 7, 0.3, 1),
        "Pb": (_("Lead (ppm)"), 5, 0.3, 1),
        "Cr": (_("Chromium (ppm)"), 2, 0.3, 1),
        "Si": (_("Silicon (ppm)"), 8, 0.25, 1),
        "Na": (_("Sodium (ppm)"), 12, 0.35, 1),
        "viscosity": (_("Viscosity (mm²/s)"), 14.5, 0.04, 2),
        "water": (_("Water (%)"), 0.03, 0.4, 3),
        "base": (_("Base number"), 9, 0.15, 1),
    }
    # Each finding's share of the samples, and the factors by which it moves readings.
    findings: list[tuple[str, float, dict[str, float]]] = [
        (_("Normal"), 0.52, {}),
        (_("Bearing wear"), 0.12, {"Cu": 3.2, "Pb": 3.5, "Fe": 1.2}),
        (_("Liner and ring wear"), 0.12, {"Fe": 2.8, "Cr": 3.2}),
        (_("Dust ingress"), 0.08, {"Si": 3.4, "Fe": 2.0, "Cr": 1.7}),
        (_("Coolant leak"), 0.08, {"Na": 4.0, "water": 4.5, "Pb": 1.4}),
        (_("Fuel dilution"), 0.08, {"viscosity": 0.8, "base": 0.85}),
    ]

    def draw_finding() -> tuple[str, float, dict[str, float]]:
        return findings[random.choice(len(findings), p=[share for _name, share, _f in findings])]

    samples = []
    for number in range(rows):
        name, _share, factors = draw_finding()
        severity = random.uniform(0.7, 1.3)
        values = [
            round(usual * factors.get(key, 1) ** severity * random.lognormal(0, spread), decimals)
            for key, (_header, usual, spread, decimals) in readings.items()
        ]
        samples.append(
            [
                f"S{seed}-{number + 1:04}",
                last_day - timedelta(days=rows - 1 - number),
                locomotives[random.randint(len(locomotives))],
                *(None if random.rand() < EMPTY_SHARE else value for value in values),
                draw_finding()[0] if random.rand() < MISJUDGED_SHARE else name,
            ]
        )
    headers = [reading[0] for reading in readings.values()]
    header = [_("Sample no."), _("Date"), _("Locomotive"), *headers, _("Finding")]
    return Sheet(_("Oil analyses (simulated)"), header, samples)


def example_table(depot: Depot, rows: int = 900, seed: int = 1) -> Sheet:
    fleet = list(Locomotive.objects.active(depot).values_list("name", flat=True)[:100])
    fleet = fleet or [f"DF4B-{number}" for number in range(1001, 1041)]
    return simulated_samples(fleet, depot.today(), rows, seed)
