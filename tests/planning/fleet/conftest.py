import datetime as dt

import pytest
from django.utils import timezone

from tests.planning.fleet.scene import Engine, load_examples


@pytest.fixture
def clock(monkeypatch):
    """Sets the moment from which a depot's today is worked out."""
    localdate = timezone.localdate

    def set_to(moment):
        now = dt.datetime.fromisoformat(moment)
        monkeypatch.setattr(
            timezone,
            "localdate",
            lambda value=None, timezone=None: localdate(value or now, timezone),
        )

    return set_to


@pytest.fixture
def fleet(depot, clock):
    """The depot with the example fleet, on 2026-12-01."""
    depot.time_zone = "UTC"
    depot.save()
    clock("2026-12-01T12:00+00:00")
    load_examples(depot)
    return depot


@pytest.fixture
def engine(fleet):
    """A C3 on 08-31 at 500,000 km, and readings of 520,000 on 09-30 and 560,000 on 11-30."""
    return Engine(fleet, "HXD3-0101")
