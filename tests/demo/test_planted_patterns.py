import datetime as dt

import numpy as np
from django.utils import timezone

from depots.access import Access
from maintenance.alerts.models import AlertKind
from maintenance.alerts.wording import word
from maintenance.demo.history import REPEAT_OFFENDERS, create_fleet, simulate_records
from maintenance.imports.services import import_columns
from maintenance.reports.lives import component_lives
from maintenance.reports.report import Report
from tests.alerts.scenes import day, open_alerts


def test_what_the_demo_plants_comes_to_the_top(depot, monkeypatch):
    # The seasons, and so the simulation, depend on the date.
    monkeypatch.setattr(timezone, "now", lambda: dt.datetime(2026, 10, 1, tzinfo=dt.UTC))
    random = np.random.default_rng(1)
    columns = simulate_records(create_fleet(depot, random), depot.today(), "en", random)
    import_columns(Access.of_command(depot), "Simulated", columns)

    assert "Traction motor" in word(open_alerts(depot, AlertKind.RISING)[0]).title
    repeats = open_alerts(depot, AlertKind.REPEAT)
    assert {each.evidence["locomotive"] for each in repeats} & set(REPEAT_OFFENDERS)
    assert Report(depot, day(depot, -365), depot.today()).components[0].name == "Turbocharger"
    assert (
        max(component_lives(depot, in_km=False), key=lambda life: life.fit.shape).name
        == "Brake shoe"
    )
